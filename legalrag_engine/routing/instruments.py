"""Decides which instrument a name or an official number stands for."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from legalrag_engine._native import Gazetteer, Source
from legalrag_engine.law import Corpus, Instrument, instrument_state
from legalrag_engine.law.numbering import fold
from legalrag_engine.results.route import Status
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.targets import ALIAS, LOOSE, OWN, SECONDARY, Target, unpacked

MOST_CANDIDATES = 5
_TITLE_WORD = re.compile(r"[^\W\d]{4,}")
_TAIL = 160  # characters after a number in which its title may follow


class Identity(NamedTuple):
    """`targets` holds the one instrument that was bound, or the candidates to offer."""

    status: Status
    targets: Sequence[Target] = ()


class Resolver:
    def __init__(self, corpus: Corpus, gazetteer: Gazetteer, jurisdiction: str | None) -> None:
        self._corpus = corpus
        self._gazetteer = gazetteer
        self._setting = jurisdiction
        self._lexer = forms().lexer
        self._spoken = {
            code: sum(forms().bits[language] for language in place.languages)
            for code, place in forms().jurisdictions.items()
        }
        self._partly_listed = gazetteer.find("partly listed")  # there, any number may collide unseen
        self._alone = len(gazetteer.find("instruments")) == 1

    def record(self, identifier: str) -> Instrument:
        instrument = self._corpus.instrument(identifier)
        assert instrument is not None, "the gazetteer was built from this corpus"
        return instrument

    def identify(self, source: Source, text: str, languages: int, day: str) -> Identity:
        named = unpacked(self._gazetteer.values(source.entry)) if source.entry else ()
        if len(named) == 1 and not (source.key or source.place or source.date[0]):
            only = named[0]
            if only.instrument and not only.region and only.rank in (OWN, ALIAS):
                return Identity("bound", named)
        if not source.key:
            found = self._choose(named, source, text, languages, day)
            return found or self._not_found(named, source, text)
        numbered = self._numbered(source.key, languages)
        if named and named[0].rank == LOOSE:  # a title without its year says too little to disagree
            return (
                self._check_name(Identity("bound", self._narrow(numbered, True, day)), source, text)
                if numbered
                else Identity("instrument_not_found")
            )
        if named:  # both were given, and they must agree
            identifiers = {target.instrument for target in named}
            if agreed := [target for target in numbered if target.instrument in identifiers]:
                return Identity("bound", agreed[:1])
            return Identity("ambiguous" if numbered else "instrument_not_found", _held([*named, *numbered]))
        found = self._choose(numbered, source, text, languages, day)
        if found and found.status == "bound" and source.unknown_name_end:
            return self._check_name(found, source, text)
        return found or Identity("instrument_not_found", _held(numbered)[:MOST_CANDIDATES])

    def is_stray(self, source: Source, text: str, languages: int) -> bool:
        """Three capitals from another language's law, with no article: "the CDC" is no commercial code."""
        if source.end - source.start > 3 or not languages or not text[source.start : source.end].isupper():
            return False
        spoken = [
            self._spoken.get(target.jurisdiction, 0)
            for target in unpacked(self._gazetteer.values(source.entry))
        ]
        return bool(spoken) and all(each and not each & languages for each in spoken)

    def annex(self, target: Target, article: str) -> Sequence[Target]:
        """An annex that is published as an instrument of its own."""
        return unpacked(self._gazetteer.find(f"{article} of {self.record(target.instrument).title()}"))

    def holders(self, article: str, languages: int) -> Identity:
        """The collision index. A bare number binds only if it could not be anything else."""
        everywhere = unpacked(self._gazetteer.find(f"article {article}"))
        local = self._local(everywhere, languages)
        possible = local or (() if languages or self._setting else everywhere)
        distinctive = len(article) >= 4 and (article.isdigit() or "-" in article)
        unique = len(possible) == 1 and distinctive and possible[0].jurisdiction not in self._partly_listed
        if unique or (everywhere and self._alone):
            return Identity("bound", possible or everywhere)
        return Identity("ambiguous", (local or everywhere)[:MOST_CANDIDATES])

    def _numbered(self, keys: str, languages: int) -> Sequence[Target]:
        if "|" not in keys and "+" not in keys:
            return unpacked(self._gazetteer.find(keys))
        readings = [Target(OWN, key.partition(" ")[0], key) for key in keys.split("|")]
        found: list[Target] = []
        for reading in self._local(readings, languages) or readings:
            place, kinds, number = reading.instrument.split(" ", 2)
            for kind in kinds.split("+"):
                found += unpacked(self._gazetteer.find(f"{place} {kind} {number}"))
        return found

    def _choose(
        self, targets: Sequence[Target], source: Source, text: str, languages: int, day: str
    ) -> Identity | None:
        year, month, day_of_month = source.date
        if year and not source.key:
            targets = [t for t in targets if t.year == str(year)]
        if day_of_month:
            targets = [t for t in targets if t.day in ("", f"{month:02}-{day_of_month:02}")]
        if source.place:
            targets = [t for t in targets if source.place == (t.region or t.jurisdiction)]
        elif len(targets) > 1 or (targets and targets[0].rank == SECONDARY):
            primary = [target for target in targets if target.rank != SECONDARY]
            # A full name keeps its meaning in any language. An abbreviation is read as the local one.
            short = "." in text[source.start : source.end] or source.end - source.start <= 4
            targets = (
                self._local(primary, languages) or (short and self._local(targets, languages)) or primary
            )
        if listed := [target for target in targets if target.rank in (ALIAS, SECONDARY)]:
            targets = self._successors(listed, day) or [t for t in targets if t.rank == OWN]
        if not targets:
            return None
        settled = bool(source.place or (day_of_month if source.key else year))
        if source.key and any(target.rank == LOOSE for target in targets):
            scores = [self._title_words(target, text[source.end : source.end + _TAIL]) for target in targets]
            if max(scores) >= 2:
                targets = [t for t, score in zip(targets, scores, strict=True) if score == max(scores)]
                settled = True
        if len(targets) > 1 and not day_of_month:  # with the same day too, the state's is no likelier
            targets = self._narrow(targets, bool(source.key), day)
        targets = _held(targets)
        sure = len(targets) == 1 and (settled or targets[0].rank != LOOSE)
        return Identity("bound" if sure else "ambiguous", targets[:MOST_CANDIDATES])

    def _local(self, targets: Sequence[Target], languages: int) -> list[Target]:
        """Those of the jurisdiction that the setting, or else the question's language, points to."""
        if self._setting and (chosen := [t for t in targets if t.jurisdiction == self._setting]):
            return chosen
        return [t for t in targets if self._spoken.get(t.jurisdiction, 0) & languages] if languages else []

    def _successors(self, listed: Sequence[Target], day: str) -> list[Target]:
        """A listed name may have passed from one instrument to the next: one for each jurisdiction."""
        chosen: dict[str, Target] = {}
        for target in listed:
            if target.jurisdiction not in chosen and self._in_force(target, day):
                chosen[target.jurisdiction] = target
        for target in listed:
            chosen.setdefault(target.jurisdiction, target)
        return _held(chosen.values())

    def _in_force(self, target: Target, day: str) -> bool:
        if not target.instrument:
            return target.year <= day[:4]
        return instrument_state(self.record(target.instrument), day) == "in_force"

    def _narrow(self, targets: Sequence[Target], by_number: bool, day: str) -> list[Target]:
        targets = _held([target for target in targets if target.rank != LOOSE] or targets)
        if len(targets) == 1:
            return targets
        if by_number:  # a catalogue may list one Act twice, once by its number alone
            return [target for target in targets if self.record(target.instrument).titles] or targets
        targets.sort(key=lambda target: target.year, reverse=True)
        if len(targets) > MOST_CANDIDATES or targets[0].rank == LOOSE:
            return targets
        return [target for target in targets if self._in_force(target, day)] or targets

    def _title_words(self, target: Target, following: str) -> int:
        """How many words of the title, after its number and date, the question goes on to repeat."""
        written = _words(following)
        if not written:
            return 0
        return len(written & _words(self.record(target.instrument).title().split(",", 2)[-1]))

    def _check_name(self, found: Identity, source: Source, text: str) -> Identity:
        """A real number must not lend itself to an invented title."""
        instrument = self.record(found.targets[0].instrument)
        if not instrument.titles:
            return Identity("out_of_coverage", found.targets)
        name = text[source.start : source.unknown_name_end or source.end]
        written = _words(name if source.unknown_name_end else name.rpartition("(")[0])
        if any(written <= _words(title) for title in instrument.titles.values()):
            return found
        return Identity("instrument_not_found", found.targets)

    def _not_found(self, named: Sequence[Target], source: Source, text: str) -> Identity:
        similar = _held(named) or _held(
            unpacked(self._lexer.suggest(text[source.start : source.end], self._gazetteer, 3))
        )
        return Identity("instrument_not_found", similar[:MOST_CANDIDATES])


def _held(targets: Iterable[Target]) -> list[Target]:
    """Each instrument once, without those that the corpus lacks."""
    unique: dict[str, Target] = {}
    for target in targets:
        if target.instrument:
            unique.setdefault(target.instrument, target)
    return list(unique.values())


def _words(text: str) -> set[str]:
    return set(_TITLE_WORD.findall(fold(text)))
