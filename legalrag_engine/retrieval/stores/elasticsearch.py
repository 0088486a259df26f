"""The query language of Elasticsearch and OpenSearch. The fields must be keywords, numbers or dates."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from legalrag_engine.errors import InputError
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

Json = dict[str, Any]


def clause(condition: Condition) -> Json:
    if isinstance(condition, AllOf | AnyOf):
        parts = [clause(part) for part in condition.parts]
        if len(parts) == 1:
            return parts[0]
        if isinstance(condition, AllOf):
            return {"bool": {"filter": parts}}
        return {"bool": {"should": parts, "minimum_should_match": 1}}
    field = condition.field
    exists = {"exists": {"field": field}}
    if isinstance(condition, Missing):
        return {"bool": {"must_not": [exists]}}
    if isinstance(condition, OneOf):
        return {"terms": {field: list(condition.values)}}
    if isinstance(condition, NoneOf):
        return {"bool": {"filter": [exists], "must_not": [clause(OneOf(field, condition.values))]}}
    return {"range": {field: {"lte" if isinstance(condition, AtMost) else "gt": plain(condition.value)}}}


def restrict(body: Mapping[str, Any], required: Json) -> Json:
    """A top-level `knn` and `query` are joined with OR, so each gets the filter."""
    for section in ("retriever", "sub_searches"):
        if section in body:
            raise InputError(f"cannot restrict {section!r}: put to_elasticsearch() in each of its filters")
    if "suggest" in body or _has_global(body):
        raise InputError("`suggest` and a `global` aggregation ignore the query: send them in another search")
    restricted = deepcopy(dict(body))
    searches = _listed(restricted.get("knn"))
    for search in searches:
        _add_filter(search, required)
    if "query" in restricted or not searches:
        restricted["query"] = _query(restricted.get("query") or {"match_all": {}}, required)
    return restricted


def _has_global(body: Mapping[str, Any]) -> bool:
    """One is allowed only at the top level."""
    return any("global" in each for key in ("aggs", "aggregations") for each in body.get(key, {}).values())


def _query(query: Json, required: Json) -> Json:
    if "hybrid" in query:  # OpenSearch does not let it be wrapped
        queries = [_query(part, required) for part in query["hybrid"]["queries"]]
        return {"hybrid": query["hybrid"] | {"queries": queries}}
    _prefilter(query, required)
    return {"bool": {"must": [query], "filter": [required]}}


def _prefilter(node: Any, required: Json) -> None:
    """A filter beside a vector query only trims its k results: it has to go inside as well."""
    for item in _listed(node):
        for name, child in item.items():
            if name == "knn" and isinstance(child, dict) and isinstance(child.get("field"), str):
                _add_filter(child, required)
            elif name in ("knn", "neural") and isinstance(child, dict):  # OpenSearch keys them by field
                for search in _listed(list(child.values())):
                    _add_filter(search, required)
            else:
                _prefilter(child, required)


def _add_filter(search: Json, required: Json) -> None:
    search["filter"] = {"bool": {"filter": [*_listed(search.get("filter")), required]}}


def _listed(value: Any) -> list[Json]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
