"""Decides whose articles a statute means when it cites them bare: its own, or those of one that it quotes."""

import re
from collections.abc import Sequence

from legalrag_engine._native import Group, Numbered, Scan
from legalrag_engine.routing.instruments import MOST_CANDIDATES, Identity, Resolver
from legalrag_engine.routing.mentions import OTHER, SAME, SELF, article_of
from legalrag_engine.routing.provisions import Asked, Binder, chapter_of
from legalrag_engine.routing.targets import Target
from legalrag_engine.routing.wording import is_foreign_keyword

_NOTE = re.compile(r"\s*[.;]")
# A code's article that is reproduced in another opens with a quotation mark and its own heading.
_QUOTED_HEADING = re.compile(r'(["»”]\s+)?["«“]\s*Art\b')


class Passage:
    """A text that is part of the instrument `home`."""

    def __init__(
        self,
        resolver: Resolver,
        binder: Binder,
        asked: Asked,
        scan: Scan,
        identities: Sequence[Identity | None],
        home: Target,
    ) -> None:
        self._resolver, self._binder, self._asked, self._home = resolver, binder, asked, home
        owners = {
            index: identity.targets[0]
            for index, identity in enumerate(identities)
            if identity and identity.status == "bound" and identity.targets[0].instrument != home.instrument
        }
        self._others = list({t.instrument: t for t in owners.values()}.values())[:MOST_CANDIDATES]
        self._chapters: dict[str, set[str]] = {}  # those that the text expressly cites from each other one
        for group in scan.groups:
            if group.owner in owners and not group.inferred:
                cited = self._chapters.setdefault(owners[group.owner].instrument, set())
                cited.update(chapter_of(item.number) for item in group.provisions)
        first = scan.sources[0] if scan.sources else None
        # "1990 c. 9. Section 1 was amended" is a note on that Act.
        note = first and first.start == 0 and first.key and _NOTE.match(asked.text, first.end)
        heading = _QUOTED_HEADING.search(asked.text)
        self._quoted_from = 0 if scan.quotes or note else len(asked.text)
        if heading:  # a closing mark before it shows that the text began inside a quotation
            self._quoted_from = 0 if heading[1] else min(heading.start(), self._quoted_from)
        named = [
            source.start
            for source, identity in zip(scan.sources, identities, strict=True)
            if identity and [t.instrument for t in identity.targets] != [home.instrument]
        ]
        self._first_other = min(named, default=len(asked.text))

    def owner(self, group: Group, item: Numbered, neighbour: Identity | None) -> Identity | None:
        """`neighbour` is the instrument of the next article in the list, if the group has none of its own."""
        article = article_of(item.series, item.number)
        home = Identity("bound", (self._home,))
        if neighbour:
            return self._home_or(neighbour, article)
        quoted = group.start >= self._quoted_from or group.owner == SAME
        if group.owner == SELF and not quoted:  # within a quotation, "this code" is the quoted one
            return home
        chapter = chapter_of(article)
        if group.noun or (group.owner in (OTHER, SAME) and not chapter):  # only codes number by chapter
            return None
        record = self._resolver.record(self._home.instrument)
        if is_foreign_keyword(record, self._asked.text[group.start : group.end]):
            return None
        if not article:
            return None if quoted else home
        rivals = [t for t in self._others if chapter and chapter in self._chapters.get(t.instrument, ())]
        holders = [other for other in self._others if self._has(other, article)]
        if self._has(self._home, article) is not False:
            if chapter and not rivals and self._others and self._none_has(article):
                return home
            contested = quoted or rivals or (chapter and holders)
            return Identity("ambiguous", (*(rivals or holders), self._home)) if contested else home
        if holders:
            return Identity("bound" if len(holders) == 1 and chapter else "ambiguous", holders)
        if not chapter:
            return None if quoted or self._first_other < group.start else home
        if not (quoted or rivals) and chapter in self._binder.chapters(record.id):
            return home  # a repealed neighbour of its own articles
        unseen = [other for other in rivals or self._others if self._might_have(other, article)]
        return Identity("bound", unseen) if len(unseen) == 1 else None

    def _home_or(self, neighbour: Identity, article: str) -> Identity:
        """In "article 5 and article 6 of the other Act", article 5 may be at home."""
        if neighbour.status != "bound" or self._has(self._home, article) is False:
            return neighbour
        other = neighbour.targets[0]
        if other.instrument != self._home.instrument and self._has(other, article) is not False:
            return Identity("ambiguous", (self._home, other))
        return Identity("bound", (self._home,))

    def _has(self, target: Target, article: str) -> bool | None:
        """None where the corpus cannot tell."""
        record = self._resolver.record(target.instrument)
        return self._binder.exists(record, article, self._asked) or (
            False if record.would_list(article) else None
        )

    def _none_has(self, article: str) -> bool:
        return all(self._has(other, article) is False for other in self._others)

    def _might_have(self, target: Target, article: str) -> bool:
        """Its articles are not held, and those that the text cites from it are numbered like this one."""
        cited = self._chapters.get(target.instrument, ())
        alike = not cited or any(len(chapter) == len(chapter_of(article)) for chapter in cited)
        return alike and target.jurisdiction == self._home.jurisdiction and self._has(target, article) is None
