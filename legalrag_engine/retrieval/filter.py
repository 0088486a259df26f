"""The instruments, articles and date to which a search is held."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from legalrag_engine.dates import given_day
from legalrag_engine.errors import InputError
from legalrag_engine.results.route import Route, Scope
from legalrag_engine.retrieval.conditions import (
    Above,
    AllOf,
    AnyOf,
    AtMost,
    Condition,
    Missing,
    NoneOf,
    OneOf,
    holds,
)
from legalrag_engine.retrieval.fields import DATED_FIELDS, StoreFields, stored_values
from legalrag_engine.retrieval.stores import elasticsearch, lancedb, milvus, pgvector, qdrant


@dataclass(frozen=True)
class StatuteFilter:
    """Admits what is in `include` and not in `exclude`, as in force on `as_of` (None is today).

    A filter that names nothing cannot be built: several stores would read it as "everything".
    """

    include: tuple[Scope, ...]
    exclude: tuple[Scope, ...] = ()
    as_of: date | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "include", tuple(self.include))
        object.__setattr__(self, "exclude", tuple(self.exclude))
        object.__setattr__(self, "as_of", as_day(self.as_of))
        for scope in self.include + self.exclude:
            names = (scope.instrument, *scope.articles)
            if isinstance(scope.articles, str) or not all(isinstance(n, str) and n.strip() for n in names):
                raise InputError(f"a filter needs an instrument and a tuple of articles as text, not {scope}")
        if not self.instruments:
            raise InputError("a filter must admit at least one instrument")

    @classmethod
    def of(cls, instrument: str, *articles: str, as_of: date | str | None = None) -> Self:
        return cls((Scope(instrument, articles),), as_of=as_day(as_of))

    @classmethod
    def from_route(cls, route: Route) -> Self:
        if not route.filter.include:
            raise InputError(f"the route is {route.status} and binds nothing, so it gives no filter")
        return cls(route.filter.include, route.filter.exclude, route.filter.as_of)

    def on(self, as_of: date | str | None) -> Self:
        return replace(self, as_of=as_day(as_of))

    @property
    def instruments(self) -> tuple[str, ...]:
        return tuple(self._admitted())

    def to_lancedb(self, fields: StoreFields = DATED_FIELDS) -> str:
        """For `.where(..., prefilter=True)`."""
        return lancedb.where(self.condition(fields))

    def to_qdrant(self, fields: StoreFields = DATED_FIELDS) -> Any:
        """A `qdrant_client.models.Filter`, for `query_filter`."""
        return qdrant.query_filter(self.condition(fields))

    def to_milvus(self, fields: StoreFields = DATED_FIELDS) -> str:
        """For `filter`. A hybrid search needs `milvus_requests` instead."""
        return milvus.expression(self.condition(fields))

    def milvus_requests(self, requests: Iterable[Any], fields: StoreFields = DATED_FIELDS) -> list[Any]:
        """Copies of the `AnnSearchRequest`s of a hybrid search, each held to this filter."""
        return [milvus.restrict(request, self.condition(fields)) for request in requests]

    def to_pgvector(self, fields: StoreFields = DATED_FIELDS) -> pgvector.Sql:
        """A WHERE clause and its parameters. Behind an HNSW index, use `pgvector_query` instead."""
        return pgvector.where(self.condition(fields))

    def pgvector_query(
        self,
        table: str,
        vector: Iterable[float],
        fields: StoreFields = DATED_FIELDS,
        *,
        column: str = "embedding",
        operator: str = "<=>",
        limit: int = 10,
    ) -> pgvector.Sql:
        """A whole query for the nearest admitted rows, which no vector index can starve."""
        return pgvector.nearest(self.condition(fields), table, column, operator, vector, limit)

    def to_elasticsearch(self, fields: StoreFields = DATED_FIELDS) -> dict[str, Any]:
        """A query clause, the same for OpenSearch. `elasticsearch_body` puts it wherever it is needed."""
        return elasticsearch.clause(self.condition(fields))

    def elasticsearch_body(
        self, body: Mapping[str, Any], fields: StoreFields = DATED_FIELDS
    ) -> dict[str, Any]:
        """A copy of an Elasticsearch or OpenSearch search body, every part of it held to this filter."""
        return elasticsearch.restrict(body, self.to_elasticsearch(fields))

    to_opensearch = to_elasticsearch
    opensearch_body = elasticsearch_body

    def admits(self, row: Mapping[str, Any], fields: StoreFields = DATED_FIELDS) -> bool:
        """Checks a hit again on its way back. A row without its instrument is not admitted."""
        return holds(self.condition(fields), row)

    def condition(self, fields: StoreFields = DATED_FIELDS) -> Condition:
        scopes = tuple(_scope(name, *articles, fields) for name, articles in self._admitted().items())
        return AllOf((AnyOf(scopes), *in_force_on(self.as_of, fields)))

    def _admitted(self) -> dict[str, tuple[list[str], list[str]]]:
        """By instrument, the only articles admitted (none means all) and the articles left out."""
        admitted: dict[str, tuple[list[str], list[str]]] = {}
        excluded = _by_instrument(self.exclude)
        for instrument, only in _by_instrument(self.include).items():
            left_out = excluded.get(instrument)
            if left_out is None:
                admitted[instrument] = (only, [])
            elif left_out and not only:
                admitted[instrument] = ([], left_out)
            elif left_out and (kept := [article for article in only if article not in left_out]):
                admitted[instrument] = (kept, [])
        return admitted


def as_day(value: date | str | None) -> date | None:
    return None if value is None else given_day(value, "as_of")


def in_force_on(day: date | None, fields: StoreFields) -> tuple[Condition, ...]:
    """An absent date is an open end."""
    start, end, today = fields.in_force_from, fields.in_force_to, date.today()
    if start is None or end is None:
        if day not in (None, today):
            raise InputError(
                f"the store has no date fields, so it cannot give the wording of {day}; "
                "use filter.on(None) to search whatever wording it holds"
            )
        return ()
    value = fields.dates(day or today)
    return AnyOf((Missing(start), AtMost(start, value))), AnyOf((Missing(end), Above(end, value)))


def _by_instrument(scopes: tuple[Scope, ...]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for scope in scopes:
        merged.setdefault(scope.instrument, []).extend(scope.articles)
    return merged | {scope.instrument: [] for scope in scopes if not scope.articles}


def _scope(instrument: str, only: list[str], left_out: list[str], fields: StoreFields) -> Condition:
    whole = OneOf(fields.instrument, stored_values(fields.instruments, [instrument]))
    if fields.article is None:
        if left_out:
            raise InputError(f"the store has no article field, so it cannot leave out {left_out[0]}")
        return whole
    if only:
        return AllOf((whole, OneOf(fields.article, stored_values(fields.articles, only))))
    if left_out:
        return AllOf((whole, NoneOf(fields.article, stored_values(fields.articles, left_out))))
    return whole
