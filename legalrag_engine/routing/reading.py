"""Turns the scan of one question into a Route."""

from functools import cached_property

from legalrag_engine._native import Group, Numbered, Scan, Source
from legalrag_engine.law import Instrument
from legalrag_engine.law.numbering import sort_key
from legalrag_engine.results.route import Candidate, Citation, Refusal, Route, Scope
from legalrag_engine.routing.assembly import assemble
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.instruments import Identity, Resolver
from legalrag_engine.routing.labels import PLAIN, label
from legalrag_engine.routing.mentions import DOCUMENT, NOBODY, article_of, path_of
from legalrag_engine.routing.messages import numbered
from legalrag_engine.routing.owners import Owners, Setting
from legalrag_engine.routing.passages import Passage
from legalrag_engine.routing.provisions import Asked, Binder, Cited
from legalrag_engine.routing.targets import Target
from legalrag_engine.routing.wording import may_lengthen_name, tail_is_subject

_LONGEST_LINK = 30  # characters between a provision and its instrument, for one span to cover both
_LONGEST_QUOTE = 120


class Reading:
    def __init__(
        self,
        resolver: Resolver,
        binder: Binder,
        scan: Scan,
        asked: Asked,
        setting: Setting,
        identities: list[Identity | None],
    ) -> None:
        self._resolver, self._binder = resolver, binder
        self._scan, self._asked, self._setting = scan, asked, setting
        self._identities = identities  # of each source; None for one that does not count
        self._owners = Owners(resolver, asked, setting)
        self._passage = (
            Passage(resolver, binder, asked, scan, identities, setting.topic[0]) if setting.home else None
        )
        self._citations: list[Citation] = []
        self._refused: list[Refusal] = []
        self._excluded: list[Scope] = []
        self._last_owner = NOBODY
        self._inside_ranges: dict[tuple[str, bool], set[str]] = {}  # overlapping ranges list each once

    def route(self) -> Route:
        scan, identities = self._scan, self._identities
        for index, source in enumerate(scan.sources):
            if source.decision:
                self._decision(source)
            elif identity := identities[index]:
                self._owners.note(source, identity)
                if not source.owns and not source.weak and not self._repeats(index):
                    self._whole(source, identity)
        for group in scan.groups:
            self._group(group)
        return assemble(self._asked, self._citations, self._refused, self._excluded)

    def _repeats(self, index: int) -> bool:
        """The second name in "Ley Orgánica 10/1995, del Código Penal"."""
        sources, identities = self._scan.sources, self._identities
        if not index or sources[index].start - sources[index - 1].end > 8:
            return False
        before, this = identities[index - 1], identities[index]
        return bool(before and this and before.targets and _identifiers(before) == _identifiers(this))

    def _whole(self, source: Source, identity: Identity) -> None:
        span = (source.start, source.end)
        if source.tail_end:
            identity = self._doubted(identity, source, "")
        if source.excluded:
            if identity.status in ("bound", "ambiguous"):
                self._excluded += [Scope(target.instrument) for target in identity.targets]
        elif identity.status != "bound":
            self._unidentified(identity, Cited(span), source)
        else:
            # "¿Y en la LGT?" asks for the same article of another instrument.
            same = self._scan.follows_up and not (
                self._scan.content_words or self._scan.groups or self._scan.choice
            )
            self._bind(identity.targets[0], Cited(span, self._setting.article if same else None))

    def _group(self, group: Group) -> None:
        if group.owner == DOCUMENT:
            return
        source = self._scan.sources[group.owner] if group.owner >= 0 else None
        identity = self._owner(group, source)
        if source and group.noun and identity is not self._identities[group.owner]:
            source = None
        passage = self._passage if not source or (group.inferred and identity) else None
        neighbour = identity if source else None
        if passage and identity and not source:
            passage = None
        last = group.provisions[-1]
        follows_a_group, self._last_owner = self._last_owner == group.owner, group.owner
        for item in group.provisions:
            if passage:
                identity = passage.owner(group, item, neighbour)
            if group.optional and not (identity and (source or identity.status == "bound" or not passage)):
                continue
            start, end = item.start, item.end
            if source and not group.inferred:
                if item is last and 0 <= source.start - end <= _LONGEST_LINK:
                    end = source.end
                elif (
                    start == group.start and 0 <= start - source.end <= _LONGEST_LINK and not follows_a_group
                ):
                    start = source.start
            article = article_of(item.series, item.number)
            if not article and not item.path:
                self._division(identity, Cited((start, end)), group, source)
            elif article := article or self._setting.article or "":
                cited = Cited((start, end), article, path_of(item), item.dotted)
                self._member(
                    identity or self._owners.bare(group, article, self._scan.languages),
                    cited,
                    item,
                    group,
                    source,
                )

    def _owner(self, group: Group, source: Source | None) -> Identity | None:
        choices = self._setting.choices
        if choices and group.start in choices:
            return Identity("bound", (choices[group.start],))
        if not source:
            return None if self._passage else self._owners.unstated(group, self._scan.elsewhere)
        identity = self._identities[group.owner]
        if group.noun:
            return self._owners.called(group, identity)
        if source.tail_end and identity:
            item = group.provisions[-1]
            return self._doubted(identity, source, article_of(item.series, item.number))
        return identity

    def _doubted(self, identity: Identity, source: Source, article: str) -> Identity:
        """A known name with a word after it that may make it another name needs a confirmation."""
        text, setting = self._asked.text, self._setting
        if identity.status != "bound" or setting.home or source.start in setting.choices:
            return identity
        if not may_lengthen_name(text, source, self._asked.language):
            return identity
        found = self._binder.find(identity.targets[0].instrument, article, self._asked.iso_day, None)
        return (
            identity
            if tail_is_subject(text, source, found.version)
            else Identity("ambiguous", identity.targets)
        )

    def _division(self, identity: Identity | None, cited: Cited, group: Group, source: Source | None) -> None:
        """A part or a chapter stands for its instrument, unless an article within it is cited too."""
        if not identity or group.excluded or (source and group.owner in self._owners_of_articles):
            return
        if identity.status == "bound":
            self._bind(identity.targets[0], cited)
        elif source:
            self._unidentified(identity, cited, source)

    @cached_property
    def _owners_of_articles(self) -> set[int]:
        return {group.owner for group in self._scan.groups if group.provisions[0].number}

    def _member(
        self, identity: Identity, cited: Cited, item: Numbered, group: Group, source: Source | None
    ) -> None:
        excluded = group.excluded and not self._setting.home  # a statute's "except section 5" refers to it
        if identity.status != "bound":
            if not excluded:
                self._unidentified(identity, cited, source, group)
            return
        target = identity.targets[0]
        if (
            item.series == "annex"
            and item.path
            and (annex := self._resolver.annex(target, cited.article or ""))
        ):
            target, cited = annex[0], Cited(cited.span, article_of("", item.path[0]), cited.path[1:])
        instrument = self._resolver.record(target.instrument)
        first, last = self._range(instrument, cited, item)
        articles = [first]
        if last:
            listed = self._inside_ranges.setdefault((instrument.id, excluded), set())
            inside = self._binder.between(instrument, _in_series(target, first), _in_series(target, last))
            inside = [article for article in inside if article not in listed]
            listed.update(inside)
            articles += [a.removeprefix(f"{target.series} ") for a in inside if self._stands(instrument, a)]
            articles.append(last)
        if excluded:
            if not cited.path:
                self._excluded.append(Scope(instrument.id, tuple(_in_series(target, a) for a in articles)))
        elif last:
            for article in articles:
                self._bind(target, Cited(cited.span, article))
        else:
            self._bind(target, cited)

    def _stands(self, instrument: Instrument, article: str) -> bool:
        found = self._binder.find(instrument.id, article, self._asked.iso_day, self._asked.language)
        return found.outcome == "in_force"

    def _range(self, instrument: Instrument, cited: Cited, item: Numbered) -> tuple[str, str | None]:
        article = cited.article or ""
        if item.through:
            return article, article_of(item.series, item.through)
        if "-" in article:  # "ss. 13-15", where such a number is not an article's own
            first, _, last = article.partition("-")
            hyphenated = forms().jurisdictions.get(instrument.jurisdiction, PLAIN).hyphenated_numbers
            ascends = first.isdigit() and "-" not in last and sort_key(first) < sort_key(last)
            if ascends and not hyphenated and not self._binder.exists(instrument, article, self._asked):
                return first, last
        return article, None

    def _bind(self, target: Target, cited: Cited) -> None:
        if target.series and cited.article:
            cited = cited._replace(article=_in_series(target, cited.article))
        result = self._binder.bind(self._resolver.record(target.instrument), cited, self._asked)
        if isinstance(result, Citation):
            self._citations.append(result)
        else:
            self._refused.append(result)

    def _unidentified(
        self, identity: Identity, cited: Cited, source: Source | None, group: Group | None = None
    ) -> None:
        asked, words = self._asked, self._asked.messages
        about: Source | Group | None = source or group
        assert about is not None
        doubted = source and source.tail_end and may_lengthen_name(asked.text, source, asked.language)
        mention = _quoted(asked.text, about.start, source.tail_end if source and doubted else about.end)
        records = [self._resolver.record(target.instrument) for target in identity.targets]
        labels = [label(record, None, asked.language) for record in records]
        candidates = tuple(
            [
                Candidate(
                    record.id, f"{name} ({record.id})" if labels.count(name) > 1 else name, cited.article
                )
                for record, name in zip(records, labels, strict=True)
            ]
        )
        instrument = None
        if identity.status == "ambiguous":
            message = words.say("which_instrument", mention=mention) + numbered(candidates)
        elif identity.status == "out_of_coverage":
            message, instrument, candidates = words.say("not_held", label=mention), records[0].id, ()
        else:
            message = words.say("not_found", mention=mention)
            if candidates:
                message += f" {words.say('suggestions')}{numbered(candidates)}"
        start, end = cited.span
        self._refused.append(
            Refusal(
                identity.status,
                cited.span,
                asked.text[start:end],
                message,
                bool(source),
                instrument,
                cited.article,
                cited.path,
                candidates,
            )
        )

    def _decision(self, source: Source) -> None:
        text, span = self._asked.text, (source.start, source.end)
        message = self._asked.messages.say("decision", mention=_quoted(text, *span))
        self._refused.append(Refusal("out_of_coverage", span, text[source.start : source.end], message, True))


def _identifiers(identity: Identity) -> list[str]:
    return [target.instrument for target in identity.targets]


def _in_series(target: Target, article: str) -> str:
    return f"{target.series} {article}" if target.series else article


def _quoted(text: str, start: int, end: int) -> str:
    return " ".join(text[start : min(end, start + _LONGEST_QUOTE)].split())
