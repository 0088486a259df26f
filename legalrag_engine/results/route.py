"""What the router makes of a question."""

from datetime import date
from typing import Literal

from msgspec import Struct, field

Status = Literal[
    "bound",
    "ambiguous",
    "instrument_not_found",
    "provision_not_found",
    "not_in_force",
    "out_of_coverage",
    "no_citation",
]
Span = tuple[int, int]
"""A half-open range of characters in `Route.question`."""


class CitedVersion(Struct, frozen=True, gc=False):
    """The period of a wording; `date_kind` says how exact its dates are."""

    start: date | None = field(name="from")
    end: date | None = field(name="to")
    date_kind: str
    current_to: date | None


class Citation(Struct, frozen=True, gc=False):
    """A mention that was bound to one instrument, one provision and one wording."""

    instrument: str
    article: str | None
    path: tuple[str, ...]
    span: Span
    text: str | None
    """The wording of `path`. None for a whole instrument, and where the corpus holds no text."""
    version: CitedVersion
    label: str
    """The citation in the instrument's own style: "Equality Act 2010, s. 123(1)"."""
    url: str | None
    as_of: date
    language: str
    """The language of `text`."""
    held: bool = True
    """False if the corpus holds no wording for it on that date, so nothing can be answered from it."""


class Candidate(Struct, frozen=True, gc=False):
    """An instrument that the user may have meant. It is never bound without their word."""

    instrument: str
    label: str
    article: str | None = None


class Refusal(Struct, frozen=True, gc=False):
    """A mention that was not bound."""

    status: Status
    span: Span
    mention: str
    message: str
    names_instrument: bool
    """False for a bare "article 5", which may mean the user's own document."""
    instrument: str | None = None
    article: str | None = None
    path: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()


class Scope(Struct, frozen=True, gc=False):
    """Some articles of an instrument, or all of it when `articles` is empty."""

    instrument: str
    articles: tuple[str, ...] = ()


class RouteFilter(Struct, frozen=True, omit_defaults=True, gc=False):
    """What retrieval may return: anything in `include` that is not in `exclude`, as in force on `as_of`.

    `include` is empty when nothing was bound.
    """

    include: tuple[Scope, ...] = ()
    exclude: tuple[Scope, ...] = ()
    as_of: date | None = None


class Route(Struct, frozen=True, gc=False):
    status: Status
    message: str
    """For the user, in `language`: what was bound, or each refusal and the clarifying question."""
    filter: RouteFilter
    citations: tuple[Citation, ...]
    refused: tuple[Refusal, ...]
    candidates: tuple[Candidate, ...]
    question: str
    """What to answer: the query itself or, if it replies to a clarifying question, the earlier question."""
    language: str
    as_of: date
