"""What we do to the logits on their way to the sampler, which may overwrite them."""

from collections.abc import Sequence
from typing import Any

import torch

from legalrag_engine.runtime.requests import AnswerReq, GatedReq, ScoreReq


class SamplingHook:
    def __init__(self, model_runner: Any) -> None:
        self.reqs: Sequence[GatedReq] = ()  # of the batch that is about to run
        self._sample = model_runner.sample
        model_runner.sample = self._before_sample

    def _before_sample(self, logits_output: Any, forward_batch: Any) -> Any:
        logits = logits_output.next_token_logits
        for row, req in enumerate(self.reqs):
            if isinstance(req, ScoreReq):
                # SGLang's own `token_ids_logprob` would keep the judge's prefill out of mixed batches.
                picked = torch.stack([logits[row, label] for label in req.score.labels])
                # The copy is queued ahead of the sampled tokens', for which SGLang waits.
                req.label_logits = picked.float().to("cpu", non_blocking=True)
            elif isinstance(req, AnswerReq) and (allowed := req.draft.allowed_tokens()):
                _restrict(logits[row], allowed)
        return self._sample(logits_output, forward_batch)


def _restrict(logits: torch.Tensor, allowed: list[int]) -> None:
    tokens = torch.tensor(allowed, pin_memory=logits.is_cuda).to(logits.device, non_blocking=True)
    kept = logits[tokens]
    logits.fill_(-torch.inf)[tokens] = kept
