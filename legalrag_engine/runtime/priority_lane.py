"""Corrections and judge prefills, which go ahead of SGLang's queue.

SGLang's admission keeps memory aside for every running request's future tokens, and lets nothing in
while the batch is full. Answers wait for these requests, so they take what is free right now.
"""

from typing import Any

from sglang.srt.managers.schedule_batch import ScheduleBatch
from sglang.srt.mem_cache.common import checkpoint_kv_cache

from legalrag_engine.runtime.radix_cache import VerifiedRadixCache
from legalrag_engine.runtime.requests import GatedReq


class PriorityLane:
    def __init__(self, scheduler: Any) -> None:
        self.queue: list[GatedReq] = []
        self._scheduler = scheduler
        self._cache: VerifiedRadixCache = scheduler.tree_cache

    def next_batch(self) -> ScheduleBatch | None:
        """An extend batch from the head of the queue, or None if the head does not fit."""
        scheduler, cache = self._scheduler, self._cache
        budget = scheduler.chunked_prefill_size or scheduler.max_prefill_tokens
        free_rows = scheduler.req_to_token_pool.available_size()
        promised = 0
        admitted, unfinished = [], None
        for req in self.queue:
            is_new = not req.kv.holds_kv
            if budget == 0 or (is_new and free_rows == 0):
                break
            if is_new:
                req.init_next_round_input(cache)
                req.lock = cache.lock(req.last_node)
            elif req.extend_end > req.prefix_len:
                checkpoint_kv_cache(req, cache)  # moves past its last chunk
            length = len(req.full_untruncated_fill_ids)
            promised += cache.page_ceil(length) - cache.page_ceil(req.prefix_len)
            if promised > cache.obtainable_size():
                if is_new:
                    cache.unlock(req.lock)
                    req.lock = None
                break
            free_rows -= is_new
            req.extend_end = min(length, req.prefix_len + budget)
            budget -= req.extend_len
            admitted.append(req)
            if req.extend_end < length:
                unfinished = req
                req.inflight_middle_chunks += 1
        if not admitted:
            return None
        del self.queue[: len(admitted) - (unfinished is not None)]
        batch = ScheduleBatch.init_new(
            admitted,
            scheduler.req_to_token_pool,
            scheduler.token_to_kv_pool_allocator,
            cache,
            scheduler.model_config,
            scheduler.enable_overlap,
            scheduler.spec_algorithm,
            chunked_req=unfinished,
        )
        batch.prepare_for_extend()
        return batch
