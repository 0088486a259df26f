"""Decides whose provisions they are where the question's grammar does not say."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from legalrag_engine._native import Group, Source
from legalrag_engine.routing.instruments import MOST_CANDIDATES, Identity, Resolver
from legalrag_engine.routing.mentions import DOUBTED, NOBODY, OTHER, SAME, SELF
from legalrag_engine.routing.provisions import Asked
from legalrag_engine.routing.targets import Target
from legalrag_engine.routing.wording import is_called


class Setting(NamedTuple):
    """What is known from outside the question."""

    topic: Sequence[Target] = ()  # the instruments of the last turn that named any
    article: str | None = None  # the one article of that turn
    home: bool = False  # the text is part of the topic itself
    choices: Mapping[int, Target] = {}  # the user's replies, by the start of the mention


class Owners:
    def __init__(self, resolver: Resolver, asked: Asked, setting: Setting) -> None:
        self._resolver, self._asked, self._setting = resolver, asked, setting
        self._named: dict[str, tuple[int, Target]] = {}  # each with where it is first named
        self._first_other = len(asked.text)  # where an instrument outside the topic is first named

    def note(self, source: Source, identity: Identity) -> None:
        target = identity.targets[0] if identity.status == "bound" else None
        if target and not source.excluded:
            self._named.setdefault(target.instrument, (source.start, target))
        if not target or all(target.instrument != other.instrument for other in self._setting.topic):
            self._first_other = min(self._first_other, source.start)

    def unstated(self, group: Group, elsewhere: str) -> Identity | None:
        topic = self._setting.topic
        if not topic or group.owner not in (NOBODY, SELF, SAME) or group.start >= self._first_other:
            return None
        if elsewhere and not any(elsewhere in (target.jurisdiction, target.region) for target in topic):
            return None
        if group.noun and not (topic := [target for target in topic if self._is_called(target, group.noun)]):
            return None
        return Identity("bound" if len(topic) == 1 else "ambiguous", topic)

    def called(self, group: Group, latest: Identity | None) -> Identity | None:
        """The last instrument named is "that decree" only if it is a decree."""
        if not latest or latest.status != "bound" or self._is_called(latest.targets[0], group.noun):
            return latest
        fitting = [
            target
            for start, target in islice(self._named.values(), MOST_CANDIDATES)
            if start < group.start and self._is_called(target, group.noun)
        ]
        return Identity("bound" if len(fitting) == 1 else "ambiguous", fitting) if fitting else None

    def _is_called(self, target: Target, noun: str) -> bool:
        return is_called(self._resolver.record(target.instrument), noun, self._asked.language)

    def bare(self, group: Group, article: str, languages: int) -> Identity:
        found = self._resolver.holders(article, languages)
        doubt = group.owner in (OTHER, DOUBTED) or self._first_other < len(self._asked.text)
        if not doubt and not self._setting.topic:
            return found
        likely = [target for _, target in islice(self._named.values(), MOST_CANDIDATES)]
        ranked = {t.instrument: t for t in (*likely, *self._setting.topic, *found.targets)}
        return Identity("ambiguous", list(ranked.values())[:MOST_CANDIDATES])
