"""legal-rag-verifier, through its public API."""

from types import SimpleNamespace

import torch
from legal_rag_verifier.nli import SentenceNLIVerifier
from legal_rag_verifier.premise import Premise
from legal_rag_verifier.verifier import Verifier

from legalrag_engine.encoding.loading import padded_batches, pick_dtype
from legalrag_engine.judging import Claim, Judgement
from legalrag_engine.judging.models.deberta import QuickDeberta

MODEL = "cross-encoder/nli-deberta-v3-base"


class Peer:
    def __init__(self, nli: bool, quickened: bool = True) -> None:
        """`quickened` lends the peer our precision and forward pass, and skips the padding in its batches."""
        scorer = SentenceNLIVerifier(MODEL, device="cpu", local_files_only=False) if nli else None
        if scorer and quickened:
            scorer.model = _Quickened(scorer.model)
        self._verifier = Verifier(scorer)
        self._premises = {}

    async def __call__(self, claim: Claim) -> Judgement:
        if claim.sources not in self._premises:
            self._premises[claim.sources] = Premise.from_text(
                "\n\n".join(source.text for source in claim.sources),
                titles=[source.title for source in claim.sources if source.title],
                citations=[f"{kind}{s.article}" for s in claim.sources if s.article for kind in ("s", "art")],
            )
        found = self._verifier.check_sentence(
            self._premises[claim.sources], claim.text, query=claim.question or None
        )
        return Judgement("ENTAILMENT" if found.verdict.value == "EMIT" else "CONTRADICTION")


class _Quickened:
    def __init__(self, model) -> None:
        self.config = model.config
        self._forward = QuickDeberta(model.to(pick_dtype(torch.device("cpu"))).requires_grad_(False))

    def __call__(self, input_ids, attention_mask, **_):
        rows = [tuple(ids[mask.bool()].tolist()) for ids, mask in zip(input_ids, attention_mask, strict=True)]
        distinct, logits = list(set(rows)), {}
        for numbers, ids, mask in padded_batches(distinct, 0, input_ids.device):
            logits |= zip((distinct[number] for number in numbers), self._forward(ids, mask), strict=True)
        return SimpleNamespace(logits=torch.stack([logits[row] for row in rows]))
