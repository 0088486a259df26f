"""The gazetteer of a corpus: its names, its official numbers and its collision index."""

import contextlib
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from legalrag_engine._native import Gazetteer, GazetteerBuilder
from legalrag_engine.law import Corpus, Instrument
from legalrag_engine.law.numbering import fold
from legalrag_engine.routing.forms import Names, Rewrite, forms, phrases
from legalrag_engine.routing.labels import instrument_label

FORMAT = 1  # raise it with any change to this file, or to how csrc/routing hashes and stores names
HOLDERS_KEPT = 6  # for each article number and jurisdiction

# How firmly a name or number stands for an instrument.
ALIAS = "alias"  # listed in a jurisdiction's file
OWN = "own"  # its title, number or identifier, or a short name made from them
SECONDARY = "secondary"  # only where the language, the setting or another name agrees
LOOSE = "loose"  # only with a date or a place, or with the user's confirmation


class Target(NamedTuple):
    """What a name stands for."""

    rank: str
    jurisdiction: str
    instrument: str  # empty if the corpus lacks it
    region: str = ""
    year: str = ""
    day: str = ""  # "11-26", where the title or the identifier gives it
    series: str = ""  # "preleggi": the name stands for a second series of articles

    def packed(self) -> str:
        return "\x1f".join(self)


@lru_cache(maxsize=1 << 14)
def unpacked(values: tuple[str, ...]) -> tuple[Target, ...]:
    return tuple(Target(*value.split("\x1f")) for value in values)


def prepare(corpus: Corpus) -> None:
    """Store the gazetteer beside the corpus, so that a Router opens at once."""
    load(corpus)


def load(corpus: Corpus) -> Gazetteer:
    path = corpus.derived_path(f"routing-{FORMAT}-{forms().checksum}.bin")
    with contextlib.suppress(OSError, ValueError):  # missing or damaged: it holds nothing of its own
        return Gazetteer(path.read_bytes())
    data = _build(corpus)
    with contextlib.suppress(OSError):  # a read-only corpus still routes
        _store(path, data)
    return Gazetteer(data)


