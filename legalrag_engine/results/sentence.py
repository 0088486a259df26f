"""A sentence with its verdict and the passages behind it."""

from typing import Literal

from msgspec import Struct

Verdict = Literal["ENTAILMENT", "NEUTRAL", "CONTRADICTION"]
Status = Literal["verified", "quoted", "unverified", "rejected"]


class Evidence(Struct, frozen=True):
    """`text` is `[start, end)`, in characters, of the document whose id is `source`."""

    source: str
    start: int
    end: int
    text: str


class Sentence(Struct, frozen=True, kw_only=True):
    text: str
    verdict: Verdict | None  # None where no judge gave one
    reason: str | None = None
    confidence: float | None = None
    status: Status
    evidence: tuple[Evidence, ...] = ()
