"""Judges in a row, cheapest first. Each decides what it is sure of and hands on the rest."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from legalrag_engine.errors import EngineError
from legalrag_engine.judging.calibration import Calibration
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.judging.rules import apply_rules
from legalrag_engine.judging.rules.framing import NEUTRAL, claims_nothing
from legalrag_engine.judging.rules.wording import by_overlap
from legalrag_engine.results.sentence import Evidence
from legalrag_engine.routing import Router

# How far from its threshold, in log-odds, a judge must be to decide without the next one.
SURE_BEFORE_LOCAL = 2.5
SURE_BEFORE_REMOTE = 1.0
# A model that was wrong once, and may try three more times, would sooner or later slip past the same bar.
STRICTER_AFTER_CORRECTION = 1.25


class Observation(NamedTuple):
    features: dict[str, float]
    evidence: tuple[Evidence, ...]
    reason: str  # why, should the sentence be rejected


class Bar(NamedTuple):
    """What one sentence must score with one judge."""

    calibration: Calibration
    threshold: float
    doubt: float  # this close to the threshold, the next judge decides

    def rules_out(self, features: Mapping[str, float]) -> bool:
        return self.calibration.score(features) < self.threshold - self.doubt


class Stage(Protocol):
    """A model judge: it measures, and its calibration decides."""

    name: str
    models: tuple[str, ...]
    remote: bool

    @property
    def calibration(self) -> Calibration: ...

    async def load(self) -> None: ...

    async def observe(self, case: Case, bar: Bar | None = None) -> Observation:
        """Where nothing left to measure could reach `bar`, it may return the best case instead."""


class Cascade:
    def __init__(self, rules: bool, stages: Sequence[Stage], router: Router | None = None) -> None:
        self.cuts_early = rules
        self.stages = list(stages)
        self._router = router

    @property
    def name(self) -> str:
        return "+".join(["rules"] * self.cuts_early + [stage.name for stage in self.stages])

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(model for stage in self.stages for model in stage.models))

    def screen(self, case: Case) -> Judgement | None:
        """The verdict that needs no model, if there is one."""
        if self.cuts_early:
            judgement = apply_rules(case, self._router)
        else:
            judgement = NEUTRAL if not case.sentence.figures and claims_nothing(case) else None
        if judgement is None and not any(source.clauses for source in case.sources):
            return case.reject("not_stated")
        return judgement

    async def __call__(self, claim: Claim) -> Judgement:
        case = Case(claim)
        if judgement := self.screen(case):
            return judgement
        for stage, following in zip(self.stages, [*self.stages[1:], None], strict=False):
            bar = _bar(stage.calibration, claim, following)
            seen = await stage.observe(case, bar)
            score = bar.calibration.score(seen.features)
            if math.isnan(score):
                raise EngineError(f"the judge {stage.name} gave a score that is not a number")
            if abs(score - bar.threshold) >= bar.doubt:
                supported = round(0.5 + math.tanh(score / 2) / 2, 4)
                if score >= bar.threshold:
                    return Judgement("ENTAILMENT", None, supported, seen.evidence, stage.remote)
                return Judgement(
                    "CONTRADICTION", seen.reason, round(1 - supported, 4), seen.evidence, stage.remote
                )
        return by_overlap(case)


def _bar(calibration: Calibration, claim: Claim, following: Stage | None) -> Bar:
    doubt = 0 if following is None else SURE_BEFORE_REMOTE if following.remote else SURE_BEFORE_LOCAL
    if claim.drafted and calibration.for_drafts:  # fitted to rewrites too, so they need no higher bar
        return Bar(calibration.for_drafts, calibration.for_drafts.threshold, doubt)
    return Bar(calibration, calibration.threshold + STRICTER_AFTER_CORRECTION * claim.after_correction, doubt)
