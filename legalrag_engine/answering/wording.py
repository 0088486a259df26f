"""Whether a question asks for a provision's own words, which need no model."""

import re

from legalrag_engine.answering.phrases import Phrases, phrases_in
from legalrag_engine.results.route import Route
from legalrag_engine.routing import mentions


def asks_for_wording(route: Route, phrases: Phrases) -> bool:
    """By being nothing but citations, or by a phrase that stands right beside one and ends the request."""
    spans = [mention.span for mention in mentions(route.question)] + [c.span for c in route.citations]
    characters = list(route.question)
    for start, end in spans:
        characters[start:end] = "§" * (end - start)
    marked = "".join(characters)
    if not any(map(str.isalpha, marked)):
        return True
    found = re.finditer(
        f"{phrases.asks_for_wording}|{phrases_in('en').asks_for_wording}", marked, re.IGNORECASE
    )
    return any(_is_the_request(marked[: phrase.start()], marked[phrase.end() :]) for phrase in found)


def _is_the_request(before: str, after: str) -> bool:
    if "§" in after:  # a date may follow the citation
        return _count_words(after.partition("§")[0]) <= 2 and _count_words(after.rpartition("§")[2]) <= 1
    return _count_words(before.rpartition("§")[2]) <= 1 and not _count_words(after)


def _count_words(text: str) -> int:
    """Not counting articles and most prepositions."""
    return len(re.findall(r"[^\W\d]{4,}", text))
