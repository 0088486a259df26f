"""Instruments and the dated versions of their provisions. Every date is an ISO string."""

from typing import Literal

from msgspec import Struct

# text: the wording is held. fragment: only some of it is. listed: the provisions are known
# without their wording. catalogue: only the instrument's existence is known.
Coverage = Literal["text", "fragment", "listed", "catalogue"]
# What a version's first date is: its entry into force, the day it was published, the day on
# which a copy was taken, or nothing because the source gives no date.
DateKind = Literal["in_force", "publication", "snapshot", "undated"]
State = Literal["in_force", "repealed", "not_yet_in_force"]


class Instrument(Struct, frozen=True, gc=False, omit_defaults=True):
    id: str
    jurisdiction: str = ""
    titles: dict[str, str] = {}  # by language
    aliases: tuple[str, ...] = ()
    region: str | None = None  # "es-an"
    kind: str | None = None  # "ley_organica", "ukpga", "decreto.legislativo", "regulation", "code"
    number: str | None = None  # "30/1992", "15", "231", "2016/679"
    year: int | None = None
    date: str | None = None  # enacted or signed
    url: str | None = None
    in_force_from: str | None = None  # nothing in it applies before this day
    in_force_to: str | None = None  # the first day on which it no longer applies
    repealed: bool = False  # true even where the source gives no date
    repealed_by: str | None = None
    notice: str | None = None  # the publisher's warning on its validity, such as what outlives a repeal
    current_to: str | None = None
    coverage: Coverage = "catalogue"
    omits: tuple[str, ...] = ()  # kinds of provision that the copy leaves out, such as "schedule"
    languages: tuple[str, ...] = ()  # of the text held

    def title(self, language: str | None = None) -> str:
        return self.titles.get(language or "") or next(iter(self.titles.values()), self.id)

    def would_list(self, article: str) -> bool:
        """Whether the corpus would hold this provision if it existed."""
        return self.coverage in ("text", "listed") and not article.startswith(self.omits)


class Part(Struct, frozen=True, gc=False, array_like=True):
    """A subdivision: `text[start:end]` of its provision, with its marker and its children."""

    path: tuple[str, ...]
    start: int
    end: int


class Provision(Struct, gc=False, array_like=True):
    """One article over one period, from `in_force_from` up to but not including `in_force_to`.

    A period in which the article was repealed, or did not yet exist, is a version too. A date
    that no version covers is one whose wording is not held.
    """

    instrument: str
    article: str
    text: str | None = None
    heading: str | None = None
    parts: tuple[Part, ...] = ()
    language: str = ""
    state: State = "in_force"
    in_force_from: str | None = None
    in_force_to: str | None = None
    date_kind: DateKind = "undated"
    exact_from: bool = False  # false: the period may have begun earlier than the copies held show
    current_to: str | None = None
    repealed_by: str | None = None
    division: tuple[str, ...] = ()  # the book, title and chapter above it
    notes: str | None = None  # the publisher's remarks, which are not law

    def applies_on(self, day: str) -> bool:
        return (self.in_force_from or "") <= day and (self.in_force_to is None or day < self.in_force_to)

    def part(self, path: tuple[str, ...]) -> Part | None:
        return next((part for part in self.parts if part.path == path), None)


class Edition(Struct):
    """One copy of an instrument in one language, as a reader found it."""

    instrument: Instrument
    format: str
    language: str = ""
    provisions: list[Provision] = []
    date: str | None = None  # the default first date of its provisions
    date_kind: DateKind = "undated"
    until: str | None = None  # the day on which the next edition took over, where the copy says
    as_enacted: bool = False  # the original text, which later amendments never reach
    named_by_file: bool = False  # its identifier is only the name of its file
    sequence: int | None = None  # consecutive numbers mean that no edition lies between
    outdated: bool = False  # the publisher knows of amendments that it has not applied


class Skipped(Struct, frozen=True):
    source: str
    reason: str
