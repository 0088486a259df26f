"""The NLI judge: an entailment model on the chosen evidence, weighed with how much of the sentence is there."""

import asyncio
import math
from functools import cached_property

from legalrag_engine.encoding import Model, ModelWorker, encoder_in
from legalrag_engine.judging.calibration import Calibration, Calibrations, Key
from legalrag_engine.judging.cascade import Observation
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.evidence import select_evidence
from legalrag_engine.judging.features import FEATURES, VERSION, measure

DEFAULT_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"


class NliJudge:
    name = "nli"
    remote = False

    def __init__(self, worker: ModelWorker, model: str, encoder: str, calibrations: Calibrations) -> None:
        self.model = Model(worker, "legalrag_engine.judging.models.entailment:EntailmentModel", model)
        self.encoder = encoder_in(worker, encoder)
        self._calibrations = calibrations

    @cached_property
    def calibration(self) -> Calibration:
        key = Key(self.name, f"{self.model.name} with {self.encoder.name}", VERSION)
        weights = dict.fromkeys(FEATURES, 0.0) | {"entailed": 0.5, "terms_in_evidence": 4.0}
        return self._calibrations.find(Calibration(key, weights, bias=-2.5))

    async def load(self) -> None:
        await asyncio.gather(self.model.load(), self.encoder.load())

    async def observe(self, case: Case) -> Observation:
        if not case.core.terms:  # a bare "Yes." has nothing that a source could entail
            return Observation(
                dict.fromkeys(FEATURES, 0.0) | {"entailed": -10.0}, case.closest(), "not_stated"
            )
        selection = await select_evidence(case, self.encoder)
        hypothesis = " ".join(case.core_text.split())
        probabilities = await self.model.call(
            "classify", (selection.text, hypothesis[0].upper() + hypothesis[1:])
        )
        entailed, not_stated, contradicted = (math.log(max(p, 1e-5)) if p == p else p for p in probabilities)
        features = measure(case, selection, entailed, not_stated, contradicted)
        return Observation(
            features, selection.evidence, "contradicted" if contradicted > not_stated else "not_stated"
        )
