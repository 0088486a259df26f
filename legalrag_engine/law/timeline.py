"""Merge the editions of one instrument into its record and its dated versions."""

import re
from collections import defaultdict
from datetime import date, timedelta
from itertools import groupby, pairwise

from msgspec.structs import replace

from legalrag_engine.law.model import Coverage, Edition, Instrument, Provision

_COVERAGE: tuple[Coverage, ...] = ("catalogue", "fragment", "listed", "text")
_LAYOUT = re.compile(r"(?<!\d)\W+|\W+(?!\d)|\s")
# An act is signed, published and first consolidated within weeks, all with the same wording.
_SAME_EDITION_DAYS = 60
_FACTS = ("jurisdiction", "region", "kind", "number", "year", "date", "url", "in_force_from", "notice")


def merge(editions: list[Edition]) -> tuple[Instrument, list[Provision]]:
    """`editions` come in the order indexed, which decides between two copies of the same date."""
    editions = sorted(editions, key=_authority)
    worded = [edition for edition in editions if edition.instrument.coverage in ("text", "fragment")]
    instrument = _merge_records(editions, worded)
    versions = [
        version
        for language in instrument.languages
        for version in _merge_language([edition for edition in worded if edition.language == language])
    ]
    if len(instrument.languages) > 1:
        _end_outdated_languages(versions)
    held = {version.article for version in versions}
    for edition in reversed(editions):
        if edition.instrument.coverage == "listed":
            versions += [listed for listed in edition.provisions if listed.article not in held]
            held.update(listed.article for listed in edition.provisions)
    if instrument.repealed:
        versions = _end_with_instrument(versions, instrument)
    return instrument, versions


def _authority(edition: Edition) -> tuple[bool, str, bool, str, int, int]:
    """Later in this order is better informed. An undated copy is the user's own, and wins."""
    record = edition.instrument
    return (
        record.coverage in ("text", "fragment"),
        edition.date or "9999",
        edition.date_kind != "publication",  # a consolidation includes the corrigenda
        record.current_to or "",
        _COVERAGE.index(record.coverage),
        -1 if edition.sequence is None else edition.sequence,
    )


def _merge_records(editions: list[Edition], worded: list[Edition]) -> Instrument:
    records = [edition.instrument for edition in reversed(editions)]
    facts = {name: value for r in reversed(records) for name in _FACTS if (value := getattr(r, name))}
    titles: dict[str, str] = {}
    for record in records:
        titles |= {language: title for language, title in record.titles.items() if language not in titles}
    names = dict.fromkeys(name for record in records for name in (*record.titles.values(), *record.aliases))
    repeals = [record for record in records if record.repealed]
    best = max(records, key=lambda record: (_COVERAGE.index(record.coverage), not record.omits))
    lists = [record for record in records if record.coverage in ("text", "listed")]
    coverage = "text" if worded and best.coverage == "listed" else best.coverage
    return Instrument(
        id=best.id,
        titles=titles,
        aliases=tuple(name for name in names if name not in titles.values()),
        in_force_to=next((record.in_force_to for record in repeals if record.in_force_to), None),
        repealed=bool(repeals),
        repealed_by=next((record.repealed_by for record in repeals if record.repealed_by), None),
        current_to=max((edition.instrument.current_to or "" for edition in worded), default="") or None,
        coverage=coverage,
        omits=tuple(kind for kind in best.omits if all(kind in record.omits for record in lists)),
        languages=tuple(dict.fromkeys(edition.language for edition in reversed(worded))),
        **facts,
    )


def _merge_language(editions: list[Edition]) -> list[Provision]:
    """Lay each edition over the older ones. It says nothing about the days before its own dates."""
    timelines: dict[str, list[Provision]] = {}
    last_whole: dict[str, Edition] = {}  # by format: readers differ in what they call a provision
    for edition in editions:
        previous = last_whole.get(edition.format)
        whole = edition.instrument.coverage == "text"
        follows = previous is not None and _follows(previous, edition)
        stated: dict[str, list[Provision]] = defaultdict(list)
        for provision in edition.provisions:
            stated[provision.article].append(_dated(provision, edition))
        if previous and whole and edition.date and edition.date != previous.date:
            for article in {provision.article for provision in previous.provisions} - stated.keys():
                if edition.instrument.would_list(article):
                    gone = Provision(edition.instrument.id, article, state="repealed")
                    stated[article].append(_dated(gone, edition))
        for article, versions in stated.items():
            older = timelines.get(article)
            if older is None and previous and previous.date and previous.instrument.would_list(article):
                unborn = Provision(edition.instrument.id, article, state="not_yet_in_force")
                older = [replace(_dated(unborn, previous), in_force_from=None)]
            if older and edition.date is None and versions[0].in_force_from:
                timelines[article] = _interleave(older, versions)
            else:
                timelines[article] = _overlay(older or [], versions, follows)
        if whole:
            last_whole[edition.format] = edition
    # The newest edition gives the order of the articles.
    order = dict.fromkeys(provision.article for edition in editions[::-1] for provision in edition.provisions)
    return [version for article in order for version in timelines[article]]


