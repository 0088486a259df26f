"""`legalrag serve` with a judge whose verdicts the client can work out, and whose faults it can order.

A fault travels in the document's URL, which the model never reads: "stall:1" stalls on the second sentence.
"""

import asyncio
import os
import sys
import time
import zlib
from types import SimpleNamespace

from legalrag_engine.encoding.worker import Model, ModelWorker
from legalrag_engine.judging.protocol import Claim, Judgement

PASS_BELOW = 0.4
STALL_SECONDS = 2


def score(question: str, sentence: str) -> float:
    """It becomes the verdict's confidence, which so ties a released sentence to its question."""
    return zlib.crc32(f"{question}\n{sentence}".encode()) / 2**32


class Scorer:
    """Runs in the model worker, as the real judges do."""

    device = SimpleNamespace(type="cpu")

    def __init__(self, name: str, device: str | None) -> None:
        pass

    def judge(self, items: list[tuple[str, str, str]]) -> list[float]:
        faults = [fault for fault, _, _ in items]
        if "die" in faults:
            os._exit(1)
        if "freeze" in faults:
            time.sleep(3600)
        if "raise" in faults:
            raise RuntimeError("a fault that the soak ordered")
        return [score(question, sentence) for _, question, sentence in items]


class Judge:
    def __init__(self) -> None:
        self._model = Model(ModelWorker(patience=3), "soaking.judge:Scorer", "scorer")

    async def __call__(self, claim: Claim) -> Judgement:
        fault, _, sentence = (claim.sources[0].url or ":").partition(":")
        fault = fault if sentence == str(len(claim.previous)) else ""
        if fault in ("stall", "hang"):
            await asyncio.sleep(STALL_SECONDS if fault == "stall" else 3600)
        found = await self._model.call("judge", (fault, claim.question, claim.text))
        if found < PASS_BELOW:
            return Judgement("ENTAILMENT", None, found)
        return Judgement("CONTRADICTION", "not_stated", found)


if __name__ == "__main__":
    from legalrag_engine.cli import main, serve

    from_flags = serve.engine_keywords
    serve.engine_keywords = lambda args: from_flags(args) | {"judge": Judge()}
    sys.exit(main(["serve", *sys.argv[1:]]))
