"""A filter in the terms of one store's fields: the form that every translation starts from.

A test on a field that is absent or null is false, as in SQL. Only `Missing` is true there.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

Value = str | int | float | date


@dataclass(frozen=True)
class OneOf:
    field: str
    values: tuple[Value, ...]


@dataclass(frozen=True)
class NoneOf:
    field: str
    values: tuple[Value, ...]


@dataclass(frozen=True)
class AtMost:
    field: str
    value: Value


@dataclass(frozen=True)
class Above:
    field: str
    value: Value


@dataclass(frozen=True)
class Missing:
    field: str


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


Condition = OneOf | NoneOf | AtMost | Above | Missing | AllOf | AnyOf


def plain(value: Value) -> str | int | float:
    """A value as JSON holds it."""
    return value.isoformat() if isinstance(value, date) else value


def holds(condition: Condition, row: Mapping[str, Any]) -> bool:
    if isinstance(condition, AllOf | AnyOf):
        combine = all if isinstance(condition, AllOf) else any
        return combine(holds(part, row) for part in condition.parts)
    found = _read(row, condition.field)
    if found is None or isinstance(condition, Missing):
        return found is None and isinstance(condition, Missing)
    if isinstance(condition, OneOf | NoneOf):
        return (found in condition.values) == isinstance(condition, OneOf)
    bound = condition.value
    if isinstance(bound, date) and not isinstance(bound, datetime):
        found = str(found)[:10]  # a store may hand back a day as a timestamp
    return bool(plain(found) <= plain(bound)) == isinstance(condition, AtMost)  # type: ignore[operator]


def _read(row: Mapping[str, Any], field: str) -> Any:
    if field in row:
        return row[field]
    parent, _, child = field.partition(".")
    return _read(row[parent], child) if isinstance(row.get(parent), Mapping) else None
