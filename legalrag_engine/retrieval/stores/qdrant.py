"""Qdrant's filters."""

from typing import Any

from legalrag_engine.retrieval.conditions import (
    AllOf,
    AnyOf,
    AtMost,
    Condition,
    Missing,
    NoneOf,
    OneOf,
    plain,
)


def query_filter(condition: Condition) -> Any:
    from qdrant_client.models import Filter

    return Filter.model_validate(_clause(AllOf((condition,))))


def _clause(condition: Condition) -> dict[str, Any]:
    if isinstance(condition, AllOf | AnyOf):
        return {"must" if isinstance(condition, AllOf) else "should": list(map(_clause, condition.parts))}
    key = condition.field
    if isinstance(condition, Missing):
        return {"is_empty": {"key": key}}  # is_null would not match an absent key
    if isinstance(condition, OneOf):
        return {"key": key, "match": {"any": list(condition.values)}}
    if isinstance(condition, NoneOf):
        return {"must_not": [_clause(Missing(key)), _clause(OneOf(key, condition.values))]}
    return {"key": key, "range": {"lte" if isinstance(condition, AtMost) else "gt": plain(condition.value)}}