def _follows(previous: Edition, edition: Edition) -> bool:
    if previous.sequence is not None and edition.sequence == previous.sequence + 1:
        return True
    return previous.until is not None and previous.until == edition.date


def _dated(provision: Provision, edition: Edition) -> Provision:
    version = replace(provision, language=edition.language, current_to=edition.instrument.current_to)
    if version.date_kind == "undated":
        version.date_kind = edition.date_kind
        if version.state != "not_yet_in_force":
            version.in_force_from = edition.date
    version.in_force_to = version.in_force_to or edition.until
    return version


def _overlay(older: list[Provision], newer: list[Provision], follows: bool) -> list[Provision]:
    for version in newer if older else ():
        version.division = version.division or older[-1].division  # some formats leave the divisions out
    start = newer[0].in_force_from
    kept = [version for version in older if start and (version.in_force_from or "") < start]
    if not kept or not start:
        return newer
    last, first = kept[-1], newer[0]
    same = last.state == first.state and (last.state == "repealed" or _same_wording(last, first, follows))
    if same and last.date_kind != "in_force" == first.date_kind:
        last.in_force_to = start  # the newer copy's date is the better one, so it stays in view
        return kept + newer
    if same:
        since = {name: getattr(last, name) for name in ("in_force_from", "date_kind", "exact_from")}
        first = replace(first, repealed_by=first.repealed_by or last.repealed_by, **since)
        return [*kept[:-1], first, *newer[1:]]
    # The wording changed at some point after the older copy. Unless the editions are consecutive,
    # the days in between belong to neither.
    known_to = last.in_force_to or (start if follows else days_after(last.current_to or start))
    last.in_force_to = min(known_to, start)
    first.exact_from = first.exact_from or follows
    if first.state == "repealed":
        last.repealed_by = first.repealed_by
    return kept + newer


def _interleave(older: list[Provision], newer: list[Provision]) -> list[Provision]:
    """Versions that carry only their own dates may come in any order, and from several files."""
    by_start: dict[str, Provision] = {}
    for version in sorted(older + newer, key=lambda version: version.text is not None):
        by_start[version.in_force_from or ""] = version
    timeline = [by_start[start] for start in sorted(by_start)]
    for version, following in pairwise(timeline):
        version.in_force_to = min(filter(None, (version.in_force_to, following.in_force_from)))
    return timeline


def _same_wording(one: Provision, other: Provision, exactly: bool) -> bool:
    """Copies from different sources lay out and punctuate the same words differently."""
    if one.text == other.text or exactly:
        return one.text == other.text
    return _LAYOUT.sub("", one.text or "").casefold() == _LAYOUT.sub("", other.text or "").casefold()


def _end_outdated_languages(versions: list[Provision]) -> None:
    """An old copy in one language stops where a newer copy in another may word the article differently."""
    latest: dict[str, dict[str, Provision]] = defaultdict(dict)
    for version in versions:
        latest[version.article][version.language] = version
    for languages in latest.values():
        changed = max(version.in_force_from or "" for version in languages.values())
        for version in languages.values():
            if version.current_to and changed > days_after(version.current_to, _SAME_EDITION_DAYS):
                version.in_force_to = version.in_force_to or days_after(version.current_to)


def _end_with_instrument(versions: list[Provision], instrument: Instrument) -> list[Provision]:
    """No version outlives its instrument, so that a filter on dates alone never admits repealed law."""
    end = instrument.in_force_to or days_after(instrument.current_to or "0001-01-01")
    result = []
    for _, group in groupby(versions, key=lambda version: (version.language, version.article)):
        timeline = list(group)
        # Wording first seen after the repeal is kept, with an empty period, if there is no other.
        for version in [v for v in timeline if (v.in_force_from or "") < end] or timeline[:1]:
            if version.in_force_to is None or version.in_force_to >= end:
                version.in_force_to = end
                version.in_force_from = version.in_force_from and min(version.in_force_from, end)
                version.repealed_by = version.repealed_by or instrument.repealed_by
            result.append(version)
    return result


def days_after(day: str, days: int = 1) -> str:
    return (min(date.fromisoformat(day), date.max - timedelta(days)) + timedelta(days)).isoformat()
