"""A claim as it passes down the cascade."""

from functools import cached_property, lru_cache

from legalrag_engine.errors import InputError
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.judging.reading.languages import Language
from legalrag_engine.judging.reading.passages import best_clause, passage
from legalrag_engine.judging.reading.source import Clause, read_source
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.results.sentence import Evidence


@lru_cache(maxsize=1024)
def read_context(text: str, likely: Language) -> Reading:
    """The question and earlier sentences come back with every claim of an answer."""
    return Reading(text, likely=likely)


class Case:
    """The rules narrow `sources` to those that the sentence cites, and `core` to what it asserts."""

    def __init__(self, claim: Claim) -> None:
        if not claim.sources:
            raise InputError("there is no source to judge the sentence against")
        self.claim = claim
        self.sources = self.all_sources = [read_source(document) for document in claim.sources]
        likely = self.sources[0].language
        self.question = read_context(claim.question, likely)
        self.sentence = self.core = Reading(
            claim.text, likely=self.question.language if claim.question else likely
        )
        self.cited: set[int] = set()  # the sentence's words that belong to a citation

    @cached_property
    def previous(self) -> list[Reading]:
        return [read_context(text, self.sentence.language) for text in self.claim.previous]

    @cached_property
    def clause(self) -> Clause | None:
        return best_clause(self.core.keys, self.sources)

    @cached_property
    def follows_clause(self) -> bool:
        """Whether the sentence is that clause reworded, so that a small difference is a change of sense."""
        if self.clause is None:
            return False
        said, held = self.core.keys, self.clause.reading.keys
        return len(said & self.clause.reach) >= 0.7 * len(said) and len(said & held) >= 0.4 * len(held)

    @property
    def core_text(self) -> str:
        return self.core.text[self.core.start : self.core.end].strip()

    def closest(self, clause: Clause | None = None) -> tuple[Evidence, ...]:
        clause = clause or self.clause
        return (passage(clause),) if clause else ()

    def reject(self, reason: str, clause: Clause | None = None) -> Judgement:
        return Judgement("CONTRADICTION", reason, None, self.closest(clause))
