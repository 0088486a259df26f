"""Puts what was bound and what was refused together into a Route."""

from collections.abc import Sequence

from legalrag_engine.results.route import Candidate, Citation, Refusal, Route, RouteFilter, Scope
from legalrag_engine.routing.provisions import Asked


def assemble(
    asked: Asked, citations: list[Citation], refused: list[Refusal], excluded: Sequence[Scope] = ()
) -> Route:
    if excluded:
        out = {(scope.instrument, article) for scope in excluded for article in scope.articles or (None,)}
        # "art. 42.1, not art. 42" cannot mean to leave nothing.
        citations = [c for c in citations if (c.instrument, c.article) not in out or c.path]
        kept = {(c.instrument, c.article) for c in citations} | {(c.instrument, None) for c in citations}
        excluded = [s for s in excluded if not any((s.instrument, a) in kept for a in s.articles or (None,))]
    if len(citations) > 1:
        citations.sort(key=lambda citation: citation.span[0])
    words = asked.messages
    articles: dict[str, dict[str | None, None]] = {}
    for citation in citations:
        articles.setdefault(citation.instrument, {})[citation.article] = None
    include = [
        Scope(name, () if None in cited else tuple(filter(None, cited))) for name, cited in articles.items()
    ]
    scope = RouteFilter(tuple(include), tuple(excluded), asked.day if include or excluded else None)

    candidates: tuple[Candidate, ...] = ()
    if refused:
        refused.sort(key=lambda refusal: refusal.span[0])
        # One numbered list at a time, so that a reply of "2" can mean only one thing.
        asking = open_question(refused)
        candidates = asking.candidates if asking else ()
        lines = [r.message.partition("\n")[0] for r in refused if not asking or r.message != asking.message]
        message = "\n".join(dict.fromkeys([*lines, asking.message] if asking else lines))
        status = asking.status if asking and asking.status == "ambiguous" else refused[0].status
    elif citations:
        status = "bound"
        message = (
            words.say("bound", labels="; ".join(dict.fromkeys([c.label for c in citations if c.held])))
            if any(c.held for c in citations)
            else ""
        )
        missing = [_missing(citation, asked) for citation in citations if not citation.held]
        message = " ".join(dict.fromkeys([message, *missing])).lstrip() if missing else message
    else:
        status, message = "no_citation", words.say("no_citation")
    return Route(
        status,
        message,
        scope,
        tuple(citations),
        tuple(refused),
        candidates,
        asked.text,
        asked.language,
        asked.day,
    )


def open_question(refused: Sequence[Refusal]) -> Refusal | None:
    """The refusal that the user's next turn may answer."""
    suggesting = None
    for refusal in refused:
        if refusal.status == "ambiguous" and not refusal.instrument:
            return refusal
        if refusal.candidates and not suggesting:
            suggesting = refusal
    return suggesting


def _missing(citation: Citation, asked: Asked) -> str:
    if citation.language and citation.version.end:
        return asked.messages.say("no_past_text", label=citation.label, date=asked.messages.date(asked.day))
    return asked.messages.say("not_held", label=citation.label)
