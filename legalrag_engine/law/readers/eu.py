"""What the two EUR-Lex formats share: the CELEX number, the record, and the keys of provisions."""

import re

from legalrag_engine.errors import InputError
from legalrag_engine.law.model import DateKind, Edition, Instrument, Provision
from legalrag_engine.law.numbering import PREAMBLE, SOLE, annex, canonical_number, fold
from legalrag_engine.law.readers.dates import first_written_date
from legalrag_engine.law.readers.identity import identify

_SECTORS = {
    "R": r"regulation|reglement|reglamento|regolamento|regulamento|verordnung|verordening",
    "L": r"directive|directiva|direttiva|diretiva|richtlinie|richtlijn",
    "D": r"decision|decisao|beschluss|entscheidung|besluit",
}
_NUMBER = re.compile(r"(n[or°º.]{1,2} ?)?(\d{1,4})/(\d{1,4})")


def celex_from_title(title: str) -> str:
    """After `No` the number comes first (`No 1/2003`), and otherwise the year (`2016/679`)."""
    folded = fold(title)
    number = _NUMBER.search(folded[:160])
    kinds = [
        letter for letter, words in _SECTORS.items() if number and re.search(words, folded[: number.start()])
    ]
    if not (number and kinds):
        raise InputError("an EU text whose title gives no regulation, directive or decision number")
    year, serial = (number[3], number[2]) if number[1] else (number[2], number[3])
    return f"3{year if len(year) == 4 else '19' + year}{kinds[0]}{int(serial):04d}"


def article_key(label: str) -> str:
    """The number in `Article 4a`, `Article premier` or `4. cikk`."""
    words = label.split()
    return canonical_number(" ".join(words[1:])) or canonical_number(words[0] if words else "") or SOLE


def annex_key(label: str) -> str:
    written = label.partition(" ")[2]
    return annex(canonical_number(written) or (written.upper() if len(written) == 1 else None))


def to_edition(
    celex: str,
    title: str,
    language: str,
    provisions: list[Provision],
    source_format: str,
    *,
    day: str | None,
    consolidated: bool,
    current_to: str | None = None,
    until: str | None = None,
) -> Edition:
    if not provisions:
        raise InputError("an EU text with no articles")
    adopted = first_written_date(title)
    day = day or adopted
    keys = {provision.article.partition(" ")[0] for provision in provisions}
    record = Instrument(
        id=celex,
        jurisdiction="eu",
        titles={language: title},
        date=adopted,
        in_force_from=adopted,
        current_to=max(day or "", current_to or "") or None,
        coverage="text",
        # A consolidation has no recitals. The Official Journal's Formex keeps annexes in other files.
        omits=tuple(
            kind
            for kind in (
                (PREAMBLE, "recital") if consolidated else ("annex",) if source_format == "formex" else ()
            )
            if kind not in keys
        ),
    )
    date_kind: DateKind = "undated" if not day else "snapshot" if consolidated else "publication"
    return Edition(
        identify(record), source_format, language, provisions, day, date_kind, until, not consolidated
    )
