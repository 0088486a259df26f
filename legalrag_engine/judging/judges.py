"""Turns a judge's name into a judge, and owns the models behind it."""

import logging
import os
from typing import Protocol

from legalrag_engine.encoding import DEFAULT_ENCODER, ModelWorker
from legalrag_engine.errors import EngineError, InputError
from legalrag_engine.judging.calibration import Calibrations
from legalrag_engine.judging.cascade import Cascade, Stage
from legalrag_engine.judging.chat import SecondModelJudge, SelfJudge
from legalrag_engine.judging.custom import CustomJudge
from legalrag_engine.judging.nli import DEFAULT_NLI_MODEL, NliJudge
from legalrag_engine.judging.protocol import Claim, Judge, Judgement, ServedModel
from legalrag_engine.judging.readiness import check_stage
from legalrag_engine.routing import Router

NAMES = "default, rules, nli, self, llm:MODEL, escalation, or several joined by +"
log = logging.getLogger(__name__)


class ResolvedJudge(Protocol):
    cuts_early: bool  # whether `early_fault` agrees with it

    @property
    def name(self) -> str: ...

    @property
    def models(self) -> tuple[str, ...]: ...

    async def __call__(self, claim: Claim) -> Judgement: ...


class Judges:
    def __init__(
        self,
        served: ServedModel | None = None,
        router: Router | None = None,
        device: str | None = None,
        *,
        nli_model: str = DEFAULT_NLI_MODEL,
        encoder: str = DEFAULT_ENCODER,
        calibration: str | os.PathLike[str] | None = None,
        escalation_url: str | None = None,
        escalation_model: str | None = None,
        escalation_api_key: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.worker = ModelWorker(device, threads)
        self._served, self._router, self._encoder = served, router, encoder
        self._calibrations = Calibrations(calibration, served.name if served else "")
        self._nli = NliJudge(self.worker, nli_model, encoder, self._calibrations)
        self._stages: dict[str, Stage] = {"nli": self._nli}
        if served:
            self._stages["self"] = SelfJudge(served, self._calibrations)
        self._remote: Stage | None = None
        if escalation_url:
            from legalrag_engine.judging.escalation import RemoteJudge  # httpx is slow to import

            key = escalation_api_key or os.environ.get("LEGALRAG_ESCALATION_API_KEY")
            self._remote = self._stages["escalation"] = RemoteJudge(escalation_url, escalation_model, key)
        self._device = device
        self._served_is_fit = True
        self._checked: set[str] = set()

    def resolve(self, spec: str | Judge) -> ResolvedJudge:
        """Models load on first use, unless `load` came first."""
        if isinstance(spec, str):
            return self.cascade(spec)
        if not callable(spec):
            raise InputError(f"a judge is a name or a callable, not {type(spec).__name__}")
        return spec if isinstance(spec, Cascade) else CustomJudge(spec)

    def cascade(self, spec: str) -> Cascade:
        names = [name.strip() for name in (self._default() if spec == "default" else spec).split("+")]
        if "rules" in names[1:] or len(set(names)) < len(names):
            raise InputError(f"in the judge {spec!r}, rules must come first and no name twice")
        stages = [self._stage(name) for name in names if name != "rules"]
        if self._remote and stages and self._remote not in stages:
            stages.append(self._remote)
        return Cascade(names[0] == "rules", stages, self._router)

    async def load(self, spec: str | Judge) -> None:
        """Return once the judge's memory is held. The served model is not called."""
        if spec == "default":
            self._device = await self._nli.model.load()
        judge = self.resolve(spec)
        for stage in judge.stages if isinstance(judge, Cascade) else ():
            await stage.load()

    async def check_ready(self, spec: str | Judge) -> None:
        """Refuse a model judge that is at chance. The default goes on without the served model instead."""
        judge = self.resolve(spec)
        for stage in judge.stages if isinstance(judge, Cascade) else ():
            if stage.name in self._checked or stage.remote:
                continue
            try:
                await check_stage(stage)
                self._checked.add(stage.name)
            except EngineError as error:
                if spec != "default" or stage.name != "self":
                    raise
                log.warning("%s. The default judge goes on without it.", error)
                self._served_is_fit = False

    async def escalate(self, claim: Claim) -> Judgement | None:
        """A second opinion on a sentence whose retries ran out; None where escalation is off.

        The rules still come first: no opinion puts a figure or a citation into a source.
        """
        return await Cascade(True, [self._remote], self._router)(claim) if self._remote else None

    async def close(self) -> None:
        self.worker.close()

    def _default(self) -> str:
        on_gpu = self._device is not None and self._device != "cpu"
        return "rules+nli+self" if on_gpu and self._served and self._served_is_fit else "rules+nli"

    def _stage(self, name: str) -> Stage:
        if name not in self._stages and name.startswith("llm:") and name[4:]:
            self._stages[name] = SecondModelJudge(self.worker, name[4:], self._encoder, self._calibrations)
        if name in self._stages:
            return self._stages[name]
        if name == "self":
            raise InputError("the judge 'self' is the served model, and none is running here")
        if name == "escalation":
            raise InputError("the judge 'escalation' needs an escalation URL")
        raise InputError(f"unknown judge {name!r}: choose {NAMES}")
