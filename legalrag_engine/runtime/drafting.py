"""Check several guessed tokens in one decode step. The output is that of plain greedy decoding.

Each guess becomes one more row of the batch, on the same page-table row and one token longer than the
row before it. A layer writes all its KV before it attends, so each row sees exactly the tokens before it.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import torch
from sglang.srt.mem_cache.allocation import alloc_token_slots

from legalrag_engine.runtime.requests import AnswerReq

ROWS_PER_STEP = (
    32  # beyond this a CPU is short of arithmetic, not of memory bandwidth, and wrong guesses cost
)


class Drafter:
    def __init__(self, scheduler: Any, take_token: Callable[[AnswerReq], None]) -> None:
        self._cache = scheduler.tree_cache
        self._table = scheduler.req_to_token_pool.req_to_token
        self._take_token = take_token
        # SGLang sizes its decode buffers for one row a request.
        self._rows = min(ROWS_PER_STEP, scheduler.max_running_requests)
        self._forward = scheduler.tp_worker.forward_batch_generation
        scheduler.tp_worker.forward_batch_generation = self._forward_with_guesses

    def _forward_with_guesses(self, batch: Any, **options: Any) -> Any:
        guesses = self._guesses(batch)
        if not any(guesses):
            return self._forward(batch, **options)
        result = self._forward(
            self._widened(batch, guesses), is_verify=True, **options
        )  # which skips sampling
        rows = result.logits_output.next_token_logits.split([len(guess) + 1 for guess in guesses])
        counts, tokens = zip(*map(self._accept, batch.reqs, guesses, rows), strict=True)
        result.next_token_ids = torch.tensor(tokens)
        gained = torch.tensor(counts)
        batch.seq_lens, batch.seq_lens_cpu = batch.seq_lens + gained, batch.seq_lens_cpu + gained
        batch.orig_seq_lens, batch.seq_lens_sum = batch.orig_seq_lens + gained.int(), None
        lengths = zip(batch.reqs, batch.seq_lens_cpu.tolist(), strict=True)
        self._cache.truncate({req: length for req, length in lengths if length < req.kv.kv_allocated_len})
        return result

    def _guesses(self, batch: Any) -> list[Sequence[int]]:
        sampling = batch.sampling_info
        greedy = sampling.is_all_greedy and not (
            sampling.penalizer_orchestrator.is_required or batch.return_logprob
        )
        if not (greedy and batch.forward_mode.is_decode()) or self._cache.obtainable_size() < self._rows:
            return []
        return [req.draft.guess(self._rows // len(batch.reqs) - 1) for req in batch.reqs]

    def _widened(self, batch: Any, guesses: list[Sequence[int]]) -> Any:
        slots = alloc_token_slots(self._cache, sum(map(len, guesses))).split(
            [len(guess) for guess in guesses]
        )
        for req, new in zip(batch.reqs, slots, strict=True):
            kv = req.kv
            self._table[kv.req_pool_idx, kv.kv_allocated_len : kv.kv_allocated_len + len(new)] = new
            kv.kv_allocated_len = kv.kv_committed_len = kv.kv_allocated_len + len(new)
        places = [(row, ahead) for row, guess in enumerate(guesses) for ahead in range(len(guess) + 1)]
        row, ahead = torch.tensor(places).T
        wide = copy.copy(batch)
        wide.reqs = [batch.reqs[index] for index, _ in places]
        wide.req_pool_indices = wide.req_pool_indices_cpu = batch.req_pool_indices[row]
        wide.seq_lens = wide.seq_lens_cpu = wide.orig_seq_lens = batch.seq_lens[row] + ahead
        wide.seq_lens_sum = wide.multimodal_inputs = None
        wide.out_cache_loc = self._table[wide.req_pool_indices, wide.seq_lens - 1].long()
        inputs = zip(batch.reqs, guesses, strict=True)
        wide.input_ids = torch.tensor(
            [token for req, guess in inputs for token in (req.output_ids[-1], *guess)]
        )
        return wide

    def _accept(self, req: AnswerReq, guess: Sequence[int], logits: torch.Tensor) -> tuple[int, int]:
        """Take the guesses that the model agrees with. Returns their number, and the token after them."""
        for count, row in enumerate(logits):
            allowed = req.draft.allowed_tokens()
            token = allowed[int(row[allowed].argmax())] if allowed else int(row.argmax())
            if count == len(guess) or token != guess[count] or req.draft.ended:
                break
            req.output_ids.append(token)
            self._take_token(req)
        return count, token
