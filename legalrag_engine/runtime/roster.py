"""Where each open request is, and which one gives up its KV when memory is short."""

from collections.abc import Collection
from typing import Any

from sglang.srt.managers.schedule_batch import FINISH_ABORT
from sglang.srt.mem_cache.common import release_kv_cache

from legalrag_engine.runtime.priority_lane import PriorityLane
from legalrag_engine.runtime.requests import GatedReq, ScoreReq


class Roster:
    def __init__(self, scheduler: Any, lane: PriorityLane) -> None:
        self.open: dict[str, GatedReq] = {}
        self.held: dict[GatedReq, None] = {}  # in no batch, awaiting a verdict; oldest first
        self._scheduler = scheduler
        self._lane = lane

    def withdraw(self, reqs: Collection[GatedReq]) -> None:
        """Take requests out of wherever they are, without waiting for the step in flight."""
        scheduler = self._scheduler
        scheduler.running_batch.filter_batch(reqs_to_exclude=list(reqs))
        scheduler.running_batch.batch_is_full = False
        scheduler.waiting_queue = [req for req in scheduler.waiting_queue if req not in reqs]
        self._lane.queue = [req for req in self._lane.queue if req not in reqs]
        if scheduler.chunked_req in reqs:
            scheduler.chunked_req = None
        for req in reqs:
            self.held.pop(req, None)
            req.stale_through = scheduler.forward_ct
            req.inflight_middle_chunks = 0

    def close(self, req: GatedReq) -> None:
        self.withdraw([req])
        del self.open[req.rid]
        req.finished_reason = FINISH_ABORT()
        self._release(req)

    def retract(self, req: GatedReq) -> None:
        """Have a withdrawn request prefilled again, from whatever the tree still holds of it."""
        self._release(req)
        if isinstance(req, ScoreReq):
            self._lane.queue.append(req)
        else:
            self._scheduler.waiting_queue.insert(0, req)

    def make_room(self) -> bool:
        """Free one request's KV for the head of the lane. False if the lane had better wait a step."""
        running = self._scheduler.running_batch.reqs
        if any(isinstance(req, ScoreReq) for req in running):
            return False  # a judge's prefill has run, and is about to give its own back
        if self.release_held():
            return True
        victims = [req for req in (*running, *self._lane.queue[1:]) if req.kv.holds_kv]
        if victims:
            self.withdraw(victims[-1:])
            self.retract(victims[-1])
        return bool(victims)

    def make_room_for_chunk(self) -> None:
        """SGLang forces a prefill's next chunk through, on slots that the lane may have taken meanwhile."""
        scheduler = self._scheduler
        req, cache = scheduler.chunked_req, scheduler.tree_cache
        end = min(len(req.full_untruncated_fill_ids), req.prefix_len + scheduler.chunked_prefill_size)
        while cache.page_ceil(end) - cache.page_ceil(req.prefix_len) > cache.obtainable_size():
            if not self.release_held():
                self.withdraw([req])
                self.retract(req)
                return

    def release_held(self) -> bool:
        """A held request needs its KV again only if a sentence is rejected, so it is the first to lose it."""
        req = next((req for req in self.held if req.kv.holds_kv), None)
        if req is not None:
            self._release(req)
        return req is not None

    def _release(self, req: GatedReq) -> None:
        if req.kv.holds_kv:
            release_kv_cache(req, self._scheduler.tree_cache, checkpoint=True)
            req.reset_for_retract()
