"""A route as the record keeps it: what was decided, without the question's words."""

from legalrag_engine.audit.privacy import Censor
from legalrag_engine.audit.record import Binding, Resolution, Routing
from legalrag_engine.results.route import Route
from legalrag_engine.routing import Router, mentions


def describe_route(
    route: Route, query: str | None, milliseconds: float | None, router: Router | None, censor: Censor
) -> Routing:
    bindings = [
        Binding(status="bound", instrument=c.instrument, article=c.article, path=c.path, version=c.version)
        for c in route.citations
    ] + [
        Binding(status=r.status, instrument=r.instrument, article=r.article, path=r.path)
        for r in route.refused
    ]
    # The citation that gave the route its status.
    deciding = next((r for r in route.refused if r.status == route.status), None) or next(
        iter(route.citations), None
    )
    article = deciding.article if deciding else None
    keyword = _statute_keyword(route.question, deciding.span) if deciding else None
    known = deciding is not None and deciding.instrument is not None
    holders = [deciding.instrument] if deciding and deciding.instrument and article else []
    holders = holders if route.status == "bound" else []
    holders += [candidate.instrument for candidate in route.candidates if route.status == "ambiguous"]
    holders += router.holders(article) if router and article else []
    collision_set = list(dict.fromkeys(holders))
    return Routing(
        status=route.status,
        extracted_article=article,
        extracted_statute_keyword=(censor.masked if known else censor.private)(keyword),
        collision_detected=len(collision_set) > 1,
        collision_set=collision_set,
        resolution_method=_resolution(route, query, named=keyword is not None),
        bound_statute=route.citations[0].instrument if route.citations else None,
        citations=bindings,
        metadata_filter_applied=route.filter,
        as_of=route.as_of,
        routing_latency_ms=None if milliseconds is None else round(milliseconds, 3),
        human_disambiguation_required=any(refusal.status == "ambiguous" for refusal in route.refused),
    )


def _statute_keyword(question: str, span: tuple[int, int]) -> str | None:
    cited = (m for m in mentions(question) if m.span[0] < span[1] and span[0] < m.span[1])
    return next((mention.instrument for mention in cited if mention.instrument), None)


def _resolution(route: Route, query: str | None, named: bool) -> Resolution:
    match route.status:
        case "bound" if query is not None and route.question != query:
            return "user_choice"
        case "bound":
            return "named" if named else "inferred"
        case "ambiguous":
            return "asked_user"
        case "no_citation":
            return "no_citation"
        case _:
            return "refused"
