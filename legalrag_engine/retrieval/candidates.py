"""The first stage of a search: passages that the filter admits and that resemble the question."""

from datetime import date
from typing import Any, NamedTuple

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval.conditions import AllOf, holds
from legalrag_engine.retrieval.filter import StatuteFilter, in_force_on
from legalrag_engine.retrieval.index.manifest import Manifest
from legalrag_engine.retrieval.index.passages import FIELDS
from legalrag_engine.retrieval.index.table import PassageTable, Row
from legalrag_engine.retrieval.query import Query
from legalrag_engine.retrieval.signals import Signals, signals_of
from legalrag_engine.retrieval.stores.lancedb import where

BY_WORDS = 400
BY_MEANING = 30
OPENING_PASSAGES = 3
# A language is not searched by words if they are less likely in it than in the best by this logarithm.
LANGUAGE_MARGIN = 8


class Candidate(NamedTuple):
    row: Row
    language: str
    signals: Signals
    cosine: float
    cited: bool
    terms: int  # in the question


class CandidateFinder:
    def __init__(self, corpus: Corpus, manifest: Manifest, vectors: bool) -> None:
        self._corpus = corpus
        folder = manifest.path(corpus)
        self._tables = {code: PassageTable(folder, name, vectors) for code, name in manifest.tables.items()}

    def find(
        self, question: str, vector: Any, filter: StatuteFilter | None, day: date, at_least: int = 0
    ) -> list[Candidate]:
        condition = filter.on(day).condition(FIELDS) if filter else AllOf(in_force_on(day, FIELDS))
        clause = where(condition)
        cited = {(scope.instrument, a) for scope in filter.include for a in scope.articles} if filter else ()
        queries = self._queries(question, filter)
        likeliest = max((query.likelihood for query in queries.values()), default=0)
        candidates = {}
        for code, query in queries.items():
            table, rows = self._tables[code], []
            language = max((query.likelihood - likeliest) / LANGUAGE_MARGIN, -1)
            if query.matches and language > -1:
                rows += table.matching(list(query.matches), clause, max(BY_WORDS, at_least))
            overview = filter is not None and not query.weights  # it asks about the instrument itself
            if overview:
                rows += table.admitted(clause, OPENING_PASSAGES)
            elif vector is not None:
                rows += table.nearest(vector, clause, BY_MEANING)
            if cited:
                rows += table.admitted(clause, max(BY_WORDS, at_least))
            for row in rows:
                if holds(condition, row):  # the store has checked already, but is not trusted to
                    key = (row["instrument"], row["article"])
                    cosine = 0.0 if vector is None else float(vector @ row["vector"])
                    signals = signals_of(query, row, language)
                    candidates[*key, code, row["start"]] = Candidate(
                        row, code, signals, cosine, overview or key in cited, len(query.weights)
                    )
        return list(candidates.values())

    def _queries(self, question: str, filter: StatuteFilter | None) -> dict[str, Query]:
        if filter is None:
            return {code: Query(question, code, table.vocabulary) for code, table in self._tables.items()}
        named = [found for key in filter.instruments if (found := self._corpus.instrument(key))]
        # Within an instrument, its own name says nothing about which provision is meant.
        names = " ".join(name for found in named for name in (*found.titles.values(), *found.aliases))
        return {
            code: Query(question, code, table.vocabulary, names)
            for code, table in self._tables.items()
            if any(code in found.languages for found in named)
        }
