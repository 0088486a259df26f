"""Our two kinds of SGLang request: an answer being written, and a judge's prefill."""

from array import array
from dataclasses import dataclass
from typing import Any

import torch
from sglang.srt.managers.schedule_batch import Req
from sglang.srt.sampling.sampling_params import SamplingParams

from legalrag_engine.decoding.draft import Draft
from legalrag_engine.decoding.messages import Event, Score, Start
from legalrag_engine.decoding.vocabulary import Vocabulary
from legalrag_engine.results.answer import TokenLogprob


class GatedReq(Req):
    """A request whose tokens reach neither a client nor the radix tree unless we say so."""

    stale_through = 0  # results of forward passes up to this one are for tokens that were cut

    def __init__(self, rid: str, prompt: list[int], vocab_size: int, params: Any, **fields: Any) -> None:
        params.normalize(None)
        super().__init__(rid, "", array("q", prompt), params, vocab_size=vocab_size, **fields)
        self.logprob_start_len = -1  # the prompt's logprobs would bar it from the radix tree

    @property
    def publishable_len(self) -> int:
        raise NotImplementedError


class ScoreReq(GatedReq):
    def __init__(self, score: Score, vocab_size: int) -> None:
        params = SamplingParams(max_new_tokens=1, temperature=0)
        super().__init__(score.request, score.prompt, vocab_size, params)
        self.score = score
        self.label_logits = torch.empty(0)

    @property
    def publishable_len(self) -> int:
        return self.score.shared


@dataclass
class PendingResume:
    taken_at: float
    discarded_tokens: int
    retractions: int | None  # the request's count at the rewind; None if it had lost its row by then


class AnswerReq(GatedReq):
    def __init__(self, start: Start, vocabulary: Vocabulary, max_context: int) -> None:
        self.draft = Draft(start, vocabulary, max_context)
        self.resume: PendingResume | None = None
        self._vocabulary = vocabulary
        sampling = start.sampling
        params = SamplingParams(
            max_new_tokens=self.draft.token_limit,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            frequency_penalty=sampling.frequency_penalty,
            presence_penalty=sampling.presence_penalty,
            sampling_seed=sampling.seed,
        )
        super().__init__(
            start.request,
            start.prompt,
            len(vocabulary.pieces),
            params,
            return_logprob=sampling.logprobs,
            top_logprobs_num=sampling.top_logprobs if sampling.logprobs else 0,
        )

    @property
    def publishable_len(self) -> int:
        return len(self.origin_input_ids) + self.draft.verified_tokens

    @property
    def has_new_token(self) -> bool:
        # A guessed token can end the draft in mid-step, and SGLang still appends the one after it.
        return not self.draft.ended and len(self.output_ids) > len(self.draft.tokens)

    def update_finish_state(self, new_accepted_len: int = 1) -> None:
        """Never finish here: SGLang would free the KV before the last sentence has its verdict."""

    def take_token(self) -> list[Event]:
        token = self.output_ids[-1]
        return self.draft.push(token, self._take_logprob(token) if self.return_logprob else None)

    def cut(self, correction: list[int], now: float) -> int:
        """Rewrite the tokens. Returns the length up to which their KV is still good."""
        unchanged, discarded = self.draft.cut(correction)
        self.resume = PendingResume(now, discarded, self.retraction_count if self.kv.holds_kv else None)
        self.output_ids = array("q", self.draft.tokens)
        self.full_untruncated_fill_ids = self.origin_input_ids + self.output_ids
        self.sampling_params.max_new_tokens = self.draft.token_limit
        # At least one token must go through the model, to give the next logits.
        last = len(self.full_untruncated_fill_ids) - 1
        good: int = min(len(self.origin_input_ids) + unchanged, last, self.kv.kv_committed_len)
        return good

    def _take_logprob(self, token: int) -> TokenLogprob:
        """Move the entry out of SGLang's lists, so that a cut has nothing to undo there."""
        stock, pieces = self.logprob, self._vocabulary.pieces
        alternatives: tuple[TokenLogprob, ...] = ()
        if stock.top_logprobs_num:
            top = zip(stock.output_top_logprobs_idx.pop(), stock.output_top_logprobs_val.pop(), strict=True)
            alternatives = tuple(TokenLogprob(pieces[other], value) for other, value in top)
        stock.output_token_logprobs_idx.pop()
        return TokenLogprob(pieces[token], float(stock.output_token_logprobs_val.pop()), alternatives)
