"""An answer, and the pieces in which it is streamed."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from legalrag_engine.results.document import Document
from legalrag_engine.results.route import Route
from legalrag_engine.results.sentence import Evidence, Sentence, Verdict

Action = Literal["released", "cut", "marked", "dropped"]


class TokenLogprob(Struct, frozen=True):
    token: bytes
    logprob: float
    alternatives: tuple["TokenLogprob", ...] = ()


class Attempt(Struct, frozen=True, kw_only=True):
    """One try at one sentence, and what became of it."""

    sentence: int
    retry: int
    text: str
    verdict: Verdict | None
    reason: str | None
    confidence: float | None
    evidence: tuple[Evidence, ...]
    judge_ms: float
    action: Action
    # Set where the cut was followed by a rewrite.
    correction: str | None = None
    discarded_tokens: int = 0
    rollback_ms: float | None = None
    escalated: bool = False  # the escalation judge was asked


class Usage(Struct, frozen=True):
    """Tokens. Corrections and cut text count toward neither the prompt nor the completion."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    discarded_tokens: int = 0


class Answer(Struct, frozen=True, kw_only=True):
    id: str
    text: str
    route: Route | None
    sentences: list[Sentence]
    rollbacks: int
    human_intervention_required: bool
    finish_reason: Literal["stop", "length"]
    usage: Usage
    sources: tuple[Document, ...]
    trace: list[Attempt] | UnsetType = UNSET


class Piece(Struct, frozen=True):
    """A step of a streamed answer. The pieces' texts, joined, are the answer's text."""

    text: str = ""
    sentence: Sentence | None = None  # None for the engine's own notices
    logprobs: tuple[TokenLogprob, ...] = ()
    attempt: Attempt | None = None  # with `trace` only
    answer: Answer | None = None  # on the last piece
