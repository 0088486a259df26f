"""Ranked provisions for a question that cites none."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from legalrag_engine.encoding import ModelWorker
from legalrag_engine.errors import InputError
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import ranking
from legalrag_engine.retrieval.conditions import AllOf, Condition, holds
from legalrag_engine.retrieval.filter import StatuteFilter, as_day, in_force_on
from legalrag_engine.retrieval.hit import Hit, hit_of
from legalrag_engine.retrieval.index.passages import FIELDS
from legalrag_engine.retrieval.index.table import PassageTable, Row
from legalrag_engine.retrieval.preparing import prepare
from legalrag_engine.retrieval.query import Query
from legalrag_engine.retrieval.semantic import RERANKED, Semantic
from legalrag_engine.retrieval.stores.lancedb import where

BY_WORDS = 150
BY_MEANING = 30
# A language is searched by words if it knows nearly as much of the question as the best one does.
LANGUAGE_MARGIN = 0.25


class Candidate(NamedTuple):
    score: float
    fits: bool
    language: str
    row: Row


class Searcher:
    """Safe to share between threads. It builds the corpus's search store if that is missing."""

    def __init__(self, corpus: Corpus, worker: ModelWorker | None = None, *, vectors: bool = True) -> None:
        """Where the store has vectors, their encoder runs in `worker`, or in a process of its own."""
        self._corpus = corpus
        manifest = prepare(corpus)
        folder = manifest.path(corpus)
        self._semantic = Semantic(manifest.encoder, worker) if vectors and manifest.encoder else None
        self._tables = {
            code: PassageTable(folder, name, bool(self._semantic)) for code, name in manifest.tables.items()
        }

    def search(
        self,
        question: str,
        *,
        filter: StatuteFilter | None = None,
        as_of: date | str | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """The best provisions in force on `as_of` (else the filter's date, else today), or none."""
        if limit < 1:
            raise InputError(f"limit must be at least 1, not {limit}")
        day = as_day(as_of) or (filter.as_of if filter else None) or date.today()
        condition = filter.on(day).condition(FIELDS) if filter else AllOf(in_force_on(day, FIELDS))
        candidates = self._candidates(question, filter, condition, limit)
        found = list(islice(self._hits(candidates, day), max(limit, RERANKED if self._semantic else 0)))
        if not any(fits for _, fits in found):
            return []
        hits = [hit for hit, _ in found]
        return (self._semantic.rerank(question, hits) if self._semantic else hits)[:limit]

    def close(self) -> None:
        if self._semantic:
            self._semantic.close()

    def _candidates(
        self, question: str, filter: StatuteFilter | None, condition: Condition, limit: int
    ) -> list[Candidate]:
        named = [
            found for key in (filter.instruments if filter else ()) if (found := self._corpus.instrument(key))
        ]
        languages = (
            {code for instrument in named for code in instrument.languages} if filter else self._tables
        )
        # Within an instrument, its own name says nothing about which provision is meant.
        names = " ".join(
            name for instrument in named for name in (*instrument.titles.values(), *instrument.aliases)
        )
        queries = {
            code: Query(question, code, table.vocabulary, names)
            for code, table in self._tables.items()
            if code in languages
        }
        best_known = max((query.known for query in queries.values()), default=0)
        vector: Any = self._semantic.embed(question) if self._semantic and question.strip() else None
        cited = (
            {(scope.instrument, a) for scope in filter.include for a in scope.articles} if filter else set()
        )
        clause, candidates = where(condition), []
        for code, query in queries.items():
            table, rows = self._tables[code], []
            if query.matches and query.known >= best_known - LANGUAGE_MARGIN:
                rows += table.matching(list(query.matches), clause, max(BY_WORDS, 5 * limit))
            if vector is not None:
                rows += table.nearest(vector, clause, max(BY_MEANING, limit))
            if cited:
                rows += table.admitted(clause, BY_WORDS)
            for row in rows:
                instrument = self._corpus.instrument(row["instrument"])
                if instrument and holds(condition, row):
                    signals = ranking.signals_of(query, row, instrument)
                    cosine = 0.0 if vector is None else float(vector @ row["vector"])
                    fits = ranking.fits(signals, cosine) or (row["instrument"], row["article"]) in cited
                    candidates.append(Candidate(ranking.score(signals, cosine), fits, code, row))
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def _hits(self, candidates: list[Candidate], day: date) -> Iterator[tuple[Hit, bool]]:
        """One for each provision. The corpus, not the store, has the last word on what is in force."""
        seen = set()
        for score, fits, language, row in candidates:
            if (key := (row["instrument"], row["article"])) not in seen:
                seen.add(key)
                if hit := hit_of(self._corpus, row, language, day, score):
                    yield hit, fits
