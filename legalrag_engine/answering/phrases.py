"""The engine's own words, from phrases.toml."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct


class Phrases(Struct, frozen=True, forbid_unknown_fields=True):
    asks_for_wording: str
    instruction: str
    question: str
    passage: str
    carry_on: str
    insist: tuple[str, ...]
    therefore: str
    unverified: str
    no_answer: str
    no_rest: str
    closest: str
    no_sources: str
    nothing_found: str
    found_by_search: str
    text_as_of: str
    text_on: str
    no_text: str
    undated: str
    publication_date: str
    referred_to: str
    also_used: str
    from_earlier: str


@cache
def phrases_in(language: str | None) -> Phrases:
    table = msgspec.toml.decode((files(__package__) / "phrases.toml").read_bytes(), type=dict[str, Phrases])
    return table.get(language or "en", table["en"])
