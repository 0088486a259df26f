"""A JSON Lines row that names an instrument, and may list its provisions without their text."""

import re

from msgspec import Struct

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition, Instrument, Part, Provision
from legalrag_engine.law.numbering import canonical_article, canonical_label, canonical_number, schedule
from legalrag_engine.law.readers.dates import iso_date, stated_date
from legalrag_engine.law.readers.identity import LANGUAGES, has_ended, identify, italian_urn

_ITALIAN = re.compile(r"(\d{4}-\d\d-\d\d);(\w+)")
_STEP = re.compile(r"(sch|para|pt|ch|s|art|rule|reg)((?:\d|[A-Z]).*)?")


class CatalogueRow(Struct):
    id: str | None = None
    coordinate: str | None = None  # the identifier after its jurisdiction: uk/ukpga/2010/15
    title: str | None = None
    title_fr: str | None = None
    short_title: str | None = None
    aliases: list[str] = []
    other_titles: list[str] = []
    jurisdiction: str | None = None
    language: str | None = None
    kind: str | None = None
    rank: str | None = None
    type: str | None = None
    number: str | int | None = None
    year: int | None = None
    date: str | None = None
    published: str | None = None
    in_force_from: str | None = None
    in_force_to: str | None = None
    repeal_date: str | None = None
    repealed_by: str | None = None
    status: str | None = None
    url: str | None = None
    provisions: list[str] | None = None


def to_edition(row: CatalogueRow) -> Edition:
    jurisdiction, _, identifier = (row.coordinate or "").partition("/")
    identifier = clean(row.id or identifier)
    if not identifier:
        raise InputError("it has neither `instrument` nor `id`")
    if italian := _ITALIAN.fullmatch(identifier):
        if not row.type:
            raise InputError(f"{identifier} has no `type`, without which it names no Italian act")
        identifier = italian_urn(row.type, *italian.groups())
    place = clean(row.jurisdiction or jurisdiction).lower()
    implied = identify(Instrument(identifier, place.partition("-")[0]))
    language = clean(row.language or "").lower() or LANGUAGES.get(implied.jurisdiction, "")
    ended = stated_date("in_force_to", row.in_force_to) or stated_date("repeal_date", row.repeal_date)
    year = row.year or (int(row.date) if row.date and re.fullmatch(r"\d{4}", row.date) else None)
    start = stated_date("in_force_from", row.in_force_from) or iso_date(row.published or row.date)
    names = [*row.aliases, *row.other_titles, row.short_title or ""]
    record = Instrument(
        id=identifier,
        jurisdiction=implied.jurisdiction,
        titles={key: clean(title) for key, title in ((language, row.title), ("fr", row.title_fr)) if title},
        aliases=tuple(clean(name) for name in names if name and not name.endswith("…")),
        region=place if "-" in place else None,
        kind=row.kind or row.rank or implied.kind or (row.type and row.type.lower()),
        number=str(row.number) if row.number else None,
        year=year,
        date=iso_date(row.date),
        url=row.url,
        in_force_from=start or (iso_date(f"{year}-01-01") if year else None),
        in_force_to=ended,
        repealed=has_ended(row.status) or bool(ended or row.repealed_by),
        repealed_by=row.repealed_by,
        coverage="listed" if row.provisions else "catalogue",
    )
    return Edition(
        identify(record), "catalogue", language, _listed(identifier, row.provisions or [], language)
    )


def _listed(instrument: str, coordinates: list[str], language: str) -> list[Provision]:
    paths: dict[str, list[tuple[str, ...]]] = {}
    for coordinate in coordinates:
        article, path = _locate(coordinate)
        if not article:
            raise InputError(f"{coordinate!r} among its `provisions` is not such as s1/2/a")
        paths.setdefault(article, []).extend([path] if path else [])
    return [
        Provision(instrument, article, parts=tuple(Part(path, 0, 0) for path in below), language=language)
        for article, below in paths.items()
    ]


def _locate(coordinate: str) -> tuple[str, tuple[str, ...]]:
    """`s12/4A/a` → 12, (4A, a). `sch2/pt1/para5/3` → schedule 2 paragraph 5, (3,). `31 bis/2` also reads."""
    steps = coordinate.split("/")
    named = {}
    while steps and (found := _STEP.fullmatch(steps[0])) and (found[2] or found[1] == "sch"):
        written = re.sub(r"n\d+$", "", found[2] or "1")  # n2 marks a second use of one number
        named[found[1]] = canonical_number(written) or written
        del steps[0]
    if "sch" in named:
        article = schedule(named["sch"], named.get("para") or named.get("rule"))
    elif numbers := [number for kind, number in named.items() if kind not in ("pt", "ch")]:
        article = numbers[0]
    elif named:
        article = f"part {named['pt']}" if "pt" in named else f"chapter {named['ch']}"
    else:
        article = canonical_article(steps.pop(0))
    return article, tuple(filter(None, map(canonical_label, steps)))
