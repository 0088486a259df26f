"""What a judge is given and what it returns."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from msgspec import Struct

from legalrag_engine.results.document import Document
from legalrag_engine.results.sentence import Evidence, Verdict


class Claim(Struct, frozen=True):
    """One sentence to judge. Only `sources` are evidence."""

    text: str
    sources: tuple[Document, ...]
    question: str = ""
    previous: tuple[str, ...] = ()  # the sentences before it in the same answer
    after_correction: bool = False  # the model has read a correction that the reader never saw
    drafted: bool = False  # the served model has just written it
    cut_short: bool = False  # the token limit ended it, not its writer


class Judgement(Struct, frozen=True):
    verdict: Verdict
    reason: str | None = None
    confidence: float | None = None
    evidence: tuple[Evidence, ...] = ()
    escalated: bool = False  # the escalation endpoint decided

    @property
    def passed(self) -> bool:
        return self.verdict in ("ENTAILMENT", "NEUTRAL")


# Any function or callable object, plain or async.
Judge = Callable[[Claim], Judgement | Awaitable[Judgement]]


class ServedModel(Protocol):
    """The generator, as a judge sees it."""

    name: str

    async def label_logits(
        self, sources: Sequence[Document], instruction: str, labels: Sequence[str]
    ) -> list[float]:
        """Each label's logit as the first token of the reply to the sources and then `instruction`.

        This costs one prefill of `instruction`: the sources' KV is shared with the generator.
        """
