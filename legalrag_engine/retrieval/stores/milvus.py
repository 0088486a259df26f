"""Milvus's boolean expressions."""

import json
from typing import Any

from legalrag_engine.errors import InputError
from legalrag_engine.retrieval.conditions import Condition, Value, plain
from legalrag_engine.retrieval.stores.infix import render


def expression(condition: Condition) -> str:
    return render(condition, _field, _literal, _member)


def restrict(request: Any, condition: Condition) -> Any:
    """Milvus ignores a filter given to `hybrid_search` itself: each request needs its own."""
    own = f" and ({request.expr})" if request.expr else ""
    chains = getattr(request, "function_chains", None)  # since pymilvus 3
    return type(request)(
        request.data,
        request.anns_field,
        request.param,
        request.limit,
        expr=expression(condition) + own,
        expr_params=request.expr_params,
        **({"function_chains": chains} if chains else {}),
    )


def _field(name: str, _: Value | None) -> str:
    column, *steps = name.split(".")
    if not column.isidentifier():
        raise InputError(f"{column!r} is not a Milvus field name")
    return column + "".join(f"[{_literal(step)}]" for step in steps)


def _member(name: str, values: list[str]) -> str:
    if name.endswith("]"):  # Milvus Lite has no `in` for a JSON path
        return "(" + " or ".join(f"{name} == {value}" for value in values) + ")"
    return f"{name} in [{', '.join(values)}]"


def _literal(value: Value) -> str:
    return json.dumps(plain(value), ensure_ascii=False)
