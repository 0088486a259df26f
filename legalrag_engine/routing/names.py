"""The names and numbers of instruments: from the corpus, and from the jurisdictions' lists."""

import re
from collections.abc import Iterator
from functools import cache

from legalrag_engine._native import Gazetteer, GazetteerBuilder
from legalrag_engine.law import Instrument
from legalrag_engine.law.numbering import canonical_number, fold
from legalrag_engine.routing.forms import Names, Rewrite, forms, phrases
from legalrag_engine.routing.labels import label
from legalrag_engine.routing.targets import ALIAS, LOOSE, OWN, SECONDARY, Target, unpacked


def add_instrument(builder: GazetteerBuilder, instrument: Instrument) -> Target:
    jurisdiction = forms().jurisdictions.get(instrument.jurisdiction)
    titles = [" ".join(title.split()).rstrip(".") for title in instrument.titles.values()]
    code = instrument.jurisdiction
    identifiers = list(_leading_number(instrument.id, code, whole=True))
    numbers = [number for title in titles for number in _leading_number(title, code)]
    year, day = instrument.year or 0, (instrument.date or "")[5:]
    for _, (stated_year, month, stated_day) in (*identifiers, *numbers):
        year = stated_year or year
        day = f"{month:02}-{stated_day:02}" if stated_day else day
    target = Target(OWN, code, instrument.id, instrument.region or "", str(year or ""), day)
    packed, loose = target.packed(), target._replace(rank=LOOSE).packed()

    for form in jurisdiction.numbers if jurisdiction else ():
        written = form.format(kind=instrument.kind, year=instrument.year, number=instrument.number)
        numbers += _leading_number(written, code, whole=True)
    for key, _ in identifiers:
        builder.add_key(key, packed)
    for key, _ in numbers:
        builder.add_key(key, loose if instrument.region else packed)  # regions number laws as the state does

    if jurisdiction and titles and (annex := re.search(jurisdiction.annex_title, titles[0])):
        builder.add_key(f"annex {canonical_number(annex[2])} of {annex[1]}", packed)

    # A user's own instrument may be from anywhere.
    rules = [jurisdiction] if jurisdiction else list(forms().jurisdictions.values())
    for name in (instrument.id, *titles, *instrument.aliases, label(instrument)):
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


def _leading_number(
    text: str, jurisdiction: str, whole: bool = False
) -> Iterator[tuple[str, tuple[int, int, int]]]:
    for source in forms().lexer.scan(text[:160], _nothing(), False).sources[:1]:
        if (
            source.start == 0
            and source.key
            and not source.unknown_name_end
            and (not whole or source.end == len(text))
        ):
            keys = source.key.split("|")
            yield next((key for key in keys if key.startswith(f"{jurisdiction} ")), keys[0]), source.date


def _rewritten(titles: list[str], rules: list[Rewrite]) -> Iterator[str]:
    for pattern, template in rules:
        for title in titles:
            if found := re.search(pattern, title):
                yield found.expand(template)


def add_listed_names(builder: GazetteerBuilder, own_names: Gazetteer) -> dict[str, int]:
    """Returns the place of each instrument that has such a name in its jurisdiction's list."""
    prominent: dict[str, int] = {}
    for code, jurisdiction in forms().jurisdictions.items():
        for place, names in enumerate(jurisdiction.names):
            for cite in names.cite.split(";"):
                target = _cited(cite.strip(), code, own_names)
                add_aliases(builder, names, target)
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


def add_aliases(builder: GazetteerBuilder, names: Names, target: Target) -> None:
    target = target._replace(series=names.series)
    for listed, rank, weak in (
        (names.names, ALIAS, False),
        (names.weak, ALIAS, True),
        (names.secondary, SECONDARY, False),
    ):
        for name in phrases(listed):
            builder.add_name(name, target._replace(rank=rank).packed(), weak)
