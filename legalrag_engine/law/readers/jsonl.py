"""JSON Lines: a user's own provisions, one version a row, or a catalogue of instruments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition, Instrument, Provision
from legalrag_engine.law.numbering import canonical_article, fold
from legalrag_engine.law.readers.catalogue import CatalogueRow, to_edition
from legalrag_engine.law.readers.dates import stated_date
from legalrag_engine.law.readers.identity import LANGUAGES, identify
from legalrag_engine.law.readers.provisions import coverage_of, to_provisions
from legalrag_engine.law.readers.series import Segment
from legalrag_engine.rows import fields_of, to_row


class ProvisionRow(Struct):
    instrument: str
    article: str | int
    text: str | None
    heading: str | None = None
    title: str | None = None
    aliases: list[str] | str = []
    jurisdiction: str | None = None
    language: str | None = None
    url: str | None = None
    in_force_from: str | None = None
    in_force_to: str | None = None
    repealed_by: str | None = None
    current_to: str | None = None


def read(text: str) -> list[Edition | str]:
    rows: dict[str, list[ProvisionRow]] = defaultdict(list)
    catalogue: list[Edition | str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            fields = fields_of(line)
            if "instrument" in fields or "article" in fields:
                row = _checked(to_row(fields, ProvisionRow))
                same = rows[fold(row.instrument).rstrip(".")]
                if same and same[0].instrument != row.instrument:
                    raise InputError(f"{row.instrument!r} is spelt {same[0].instrument!r} on an earlier line")
                same.append(row)
            else:
                catalogue.append(_catalogued(fields, number))
        except InputError as error:
            # Without this row an older version would pass for today's, so none of the file is taken.
            raise InputError(f"line {number}: {error}") from None
    return [*catalogue, *(_edition(group) for same in rows.values() for group in _by_language(same))]


def _by_language(rows: list[ProvisionRow]) -> Iterable[list[ProvisionRow]]:
    """A language stated on one row holds for the rest. Kept apart, an old version would never end."""
    stated = {row.language for row in rows} - {None}
    groups: dict[str | None, list[ProvisionRow]] = defaultdict(list)
    for row in rows:
        row.language = next(iter(stated)) if len(stated) == 1 else row.language
        groups[row.language].append(row)
    return groups.values()


def _catalogued(fields: dict[str, object], number: int) -> Edition | str:
    try:
        return to_edition(to_row(fields, CatalogueRow))
    except InputError as error:
        return f"line {number}: {error}"


def _checked(row: ProvisionRow) -> ProvisionRow:
    row.instrument, row.article = clean(row.instrument), canonical_article(clean(str(row.article)))
    if not (row.instrument and row.article):
        raise InputError("`instrument` and `article` must not be empty")
    for name in ("in_force_from", "in_force_to", "current_to"):
        setattr(row, name, stated_date(name, getattr(row, name)))
    row.language, row.jurisdiction = (
        clean(code or "").lower() or None for code in (row.language, row.jurisdiction)
    )
    if isinstance(row.aliases, str):
        row.aliases = row.aliases.split(";")
    if row.in_force_from and row.in_force_to and row.in_force_to <= row.in_force_from:
        raise InputError("`in_force_to` must be later than `in_force_from`")
    return row


def _edition(rows: list[ProvisionRow]) -> Edition:
    def first(name: str) -> str | None:
        return next((clean(value) for row in rows if (value := getattr(row, name))), None)

    record = identify(Instrument(rows[0].instrument, first("jurisdiction") or "", url=first("url")))
    language = rows[0].language or LANGUAGES.get(record.jurisdiction, "")
    title = first("title")
    record = replace(
        record,
        titles={language: title} if title else {},
        aliases=tuple(dict.fromkeys(name for row in rows for alias in row.aliases if (name := clean(alias)))),
        current_to=min((row.current_to for row in rows if row.current_to), default=None),
    )
    by_article: dict[str | int, list[ProvisionRow]] = defaultdict(list)
    for row in rows:
        by_article[row.article].append(row)
    provisions = [version for group in by_article.values() for version in _timeline(group)]
    # A few articles of a published law are an excerpt. A user's own instrument is taken to be whole.
    coverage = coverage_of(provisions) if identify(Instrument(record.id)).jurisdiction else "text"
    record = replace(record, coverage=coverage if any(row.text for row in rows) else "listed")
    return Edition(record, "jsonl", language, provisions)


def _timeline(rows: list[ProvisionRow]) -> Iterator[Provision]:
    """Rows of one article and one first date are its paragraphs, as a store of chunks exports them."""
    by_start: dict[str | None, list[ProvisionRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.in_force_from or ""):
        by_start[row.in_force_from].append(row)
    for start, following in pairwise([*by_start, None]):
        group = by_start[start]
        row = group[-1]
        texts = dict.fromkeys(member.text or "" for member in group)
        paragraphs = [line for text in texts for raw in text.splitlines() if (line := clean(raw))]
        item = Segment("article", (str(row.article),), clean(group[0].heading or ""), paragraphs=paragraphs)
        (version,) = to_provisions(row.instrument, [item])
        end = min(filter(None, (row.in_force_to, following)), default=None)
        version.in_force_from, version.in_force_to = start, end
        version.date_kind, version.exact_from = "in_force" if start or end else "undated", bool(start)
        version.repealed_by = row.repealed_by
        if row.repealed_by and not end:
            version.state, version.exact_from = "repealed", False
        yield version
        if row.in_force_to and not following:
            gone = Provision(row.instrument, version.article, state="repealed", repealed_by=row.repealed_by)
            yield replace(gone, in_force_from=version.in_force_to, date_kind="in_force", exact_from=True)