def _store(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        os.replace(draft, path)  # noqa: PTH105


@cache
def without_corpus() -> Gazetteer:
    """Only the names that the jurisdictions' files list."""
    builder = GazetteerBuilder()
    for code, jurisdiction in forms().jurisdictions.items():
        for names in jurisdiction.names:
            _add_aliases(builder, names, Target(ALIAS, code, ""))
            builder.add_name(names.cite.partition(";")[0], Target(ALIAS, code, "").packed(), False)
    return Gazetteer(builder.bytes())


def _build(corpus: Corpus) -> bytes:
    builder = GazetteerBuilder()
    instruments = list(corpus.instruments())
    targets = {instrument.id: _add_instrument(builder, instrument) for instrument in instruments}
    prominent = _add_listed_names(builder, Gazetteer(builder.bytes()))

    articles: defaultdict[str, list[str]] = defaultdict(list)
    for identifier, article in corpus.keys():  # noqa: SIM118
        articles[identifier].append(article)
    instruments.sort(
        key=lambda i: (i.repealed, prominent.get(i.id, len(prominent)), bool(i.region), -len(articles[i.id]))
    )
    holders: defaultdict[tuple[str, str], int] = defaultdict(int)
    for instrument in instruments:
        packed = targets[instrument.id].packed()
        builder.add_hint(instrument_label(instrument), packed)
        for article in articles[instrument.id]:
            holders[article, instrument.jurisdiction] += 1
            if holders[article, instrument.jurisdiction] <= HOLDERS_KEPT:
                builder.add_key(f"article {article}", packed)
    for instrument in instruments[:2]:
        builder.add_key("instruments", targets[instrument.id].packed())
    for code in dict.fromkeys(instrument.jurisdiction for instrument in instruments):
        builder.add_key("jurisdictions", code)
    return builder.bytes()


def _add_instrument(builder: GazetteerBuilder, instrument: Instrument) -> Target:
    jurisdiction = forms().jurisdictions.get(instrument.jurisdiction)
    titles = [" ".join(title.split()).rstrip(".") for title in instrument.titles.values()]
    numbers = [
        number
        for text in (instrument.id, *titles)
        for number in _leading_number(text, instrument.jurisdiction)
    ]
    year, day = instrument.year or 0, (instrument.date or "")[5:]
    for _, (stated_year, month, stated_day) in numbers:
        year = stated_year or year
        day = f"{month:02}-{stated_day:02}" if stated_day else day
    target = Target(
        OWN, instrument.jurisdiction, instrument.id, instrument.region or "", str(year or ""), day
    )
    packed = target.packed()

    loose = target._replace(rank=LOOSE).packed()
    own_keys = [key for key, _ in _leading_number(instrument.id, instrument.jurisdiction)]
    keys = [key for key, _ in numbers]
    for form in jurisdiction.numbers if jurisdiction else ():
        written = form.format(kind=instrument.kind, year=instrument.year, number=instrument.number)
        keys += [key for key, _ in _leading_number(written, instrument.jurisdiction)]
    for key in keys:
        # Regions number and name their laws as the state does.
        builder.add_key(key, loose if instrument.region and key not in own_keys else packed)

    # A user's own instrument may be from anywhere.
    rules = [jurisdiction] if jurisdiction else list(forms().jurisdictions.values())
    for name in (instrument.id, *titles, *instrument.aliases, instrument_label(instrument)):
        if not name.isdigit():
            builder.add_name(name, packed, name.isalpha() and (len(name) <= 3 or not name.isupper()))
    places = [fold(place) for place in forms().place_names(instrument.region)] if instrument.region else []
    for name in (name for rule in rules for name in _rewritten(titles, rule.short_names)):
        firm = not instrument.region or "/" in name or any(place in fold(name) for place in places)
        builder.add_name(name, packed if firm else loose, name.isalpha())
    for name in (name for rule in rules for name in _rewritten(titles, rule.loose_names)):
        builder.add_name(name, loose, False)
    return target


@cache
def _nothing() -> Gazetteer:
    return Gazetteer(GazetteerBuilder().bytes())


def _leading_number(text: str, jurisdiction: str) -> Iterator[tuple[str, tuple[int, int, int]]]:
    for source in forms().lexer.scan(text[:160], _nothing(), False).sources[:1]:
        if source.start == 0 and source.key and not source.unknown_name_end:
            keys = source.key.split("|")
            yield next((key for key in keys if key.startswith(f"{jurisdiction} ")), keys[0]), source.date


def _rewritten(titles: list[str], rules: list[Rewrite]) -> Iterator[str]:
    for pattern, template in rules:
        for title in titles:
            if found := re.search(pattern, title):
                yield found.expand(template)


def _add_listed_names(builder: GazetteerBuilder, own_names: Gazetteer) -> dict[str, int]:
    """Returns the place of each instrument that has such a name in its jurisdiction's list."""
    prominent: dict[str, int] = {}
    for code, jurisdiction in forms().jurisdictions.items():
        for place, names in enumerate(jurisdiction.names):
            for cite in names.cite.split(";"):
                target = _cited(cite.strip(), code, own_names)
                _add_aliases(builder, names, target)
                if target.instrument:
                    prominent.setdefault(target.instrument, place)
                    for name in phrases(names.names)[:1]:
                        builder.add_hint(name, target._replace(rank=OWN).packed())
    return prominent


def _cited(cite: str, code: str, own_names: Gazetteer) -> Target:
    for source in forms().lexer.scan(cite, own_names, False).sources[:1]:
        numbered = [value for key, _ in _leading_number(cite, code) for value in own_names.find(key)]
        for target in unpacked((*numbered, *own_names.values(source.entry))):
            if target.rank == OWN and target.jurisdiction in (code, "") and not target.region:
                return target._replace(rank=ALIAS, jurisdiction=code)
        return Target(ALIAS, code, "", year=str(source.date[0] or ""))
    return Target(ALIAS, code, "")


def _add_aliases(builder: GazetteerBuilder, names: Names, target: Target) -> None:
    target = target._replace(series=names.series)
    for listed, rank, weak in (
        (names.names, ALIAS, False),
        (names.weak, ALIAS, True),
        (names.secondary, SECONDARY, False),
    ):
        for name in phrases(listed):
            builder.add_name(name, target._replace(rank=rank).packed(), weak)
