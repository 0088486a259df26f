"""SGLang starts every extend with empty penalty counts. A resumed answer gets its own back."""

from typing import Any

import torch
from sglang.srt.sampling.penaltylib import BatchedFrequencyPenalizer, BatchedPresencePenalizer

from legalrag_engine.runtime.requests import AnswerReq


def restore_penalties(batch: Any) -> None:
    orchestrator = batch.sampling_info.penalizer_orchestrator
    if not orchestrator.is_required:
        return
    frequency = orchestrator.penalizers[BatchedFrequencyPenalizer]
    presence = orchestrator.penalizers[BatchedPresencePenalizer]
    for row, req in enumerate(batch.reqs):
        if not isinstance(req, AnswerReq) or req in (batch.decoding_reqs or ()):
            continue
        tokens = torch.tensor(req.draft.answer_tokens, dtype=torch.int64).to(batch.device, non_blocking=True)
        if req.sampling_params.frequency_penalty:
            each = frequency.frequency_penalties[row].expand(len(tokens))
            frequency.cumulated_frequency_penalties[row].index_add_(0, tokens, each)
        if req.sampling_params.presence_penalty:
            presence.cumulated_presence_penalties[row, tokens] = presence.presence_penalties[row]
