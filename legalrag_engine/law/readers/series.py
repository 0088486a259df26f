"""Give distinct keys to articles of the same number: an enacting decree's, the code's own, an annex's."""

import re
from collections import Counter
from dataclasses import dataclass, field

from legalrag_engine.law.numbering import CLOSING, ENACTING, PREAMBLE, fold, sort_key

_ENACTS = re.compile(r"\b(?:aprueba|aprobando|aprobacion|aprobar|publica|refundido|ratificacion|approva)")
_ENACTS_SEVERAL = re.compile(r"\b(?:aprueban|publican)\b")


@dataclass(slots=True)
class Segment:
    """A stretch of text under one heading."""

    kind: str  # a Heading's, or "loose" for a preamble, signatures, an annex or unnumbered text
    keys: tuple[str, ...]
    title: str = ""
    division: tuple[str, ...] = ()
    annex: str | None = None
    paragraphs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def assign_keys(segments: list[Segment], title: str) -> None:
    """Rewrite `keys` so that the instrument's own articles keep their plain numbers, and no key repeats."""
    series = _split(segments)
    main = _main_series(series, title)
    own = {key for segment in series[main] for key in segment.keys}
    for index, members in enumerate(series):
        clash = any(s.kind in ("article", "bare") and not own.isdisjoint(s.keys) for s in members)
        for segment in members if index != main else ():
            if index > main or segment.annex:
                scope = segment.annex or f"text {index + 1}"
                if segment.kind != "closing" or segment.annex or not own.isdisjoint(segment.keys):
                    segment.keys = tuple(_within(scope, segment.kind, key) for key in segment.keys)
            elif not own.isdisjoint(segment.keys) or (clash and segment.kind != "closing"):
                segment.keys = tuple(f"{ENACTING} {key}" for key in segment.keys)
    _separate_repeats(segments)


def _within(scope: str, kind: str, key: str) -> str:
    return f"{scope} article {key}" if kind in ("article", "bare") else f"{scope} {key}"


def _split(segments: list[Segment]) -> list[list[Segment]]:
    """A new series starts where the numbering does: after the signatures, in an annex, or at a second 1."""
    series: list[list[Segment]] = [[]]
    seen: set[str] = set()
    last: str | None = None
    broken = False
    for segment in segments:
        if segment.kind == "loose":
            broken = broken or segment.keys[0] == CLOSING or segment.annex is not None
            continue
        key = segment.keys[0]
        continues = segment.kind == "article" and last is not None and sort_key(key) > sort_key(last)
        continues = continues or (segment.kind == "closing" and key not in seen)
        single = len(segment.keys) == 1  # a range may only announce the articles that follow it
        restarts = single and key in seen and key.rpartition(" ")[2] == "1" and segment.kind != "closing"
        if series[-1] and (restarts or (broken and not continues)):
            series.append([])
            seen, last = set(), None
        series[-1].append(segment)
        seen.update(segment.keys if single else ())
        broken = False
        if segment.kind == "article" and key[0].isdigit():
            last = key
    return series


def _main_series(series: list[list[Segment]], title: str) -> int:
    sizes = [sum(s.kind == "article" and s.keys[0][0].isdigit() for s in members) for members in series]
    later = [index for index, size in enumerate(sizes) if index and size]
    if not later:
        return 0
    opening = fold(" ".join(paragraph[:200] for s in series[0][:2] for paragraph in s.paragraphs[:1]))
    enacts = not sizes[0] or _ENACTS.search(fold(title)) or re.search(r"\bse aprueban?\b", opening)
    share = sizes[later[0]] / sum(sizes[1:])
    if share <= (0.8 if _ENACTS_SEVERAL.search(fold(title)) else 0.5):
        return 0  # several texts, and none is the instrument itself
    return later[0] if enacts and sizes[later[0]] > sizes[0] else 0


def _separate_repeats(segments: list[Segment]) -> None:
    singles = {segment.keys[0] for segment in segments if len(segment.keys) == 1 and segment.paragraphs}
    count: Counter[str] = Counter()
    for segment in segments:
        keys = segment.keys
        if len(keys) > 1:  # an article with a heading of its own is not part of a range
            keys = tuple(key for key in keys if key not in singles) or (f"{keys[0]} to {keys[-1]}",)
        count.update(keys)
        segment.keys = tuple(key if count[key] == 1 else f"{key} ({count[key]})" for key in keys)


def preamble() -> Segment:
    return Segment("loose", (PREAMBLE,))
