"""Earlier turns: what they leave as the topic, and whether a turn replies to our own question."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from legalrag_engine._native import Scan
from legalrag_engine.errors import InputError
from legalrag_engine.law.numbering import fold
from legalrag_engine.results.route import Refusal, Route
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.index import OWN, Target
from legalrag_engine.routing.instruments import Identity, Resolver
from legalrag_engine.routing.mentions import article_of
from legalrag_engine.routing.reading import Setting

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
    return Setting(
        topic, article and article.removeprefix(f"{series} "), home=route.question == topic[0].instrument
    )


def target_of(resolver: Resolver, identifier: str) -> Target:
    record = resolver.record(identifier)
    return Target(OWN, record.jurisdiction, identifier, record.region or "")


def chosen_by(
    text: str, scan: Scan, named: Sequence[Identity], asking: Refusal, resolver: Resolver
) -> Target | None:
    """The instrument that this turn picks, if it is a reply to `asking` and no new question."""
    offered = [target_of(resolver, candidate.instrument) for candidate in asking.candidates]
    cited = {article_of(item.series, item.number) for group in scan.groups for item in group.provisions}
    if cited - {asking.article} or scan.content_words > (0 if "?" in text or cited else 2):
        return None
    if named:
        targets = named[0].targets if len(named) == 1 else ()
        if named[0].status == "ambiguous":
            targets = [t for t in offered if any(t.instrument == other.instrument for other in targets)]
        return targets[0] if len(targets) == 1 and named[0].status in ("bound", "ambiguous") else None
    if scan.choice:
        return offered[scan.choice - 1] if scan.choice <= len(offered) else None
    if not scan.content_words:
        return offered[0] if scan.agrees and len(offered) == 1 else None
    if scan.negates:
        return None
    words = set(_WORD.findall(fold(text)))  # "el de comercio", "the Spanish one"
    matching = [
        target
        for target, candidate in zip(offered, asking.candidates, strict=True)
        if len(
            words
            & {
                *_WORD.findall(fold(candidate.label)),
                *map(fold, forms().place_names(target.region or target.jurisdiction)),
            }
        )
        >= scan.content_words
    ]
    return matching[0] if len(matching) == 1 else None
