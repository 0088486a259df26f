"""Ranked provisions for a question that cites none."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from legalrag_engine.encoding import ModelWorker
from legalrag_engine.errors import InputError
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import ranking
from legalrag_engine.retrieval.candidates import Candidate, CandidateFinder
from legalrag_engine.retrieval.filter import StatuteFilter, as_day
from legalrag_engine.retrieval.hit import Hit, hit_of
from legalrag_engine.retrieval.preparing import prepare
from legalrag_engine.retrieval.semantic import Semantic

SHORTLIST = 20


class Searcher:
    """Safe to share between threads. It builds the corpus's search store if that is missing."""

    def __init__(self, corpus: Corpus, worker: ModelWorker | None = None, *, vectors: bool = True) -> None:
        """Where the store has vectors, their encoder runs in `worker`, or in a process of its own."""
        self._corpus = corpus
        manifest = prepare(corpus)
        self._semantic = Semantic(manifest.encoder, worker) if vectors and manifest.encoder else None
        self._finder = CandidateFinder(corpus, manifest, vectors=bool(self._semantic))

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
        question = question.encode(errors="replace").decode()  # no tokenizer takes a lone surrogate
        day = as_day(as_of) or (filter.as_of if filter else None) or date.today()
        semantic = self._semantic if question.strip() else None
        vector = semantic.embed(question) if semantic else None
        candidates = self._finder.find(question, vector, filter, day, at_least=5 * limit)
        shortlist = list(islice(self._hits(candidates, day), max(limit, SHORTLIST)))
        if not any(ranking.fits(candidate, filter is not None) for _, candidate in shortlist):
            return []
        hits = [hit for hit, _ in shortlist]
        return (semantic.rerank(question, hits) if semantic else hits)[:limit]

    def close(self) -> None:
        if self._semantic:
            self._semantic.close()

    def _hits(self, candidates: list[Candidate], day: date) -> Iterator[tuple[Hit, Candidate]]:
        """One for each provision. The corpus, not the store, has the last word on what is in force."""
        seen = set()
        for score, candidate in ranking.ranked(candidates):
            row = candidate.row
            if (key := (row["instrument"], row["article"])) not in seen:
                seen.add(key)
                if hit := hit_of(self._corpus, row, candidate.language, day, score):
                    yield hit, candidate
