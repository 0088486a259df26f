"""What a question that cites nothing inherits from the conversation."""

import re
from collections.abc import Mapping, Sequence

from legalrag_engine.results.route import Route
from legalrag_engine.routing import Router

TURNS_REMEMBERED = 3
_YEAR = re.compile(r"\b\d{4}\b")


def earlier_route(router: Router, route: Route, context: Sequence[Mapping[str, str]]) -> Route | None:
    """Of the user's last few turns, the latest that cited something, or else the very latest."""
    asked = [number for number, turn in enumerate(context) if turn["role"] == "user"][-TURNS_REMEMBERED:]
    latest = None
    for number in reversed(asked):
        earlier = router.route(context[number]["content"], route.as_of, context[:number])
        if earlier.status != "no_citation":
            latest = earlier
            break
        latest = latest or earlier
    # A question with a year of its own does not inherit the date of another.
    return None if latest and latest.as_of != route.as_of and _YEAR.search(route.question) else latest
