"""SGLang's scheduler, taught to hold an answer until its verdicts and to rewind it in place.

Every rank gets the same commands on the same iteration, and nothing here depends on a clock,
so the ranks stay in step.
"""

import os
import time
from http import HTTPStatus
from typing import Any, TypeGuard

import msgspec
import torch
import zmq
from sglang.srt.managers.schedule_batch import NextBatchPlan, ScheduleBatch
from sglang.srt.managers.scheduler import Scheduler
from sglang.srt.managers.scheduler_components.output_streamer import SchedulerOutputStreamer
from sglang.srt.runtime_context import get_serving

from legalrag_engine.decoding import messages
from legalrag_engine.decoding.channel import socket_addresses
from legalrag_engine.errors import EngineError
from legalrag_engine.runtime.cpu_threads import CpuThreads
from legalrag_engine.runtime.drafting import Drafter
from legalrag_engine.runtime.penalties import restore_penalties
from legalrag_engine.runtime.plugin import CHANNEL_VARIABLE
from legalrag_engine.runtime.priority_lane import PriorityLane
from legalrag_engine.runtime.radix_cache import VerifiedRadixCache
from legalrag_engine.runtime.requests import AnswerReq, GatedReq, ScoreReq
from legalrag_engine.runtime.roster import Roster
from legalrag_engine.runtime.sampling_hook import SamplingHook
from legalrag_engine.runtime.stopwatch import Stopwatch
from legalrag_engine.runtime.support import JUDGE_ROWS, refuse_unsupported_layers, refuse_unsupported_model
from legalrag_engine.runtime.tokenizer import fast_tokenizer, read_vocabulary


class SilentStreamer(SchedulerOutputStreamer):
    def stream_output(self, *_: Any, **__: Any) -> None:
        """Raw tokens go nowhere: text leaves the scheduler only as sentences, bound for the judge."""


