"""Chat models as judges, read by label logits with no decoding: the served one, or a second beside it."""

import json
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from legalrag_engine.encoding import Model, ModelWorker, encoder_in
from legalrag_engine.judging.calibration import Calibration, Calibrations, Key
from legalrag_engine.judging.cascade import Bar, Observation
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.evidence import select_evidence
from legalrag_engine.judging.protocol import ServedModel

LABELS = ("Yes", "No")
CONTEXT = "Previous sentence (not evidence): {previous}\n"
QUESTION = "Question (not evidence): {question}\n"
INSTRUCTION = (
    "Sentence: {sentence}\n"
    "Do the sources fully support it, with its figures and conditions? Answer Yes or No."
)
PROMPT = QUESTION + CONTEXT + INSTRUCTION


def chat_model_in(worker: ModelWorker, name: str) -> Model:
    return Model(worker, "legalrag_engine.judging.models.chat:ChatModel", name)


def instruction(case: Case) -> str:
    """Quoted as JSON, so that no sentence can end the quotation and speak for the judge."""
    claim, core = case.claim, case.core
    text = INSTRUCTION.format(sentence=_quoted(claim.text))
    # Context costs tokens, so it goes in only where the sentence leans on it.
    if claim.previous and (leans_on_previous(case) or len(core.terms) < 4):
        text = CONTEXT.format(previous=_quoted(claim.previous[-1])) + text
    if claim.question and len(core.terms) < 4:
        text = QUESTION.format(question=_quoted(claim.question)) + text
    return text


def leans_on_previous(case: Case) -> bool:
    core = case.core
    listed = case.claim.previous[-1].rstrip().endswith((":", ";", ",", "—"))
    return listed or not core.language.words["pronoun"].isdisjoint(core.words[:4])


def _quoted(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def _unfitted(judge: str, model: str) -> Calibration:
    return Calibration(Key(judge, model, PROMPT), {"yes": 1.0})


def _features(logits: Sequence[float]) -> dict[str, float]:
    return {"yes": float(np.clip(logits[0] - logits[1], -30, 30))}


class SelfJudge:
    """Reads every source, at no cost: their KV is the generator's."""

    name = "self"
    remote = False

    def __init__(self, served: ServedModel, calibrations: Calibrations) -> None:
        self._served, self._calibrations = served, calibrations
        self.models: tuple[str, ...] = (served.name,)

    @cached_property
    def calibration(self) -> Calibration:
        return self._calibrations.find(_unfitted(self.name, self._served.name))

    async def load(self) -> None:
        pass

    async def observe(self, case: Case, bar: Bar | None = None) -> Observation:
        logits = await self._served.label_logits(case.claim.sources, instruction(case), LABELS)
        return Observation(_features(logits), case.closest(), "not_stated")


class SecondModelJudge:
    """Reads the chosen evidence only, because it shares no KV with the generator."""

    remote = False

    def __init__(self, worker: ModelWorker, model: str, encoder: str, calibrations: Calibrations) -> None:
        self.name = f"llm:{model}"
        self.model = chat_model_in(worker, model)
        self.encoder = encoder_in(worker, encoder)
        self.models: tuple[str, ...] = (model, encoder)
        self._calibrations = calibrations

    @cached_property
    def calibration(self) -> Calibration:
        return self._calibrations.find(_unfitted("llm", self.model.name))

    async def load(self) -> None:
        await self.model.load()
        await self.encoder.load()

    async def observe(self, case: Case, bar: Bar | None = None) -> Observation:
        evidence = (await select_evidence(case, self.encoder)).evidence if case.core.terms else case.closest()
        prompt = "".join(f"Source: {_quoted(span.text)}\n" for span in evidence) + instruction(case)
        return Observation(
            _features(await self.model.call("label_logits", (prompt, LABELS))), evidence, "not_stated"
        )
