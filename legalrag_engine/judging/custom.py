"""A judge that the user wrote."""

import inspect
import math

import anyio.to_thread
import msgspec

from legalrag_engine.errors import EngineError
from legalrag_engine.judging.protocol import Claim, Judge, Judgement


class CustomJudge:
    cuts_early = False
    models: tuple[str, ...] = ()

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.name: str = getattr(judge, "__name__", type(judge).__name__)

    async def __call__(self, claim: Claim) -> Judgement:
        if inspect.iscoroutinefunction(self._judge) or inspect.iscoroutinefunction(
            type(self._judge).__call__
        ):
            result = self._judge(claim)
        else:
            result = await anyio.to_thread.run_sync(self._judge, claim, abandon_on_cancel=True)
        return self._checked(await result if inspect.isawaitable(result) else result)

    def _checked(self, result: object) -> Judgement:
        if not isinstance(result, Judgement):
            raise EngineError(f"the judge {self.name} returned {type(result).__name__}, not a Judgement")
        try:
            # A struct does not check its fields when it is built. NumPy and torch scalars are welcome.
            judgement = msgspec.convert(msgspec.to_builtins(result, enc_hook=float), Judgement)
        except (msgspec.ValidationError, TypeError, ValueError) as error:
            raise EngineError(f"the judge {self.name} returned an invalid Judgement: {error}") from None
        if judgement.confidence is not None and not math.isfinite(judgement.confidence):
            raise EngineError(f"the judge {self.name} returned a confidence that is not a number")
        return judgement
