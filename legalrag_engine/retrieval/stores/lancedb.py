"""LanceDB's SQL."""

from datetime import date

from legalrag_engine.retrieval.conditions import Condition, Value
from legalrag_engine.retrieval.stores.infix import render


def where(condition: Condition) -> str:
    return render(condition, _field, _literal)


def _field(name: str, compared_with: Value | None) -> str:
    column = ".".join(f"`{step}`" for step in name.split("."))
    # The cast serves date, timestamp and text columns alike.
    return f"cast({column} as date)" if isinstance(compared_with, date) else column


def _literal(value: Value) -> str:
    if isinstance(value, date):
        return f"date '{value}'"
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)
