"""Check several guessed tokens in one decode step. The output is that of plain greedy decoding.

Each guess becomes one more row of the batch, on the same page-table row and one token longer than the
row before it. A layer writes all its KV before it attends, so each row sees exactly the tokens before it.
The step stays a decode step, and so keeps its CUDA graph.
"""

import copy
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import torch
from sglang.srt.mem_cache.allocation import alloc_token_slots

from legalrag_engine.runtime.requests import AnswerReq

# Beyond these a device is short of arithmetic, not of memory bandwidth, and wrong guesses cost.
CPU_ROWS_PER_STEP = 32
GPU_ROWS_PER_STEP = 64
GUESSES_WORTH_A_WAIT = 2  # for each request

Guesses = list[Sequence[int]]  # for each request of a batch


class Drafter:
    def __init__(self, scheduler: Any, take_token: Callable[[AnswerReq], None]) -> None:
        self._cache = scheduler.tree_cache
        self._table = scheduler.req_to_token_pool.req_to_token
        self._worker = scheduler.tp_worker
        self._take_token = take_token
        graphs = self._worker.model_runner.decode_cuda_graph_runner
        gpu_rows = min(GPU_ROWS_PER_STEP, getattr(graphs, "max_bs", GPU_ROWS_PER_STEP))
        rows = CPU_ROWS_PER_STEP if scheduler.device == "cpu" else gpu_rows
        # SGLang sizes its decode buffers for one row a request. Guesses take slots one by one, not pages.
        self._rows = min(rows, scheduler.max_running_requests) if scheduler.page_size == 1 else 0

    def guesses(self, batch: Any) -> Guesses:
        """Empty if the step is to be a plain one."""
        if batch is None or not batch.forward_mode.is_decode() or 2 * len(batch.reqs) > self._rows:
            return []
        sampling = batch.sampling_info
        penalized = sampling.penalizer_orchestrator.is_required
        if penalized or batch.return_logprob or not sampling.is_all_greedy:
            return []
        limit = self._rows // len(batch.reqs) - 1
        guesses = [req.draft.guess(limit) if isinstance(req, AnswerReq) else () for req in batch.reqs]
        return guesses if 0 < sum(map(len, guesses)) <= self._cache.obtainable_size() else []

    def is_copying(self, batch: Any) -> bool:
        """Whether guesses are likely to gain more than a step without overlap loses."""
        guesses = self.guesses(batch)
        return sum(map(len, guesses)) > GUESSES_WORTH_A_WAIT * len(guesses)

    def step(self, batch: Any, guesses: Guesses, run_batch: Callable[[Any], Any]) -> Any:
        """Slots are taken and given back out here, on the scheduler's stream and not the forward pass's."""
        wide, forward = self._widened(batch, guesses), self._worker.forward_batch_generation
        counts: list[int] = []

        def forward_wide(_: Any, **options: Any) -> Any:
            result = forward(wide, is_verify=True, **options)  # which skips sampling
            logits = result.logits_output.next_token_logits
            best, tokens = logits.argmax(-1).tolist(), []
            for req, guess, row in zip(batch.reqs, guesses, _first_rows(guesses), strict=False):
                count, token = self._accept(req, guess, logits[row:], best[row:])
                counts.append(count)
                tokens.append(token)
            result.next_token_ids = torch.tensor(tokens, device=logits.device)
            return result

        self._worker.forward_batch_generation = forward_wide
        result = run_batch(batch)
        self._worker.forward_batch_generation = forward
        batch.seq_lens_cpu, batch.seq_lens_sum = batch.seq_lens_cpu + torch.tensor(counts), None
        batch.seq_lens = batch.seq_lens_cpu.to(self._table.device, copy=True)
        batch.orig_seq_lens = batch.seq_lens.int()
        outcomes = zip(batch.reqs, guesses, counts, batch.seq_lens_cpu.tolist(), strict=True)
        self._cache.truncate({req: length for req, guess, count, length in outcomes if count < len(guess)})
        return result

    def _widened(self, batch: Any, guesses: Guesses) -> Any:
        sizes = [len(guess) for guess in guesses]
        for req, new in zip(batch.reqs, alloc_token_slots(self._cache, sum(sizes)).split(sizes), strict=True):
            if len(new):
                kv = req.kv
                self._table[kv.req_pool_idx, kv.kv_allocated_len : kv.kv_allocated_len + len(new)] = new
                kv.kv_allocated_len = kv.kv_committed_len = kv.kv_allocated_len + len(new)
        requests = zip(
            batch.reqs, guesses, batch.req_pool_indices_cpu.tolist(), batch.seq_lens_cpu.tolist(), strict=True
        )
        rows = [
            (row, length + ahead, token)
            for req, guess, row, length in requests
            for ahead, token in enumerate((req.output_ids[-1], *guess))
        ]
        columns = torch.tensor(rows).T.contiguous()
        wide = copy.copy(batch)
        wide.reqs = [req for req, size in zip(batch.reqs, sizes, strict=True) for _ in range(size + 1)]
        wide.req_pool_indices_cpu, wide.seq_lens_cpu, _ = columns
        wide.req_pool_indices, wide.seq_lens, wide.input_ids = columns.to(self._table.device)
        wide.orig_seq_lens = wide.seq_lens
        wide.seq_lens_sum = wide.multimodal_inputs = None
        wide.out_cache_loc = self._table[wide.req_pool_indices, wide.seq_lens - 1].long()
        return wide

    def _accept(
        self, req: Any, guess: Sequence[int], logits: torch.Tensor, best: list[int]
    ) -> tuple[int, int]:
        """Take the guesses that the model agrees with. Returns their number, and the token after them."""
        for count, token in enumerate(best):
            if isinstance(req, AnswerReq) and (allowed := req.draft.allowed_tokens()):
                allowed.sort()  # a tie goes to the lowest id, as in the sampler
                token = allowed[int(logits[count, allowed].argmax())]
            if count == len(guess) or token != guess[count] or req.draft.ended:
                break
            req.output_ids.append(token)
            self._take_token(req)
        return count, token


def _first_rows(guesses: Guesses) -> list[int]:
    return [0, *accumulate(len(guess) + 1 for guess in guesses)]
