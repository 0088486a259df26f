"""The NLI judge: an entailment model on the chosen evidence, weighed with the words that are missing."""

import asyncio
from functools import cached_property

from legalrag_engine.encoding import Model, ModelWorker, encoder_in
from legalrag_engine.judging.calibration import Calibration, Calibrations, Key
from legalrag_engine.judging.cascade import Bar, Observation
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.evidence import select_evidence
from legalrag_engine.judging.features import (
    EXTREME_VERDICTS,
    NOTHING_TO_ENTAIL,
    UNFITTED,
    VERSION,
    measure_verdict,
    measure_wording,
)

DEFAULT_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"


class NliJudge:
    name = "nli"
    remote = False

    def __init__(self, worker: ModelWorker, model: str, encoder: str, calibrations: Calibrations) -> None:
        self.model = Model(worker, "legalrag_engine.judging.models.entailment:EntailmentModel", model)
        self.encoder = encoder_in(worker, encoder)
        self.models: tuple[str, ...] = (model, encoder)
        self._calibrations = calibrations

    @cached_property
    def calibration(self) -> Calibration:
        key = Key(self.name, f"{self.model.name} with {self.encoder.name}", VERSION)
        return self._calibrations.find(Calibration(key, UNFITTED, bias=0.5))

    async def load(self) -> None:
        await asyncio.gather(self.model.load(), self.encoder.load())

    async def observe(self, case: Case, bar: Bar | None = None) -> Observation:
        if not case.core.terms:  # a bare "Yes." has nothing that a source could entail
            return Observation(NOTHING_TO_ENTAIL, case.closest(), "not_stated")
        selection = await select_evidence(case, self.encoder)
        wording = measure_wording(case, selection)
        if bar:  # the NLI call is most of a verdict's cost
            best = max((wording | verdict for verdict in EXTREME_VERDICTS), key=bar.calibration.score)
            if bar.rules_out(best):
                return Observation(best, selection.evidence, "not_stated")
        hypothesis = " ".join(case.core_text.split())
        probabilities = await self.model.call(
            "classify", (selection.text, hypothesis[0].upper() + hypothesis[1:])
        )
        reason = "contradicted" if probabilities[2] > probabilities[1] else "not_stated"
        return Observation(wording | measure_verdict(probabilities), selection.evidence, reason)
