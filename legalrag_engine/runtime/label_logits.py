"""Read a judge's label logits on their way to the sampler, which may overwrite them.

SGLang's own `token_ids_logprob` would keep the judge's prefill out of mixed batches.
"""

from typing import Any

import torch

from legalrag_engine.runtime.requests import ScoreReq


class LabelReader:
    def __init__(self, model_runner: Any) -> None:
        self._sample = model_runner.sample
        self._wanted: list[tuple[int, ScoreReq]] = []
        model_runner.sample = self._read_then_sample

    def expect(self, batch: Any) -> None:
        reqs = batch.reqs if batch.forward_mode.is_extend() else ()
        self._wanted = [(row, req) for row, req in enumerate(reqs) if isinstance(req, ScoreReq)]

    def _read_then_sample(self, logits_output: Any, forward_batch: Any) -> Any:
        logits = logits_output.next_token_logits
        for row, req in self._wanted:
            picked = torch.stack([logits[row, label] for label in req.score.labels])
            # The copy is queued ahead of the sampled tokens', for which SGLang waits.
            req.label_logits = picked.float().to("cpu", non_blocking=True)
        return self._sample(logits_output, forward_batch)