class VerifyingScheduler(Scheduler):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.inbox: list[messages.Command] = []
        self.outbox: list[messages.Event] = []
        refuse_unsupported_layers(self.tp_worker.model_runner.model)
        if self.tree_cache.disable:
            raise EngineError("these settings make SGLang turn off its radix cache, which rollback needs")
        config, tokenizer = self.model_config, fast_tokenizer(self.tokenizer, get_serving().tokenizer_path)
        self.vocabulary = read_vocabulary(tokenizer, config.vocab_size, config.hf_eos_token_id or ())
        # SGLang admits a request only if it would fit the pool with a page to spare, after rounding up.
        self.max_context = min(self.max_req_len, self.max_total_num_tokens - 2 * self.page_size) - 1
        self.lane = PriorityLane(self)
        self.roster = Roster(self, self.lane)
        self.sampling_hook = SamplingHook(self.tp_worker.model_runner)
        self.drafter = Drafter(self, self._take_token)
        self.cpu_threads = CpuThreads() if self.device == "cpu" else None
        self.events = None
        if self.recv_from_tokenizer is not None:  # rank 0 only
            commands, events = socket_addresses(os.environ[CHANNEL_VARIABLE])
            # A second peer on SGLang's own request socket, so commands are broadcast like requests.
            self.recv_from_tokenizer.connect(commands)
            self.events = self.recv_from_tokenizer.context.socket(zmq.PUSH)
            self.events.sndhwm = 0
            self.events.connect(events)

    def init_model_config(self) -> None:
        super().init_model_config()
        refuse_unsupported_model(self.model_config)

    def get_output_streamer_class(self) -> type:
        return SilentStreamer

    def get_init_info(self) -> dict[str, Any]:
        live = isinstance(self.tree_cache, VerifiedRadixCache)
        return {**super().get_init_info(), "legalrag_max_context": self.max_context if live else None}

    # Commands

    def process_input_requests(self, recv_reqs: list[Any]) -> None:
        if recv_reqs:
            self.received_at = time.monotonic()
            self.inbox += [command for sent in recv_reqs if isinstance(sent, list) for command in sent]
        super().process_input_requests([sent for sent in recv_reqs if not isinstance(sent, list)])

    def _obey_commands(self) -> None:
        commands, self.inbox = self.inbox, []
        rewinds: dict[GatedReq, messages.Rewind] = {}
        for command in commands:
            req = self.roster.open.get(command.request)
            match command:
                case messages.Start():
                    req = self.roster.open[command.request] = AnswerReq(
                        command, self.vocabulary, self.max_context
                    )
                    self._add_request_to_queue(req)
                case messages.Score():
                    req = self.roster.open[command.request] = ScoreReq(command, self.model_config.vocab_size)
                    self.lane.queue.append(req)
                case messages.Keep() if _is_due(req, command):
                    req.draft.keep(command.verified)
                    self.tree_cache.branch(req)
                case messages.Rewind() if _is_due(req, command):
                    rewinds[req] = command
                case messages.Close() if req is not None:
                    rewinds.pop(req, None)
                    self.roster.close(req)
                case messages.Flush():
                    self.tree_cache.evict_unused()
                    torch.cuda.empty_cache()  # as SGLang's own flush does
                    self.outbox.append(self._pool_state(command.request))
                case messages.Inspect():
                    self.outbox.append(self._pool_state(command.request))
        if rewinds:
            self._rewind(rewinds)

    def _rewind(self, rewinds: dict[Any, messages.Rewind]) -> None:
        self.roster.withdraw(rewinds)
        lengths = {}
        for req, rewind in rewinds.items():
            length = req.cut(rewind.correction, self.received_at)
            if len(req.full_untruncated_fill_ids) >= self.max_context:
                self.outbox.append(messages.Failed(req.rid, "the correction does not fit the context"))
                self.roster.close(req)
            elif req.kv.holds_kv and length >= self.page_size:  # SGLang lets no row be empty
                lengths[req] = length
            else:
                self.roster.retract(req)
        self.tree_cache.truncate(lengths)
        self.lane.queue += lengths

    def _pool_state(self, request: str) -> messages.PoolState:
        cache, rows = self.tree_cache, self.req_to_token_pool
        return messages.PoolState(
            request,
            free=self.token_to_kv_pool_allocator.available_size(),
            cached=cache.evictable_size() + cache.protected_size(),
            locked=cache.protected_size(),
            total=self.max_total_num_tokens,
            rows_in_use=rows.size - rows.available_size(),
            open_requests=len(self.roster.open),
            forward_passes=self.forward_ct,
        )

    # Batches

    def get_new_batch_prefill(self, running_batch: ScheduleBatch) -> NextBatchPlan:
        # By now SGLang has merged the last extend, so every decoding request is in this one batch.
        self.running_batch = running_batch
        if ended := [req for req in running_batch.reqs if req in self.roster.held]:
            running_batch.filter_batch(reqs_to_exclude=ended)
            running_batch.batch_is_full = False
        if self.inbox:
            self._obey_commands()
            self._send_events()
        batch = self.lane.next_batch() if self.lane.queue else None
        while batch is None and self.lane.queue and self.roster.make_room():
            batch = self.lane.next_batch()
        if batch is None and self.chunked_req is not None:
            self.roster.make_room_for_chunk()
        plan = self._with_decodes(batch) if batch else super().get_new_batch_prefill(running_batch)
        if plan.batch_to_run:
            restore_penalties(plan.batch_to_run)
        return plan

    def _with_decodes(self, batch: ScheduleBatch) -> NextBatchPlan:
        """Let the running requests share the pass, on the terms of SGLang's own mixed batches."""
        running = self.running_batch
        if self.is_mixed_chunk and not (running.is_empty() or running.return_logprob or batch.return_logprob):
            running.filter_batch(reqs_to_exclude=self._reqs_finishing_inflight(running))
            if not running.is_empty() and running.check_decode_mem():
                running.prepare_for_decode()
                batch.mix_with_running(running)
                batch.decoding_reqs = running.reqs
                running = ScheduleBatch(reqs=[], batch_is_full=False)
        return NextBatchPlan(batch_to_run=batch, running_batch=running)

    def is_disable_overlap_for_batch(self, batch: Any, last_batch: Any) -> bool:
        # A verdict, or the first token after a rewind, should not wait for a whole decode step.
        # And while an answer is copying, its last token is needed on the host, to guess the next ones.
        urgent = (
            last_batch is not None
            and self.result_queue
            and (self._is_awaited(self.result_queue[-1][0]) or self.drafter.is_copying(batch))
        )
        return bool(urgent or super().is_disable_overlap_for_batch(batch, last_batch))

    def run_batch(self, batch: ScheduleBatch, *args: Any, **kwargs: Any) -> Any:
        self.sampling_hook.reqs = batch.reqs
        if self.cpu_threads:
            self.cpu_threads.fit(self.roster.open.values())
        if not (self.enable_overlap and self.result_queue) and (guesses := self.drafter.guesses(batch)):
            return self.drafter.step(batch, guesses, super().run_batch)
        if not batch.forward_mode.is_extend():
            return super().run_batch(batch, *args, **kwargs)
        stopwatch = Stopwatch(self.device == "cuda", self.forward_stream if self.enable_overlap else None)
        result = super().run_batch(batch, *args, **kwargs)
        stopwatch.stop()
        result.stopwatch = stopwatch
        return result

    def process_batch_result(self, batch: ScheduleBatch, result: Any) -> None:
        # SGLang skips the results of retracted requests, which a cut or held one needs too.
        stale = [req for req in batch.reqs if self._is_stale(req, batch) and not req.is_retracted]
        for req in stale:
            req.is_retracted = True
        super().process_batch_result(batch, result)
        for req in stale:
            req.is_retracted = False
        for req in batch.reqs:
            if isinstance(req, AnswerReq) and req.has_new_token:
                self._report_resume(req, result)
                self._take_token(req)
            elif isinstance(req, ScoreReq) and req.finished() and self.roster.open.pop(req.rid, None):
                self.outbox.append(messages.Scored(req.rid, req.label_logits.tolist(), req.cached_tokens))
        self._send_events()

    def _is_stale(self, req: GatedReq, batch: ScheduleBatch) -> bool:
        return req.stale_through >= batch.forward_iter or req in self.roster.held

    def _report_resume(self, req: AnswerReq, result: Any) -> None:
        if resume := req.resume:
            req.resume = None
            forward_ms = result.stopwatch.milliseconds
            in_place = resume.retractions == req.retraction_count
            self.outbox.append(
                messages.Resumed(
                    req.rid, req.draft.epoch, resume.discarded_tokens, in_place, resume.taken_at, forward_ms
                )
            )

    def _take_token(self, req: AnswerReq) -> None:
        self.outbox += req.take_token()
        if req.draft.ended:
            self.roster.held[req] = None

    @staticmethod
    def _is_awaited(batch: ScheduleBatch) -> bool:
        return batch.forward_mode.is_extend() and any(
            isinstance(req, ScoreReq) or req.resume is not None for req in batch.reqs
        )

    def _send_events(self) -> None:
        if self.outbox and self.events is not None:
            self.events.send(msgspec.msgpack.encode(self.outbox))
        self.outbox.clear()

    def send_abort_output(self, abort_req: Any, req: GatedReq) -> None:
        reason = abort_req.finished_reason or {}
        overloaded = reason.get("status_code") == HTTPStatus.SERVICE_UNAVAILABLE
        self.outbox.append(messages.Failed(req.rid, reason.get("message", "aborted"), overloaded))
        self._send_events()

    # Memory

    def get_num_allocatable_reqs(self, *args: Any, num_held_rows: int = 0, **kwargs: Any) -> int:
        """Answers leave some rows to the judge, without which the held ones could never finish."""
        stock: int = super().get_num_allocatable_reqs(*args, num_held_rows=num_held_rows, **kwargs)
        answers = sum(isinstance(req, AnswerReq) and req.kv.holds_kv for req in self.roster.open.values())
        return min(stock, max(1, self.req_to_token_pool.size - JUDGE_ROWS) - answers + num_held_rows)

    def update_running_batch(self, batch: ScheduleBatch) -> Any:
        # SGLang cannot see held requests, and would abort the last running one for want of their slots.
        while self.roster.held and not batch.check_decode_mem() and self.roster.release_held():
            pass
        return super().update_running_batch(batch)

    def init_invariant_checker(self) -> None:
        super().init_invariant_checker()
        # The check that can run on every iteration must count the slots of requests that are in no batch.
        self.invariant_checker.get_running_batch = lambda: ScheduleBatch(reqs=list(self.roster.open.values()))

    def is_fully_idle(self, *args: Any, **kwargs: Any) -> bool:
        return not any(req.kv.holds_kv for req in self.roster.open.values()) and super().is_fully_idle(
            *args, **kwargs
        )

    def on_idle(self) -> None:
        super().on_idle()
        if self.roster.held and self.running_batch.is_empty() and not self.is_fully_idle():
            self.maybe_sleep_on_idle()  # only a verdict can change anything: leave the core to the judge


def _is_due(req: GatedReq | None, verdict: messages.Keep | messages.Rewind) -> TypeGuard[AnswerReq]:
    tag = verdict.epoch, verdict.sentence
    return isinstance(req, AnswerReq) and tag == (req.draft.epoch, req.draft.kept_sentences)
