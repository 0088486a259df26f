"""PostgreSQL with pgvector, in the `%s` style of psycopg."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from legalrag_engine.errors import InputError
from legalrag_engine.retrieval.conditions import Condition, Value, plain
from legalrag_engine.retrieval.stores.infix import render

OPERATORS = ("<=>", "<->", "<#>", "<+>")


class Sql(NamedTuple):
    text: str
    parameters: list[Any]


def where(condition: Condition) -> Sql:
    parameters: list[Any] = []

    def placeholder(value: Value) -> str:
        parameters.append(plain(value))  # sent untyped, a day fits date and text columns alike
        return "%s"

    return Sql(render(condition, _field, placeholder), parameters)


def nearest(
    condition: Condition, table: str, column: str, operator: str, vector: Iterable[float], limit: int
) -> Sql:
    """An HNSW index filters after its scan and can return nothing, so the rows are chosen first."""
    if operator not in OPERATORS:
        raise InputError(f"the distance operator must be one of {', '.join(OPERATORS)}, not {operator!r}")
    clause, parameters = where(condition)
    source = ".".join(map(_identifier, table.split(".")))
    return Sql(
        f"with admitted as materialized (select * from {source} where {clause}) "
        f"select *, {_identifier(column)} {operator} %s as distance from admitted order by distance limit %s",
        [*parameters, str([float(number) for number in vector]), limit],
    )


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("%", "%%") + '"'


def _field(name: str, compared_with: Value | None) -> str:
    column, *steps = name.split(".")
    if not steps:
        return _identifier(column)
    path = ",".join(f'"{step}"' for step in steps)
    text = f"({_identifier(column)} #>> '{{{path}}}')"
    return f"{text}::numeric" if isinstance(compared_with, int | float) else text
