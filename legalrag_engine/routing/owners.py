"""Decides whose provisions they are where the question's grammar does not say."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from legalrag_engine._native import Group, Numbered, Source
from legalrag_engine.routing.instruments import MOST_CANDIDATES, Identity, Resolver
from legalrag_engine.routing.mentions import DOUBTED, NOBODY, OTHER, SAME, SELF, article_of
from legalrag_engine.routing.provisions import Asked, Binder
from legalrag_engine.routing.targets import Target


class Setting(NamedTuple):
    """What is known from outside the question."""

    topic: Sequence[Target] = ()  # the instruments of the last turn that named any
    article: str | None = None  # the one article of that turn
    home: bool = False  # the text is part of the topic itself
    choices: Mapping[int, Target] = {}  # the user's replies, by the start of the mention


class Owners:
    def __init__(self, resolver: Resolver, binder: Binder, asked: Asked, setting: Setting) -> None:
        self._resolver, self._binder, self._asked, self._setting = resolver, binder, asked, setting
        self._named: dict[str, Target] = {}
        self._first_other = len(asked.text)  # where an instrument outside the topic is first named

    def note(self, source: Source, identity: Identity) -> None:
        target = identity.targets[0] if identity.status == "bound" else None
        if target and not source.excluded:
            self._named.setdefault(target.instrument, target)
        if not target or all(target.instrument != other.instrument for other in self._setting.topic):
            self._first_other = min(self._first_other, source.start)

    def unstated(self, group: Group) -> Identity | None:
        setting = self._setting
        if chosen := setting.choices.get(group.start):
            return Identity("bound", (chosen,))
        if setting.home:
            coded = group.owner == OTHER and "-" in group.provisions[0].number  # only codes number so
            inherits = coded or group.owner in (NOBODY, SELF, DOUBTED)
            if inherits and self._first_other < group.start:
                return self._quoted_instrument(group) or Identity("bound", setting.topic)
        else:
            inherits = group.owner in (NOBODY, SELF, SAME) and group.start < self._first_other
        if not inherits or not setting.topic:
            return None
        return Identity("bound" if len(setting.topic) == 1 else "ambiguous", setting.topic)

    def _quoted_instrument(self, group: Group) -> Identity | None:
        """A statute that quotes another cites that one's articles bare. It shows if it lacks the article."""
        article = article_of(group.provisions[0].series, group.provisions[0].number)
        home = self._resolver.record(self._setting.topic[0].instrument)
        if not article or not home.would_list(article) or self._binder.exists(home, article, self._asked):
            return None
        named = islice(self._named.values(), MOST_CANDIDATES)
        holders = [
            t for t in named if self._binder.exists(self._resolver.record(t.instrument), article, self._asked)
        ]
        return Identity("bound" if len(holders) == 1 and "-" in article else "ambiguous", holders)

    def home_or(self, identity: Identity | None, item: Numbered) -> Identity | None:
        """In a statute, "article 5 and article 6 of the other Act" may leave article 5 at home."""
        home = self._setting.topic[0]
        article = article_of(item.series, item.number)
        record = self._resolver.record(home.instrument)
        if record.would_list(article) and not self._binder.exists(record, article, self._asked):
            return identity
        if identity and identity.status == "bound" and identity.targets[0].instrument != home.instrument:
            other = self._resolver.record(identity.targets[0].instrument)
            if not other.would_list(article) or self._binder.exists(other, article, self._asked):
                return Identity("ambiguous", (home, identity.targets[0]))
        return Identity("bound", (home,)) if identity and identity.status == "bound" else identity

    def bare(self, group: Group, article: str, languages: int) -> Identity:
        found = self._resolver.holders(article, languages)
        doubt = group.owner in (OTHER, DOUBTED) or self._first_other < len(self._asked.text)
        if not doubt and not self._setting.topic:
            return found
        likely = islice(self._named.values(), MOST_CANDIDATES)
        ranked = {t.instrument: t for t in (*likely, *self._setting.topic, *found.targets)}
        return Identity("ambiguous", list(ranked.values())[:MOST_CANDIDATES])
