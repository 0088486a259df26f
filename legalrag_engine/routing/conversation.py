"""Earlier turns: what they leave as the topic, and whether a turn replies to our own question."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from legalrag_engine._native import Scan
from legalrag_engine.errors import InputError
from legalrag_engine.law.numbering import fold
from legalrag_engine.results.route import Candidate, Refusal, Route
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.instruments import Identity, Resolver
from legalrag_engine.routing.mentions import article_of
from legalrag_engine.routing.owners import Setting
from legalrag_engine.routing.targets import OWN, Target

Context = str | Sequence[str | Mapping[str, Any]] | None
_TURNS_READ = 12
_WORD = re.compile(r"\w{4,}")


class Turn(NamedTuple):
    """A routed turn, with all that is needed to route it again."""

    route: Route
    scan: Scan
    setting: Setting
    stated: date | None  # the date that the user gave, here or in the turn that this one follows up


def user_turns(context: Context) -> list[str]:
    """Only the user's words count: an earlier answer is never evidence of what they mean."""
    if isinstance(context, str):
        return [context]
    if not isinstance(context, Sequence):
        raise InputError("context must be a string, or a list of strings or of {role, content} messages")
    turns = []
    for turn in context:
        if isinstance(turn, Mapping):
            if turn.get("role", "user") != "user":
                continue
            content = turn.get("content") or ""
            if isinstance(content, list):
                content = "\n".join(
                    str(part.get("text", "")) for part in content if isinstance(part, Mapping)
                )
        else:
            content = turn
        if not isinstance(content, str):
            raise InputError("each turn of the context must be a string or a {role, content} message")
        turns.append(content)
    return turns[-_TURNS_READ:]


def setting_after(turn: Turn, resolver: Resolver) -> Setting:
    route = turn.route
    found = [(c.instrument, c.article) for c in route.citations]
    found += [(r.instrument, r.article) for r in route.refused if r.instrument]
    if any(not refusal.instrument for refusal in route.refused):
        return Setting()
    if not found:
        return Setting(turn.setting.topic, turn.setting.article)
    articles = {article for _, article in found}
    article = articles.pop() if len(articles) == 1 else None
    series = "preleggi" if article and article.startswith("preleggi ") else ""
    topic = [
        target_of(resolver, name)._replace(series=series) for name in dict.fromkeys(name for name, _ in found)
    ]
    return Setting(topic, article and article.removeprefix(f"{series} "))


def target_of(resolver: Resolver, identifier: str) -> Target:
    record = resolver.record(identifier)
    return Target(OWN, record.jurisdiction, identifier, record.region or "")


def chosen_by(
    text: str, scan: Scan, named: Sequence[Identity], asking: Refusal, resolver: Resolver
) -> Target | None:
    """The instrument that this turn picks, if it is a reply to `asking` and no new question."""
    cited = {article_of(item.series, item.number) for group in scan.groups for item in group.provisions}
    if cited - {asking.article} or scan.content_words > (0 if "?" in text or cited else 2):
        return None
    if len(named) > 1 or (scan.negates and not (named and any(source.excluded for source in scan.sources))):
        return None
    if named and named[0].status == "bound":
        return named[0].targets[0]
    offered = list(asking.candidates)
    if named and named[0].status == "ambiguous":
        offered = [
            c for c in offered if any(c.instrument == target.instrument for target in named[0].targets)
        ]
    elif scan.sources:  # "el Real Decreto Legislativo"
        wording = fold(text[scan.sources[0].start : scan.sources[0].end])
        offered = [candidate for candidate in offered if wording in fold(candidate.label)]
    elif scan.choice:
        offered = offered[scan.choice - 1 : scan.choice]
    elif scan.content_words:  # "el de comercio", "the Spanish one"
        words = set(_WORD.findall(fold(text)))
        offered = [c for c in offered if len(words & _describing(c, resolver)) >= scan.content_words]
    elif not scan.agrees:
        return None
    return target_of(resolver, offered[0].instrument) if len(offered) == 1 else None


def _describing(candidate: Candidate, resolver: Resolver) -> set[str]:
    record = resolver.record(candidate.instrument)
    places = forms().place_names(record.region or record.jurisdiction)
    return {*_WORD.findall(fold(candidate.label)), *map(fold, places)}
