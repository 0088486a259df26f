"""How a store names and spells what a filter tests."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from legalrag_engine.errors import InputError
from legalrag_engine.retrieval.conditions import Value

Stored = str | int | Sequence[str | int]
Spelling = Mapping[str, Stored] | Callable[[str], Stored]

_FIELD = re.compile(r"[\w-]+(\.[\w-]+)*")


@dataclass(frozen=True, kw_only=True)
class StoreFields:
    """A dot in a name reaches into a JSON or struct field. None says that the store has no such field.

    `instruments` and `articles` turn our keys into the stored value, or into several of them.
    `dates` does so for a day. `in_force_to` is the first day on which a wording no longer applies.
    """

    instrument: str = "instrument"
    article: str | None = "article"
    in_force_from: str | None = None
    in_force_to: str | None = None
    instruments: Spelling = str
    articles: Spelling = str
    dates: Callable[[date], Value] = lambda day: day

    def __post_init__(self) -> None:
        optional = [name for name in (self.article, self.in_force_from, self.in_force_to) if name is not None]
        for name in (self.instrument, *optional):
            if not isinstance(name, str) or not _FIELD.fullmatch(name):
                raise InputError(f"{name!r} is not a field name: use letters, digits, '_', '-' and '.'")
        if (self.in_force_from is None) != (self.in_force_to is None):
            raise InputError("name both in_force_from and in_force_to, or neither")


def stored_values(spelling: Spelling, keys: Sequence[str]) -> tuple[Value, ...]:
    values: list[Value] = []
    for key in keys:
        stored = spelling.get(key) if isinstance(spelling, Mapping) else spelling(key)
        spellings = [stored] if isinstance(stored, str | int) else list(stored or ())
        if not spellings:
            raise InputError(f"StoreFields gives no stored value for {key!r}")
        values += spellings
    return tuple(dict.fromkeys(values))


DATED_FIELDS = StoreFields(in_force_from="in_force_from", in_force_to="in_force_to")
