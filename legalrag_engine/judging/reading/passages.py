"""The lexical choice of passage."""

from collections.abc import Iterable, Sequence, Set

from legalrag_engine.errors import InputError
from legalrag_engine.judging.reading.source import Clause, Source, read_source
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.results.document import Document
from legalrag_engine.results.sentence import Evidence

HEADING_WORDS = 7


def closest_passage(text: str, sources: Sequence[Document]) -> Evidence:
    """The whole clauses, with what governs them, that share most with `text`; the first if none does."""
    if not sources:
        raise InputError("there is no source to take a passage from")
    read = [read_source(document) for document in sources]
    clause = best_clause(Reading(text, likely=read[0].language).keys, read)
    return passage(clause) if clause else read[0].span(0, len(sources[0].text))


def best_clause(
    keys: Iterable[str], sources: Sequence[Source], holding: Set[str] = frozenset()
) -> Clause | None:
    """Of the clauses that share a term, one that also holds a term of `holding` comes first."""
    scores: dict[Clause, float] = {}
    for key in sorted(keys):  # a fixed order, so that ties fall the same way in every process
        holders = [clause for source in sources for clause in source.holders.get(key, ())]
        weight = 0.5 + 1 / len(holders) if holders else 0
        for clause in holders:
            scores[clause] = scores.get(clause, 0) + (weight if key in clause.reading.keys else 0.8 * weight)
    candidates = (
        [clause for clause in scores if not holding.isdisjoint(clause.reading.keys)] if holding else []
    )
    best = max(
        candidates or scores,
        key=lambda clause: scores[clause] - len(clause.reading.words) / 500,
        default=None,
    )
    if best is None:
        best = next((clause for source in sources for clause in source.clauses), None)
    # A heading names the subject and says nothing: take what follows it.
    while best and _is_heading(best) and best.number + 1 < len(best.source.clauses):
        best = best.source.clauses[best.number + 1]
    return best


def passage(clause: Clause) -> Evidence:
    """One unbroken span, so that it can be quoted."""
    clauses = clause.governed(budget=120)
    last = clauses[-1].items[-1] if clauses[-1].items else clauses[-1]
    return clause.source.span(clauses[0].start, last.end if last.end - clause.end < 1500 else clauses[-1].end)


def _is_heading(clause: Clause) -> bool:
    reading = clause.reading
    if clause.lead_ins or clause.items or reading.force or len(reading.words) > 2 * HEADING_WORDS:
        return False
    numbered = any(figure.is_label and figure.first <= 2 for figure in reading.figures)
    unfinished = clause.text[-1] not in '.;!?»”")'
    return clause.text.startswith("#") or (len(reading.words) <= HEADING_WORDS and (numbered or unfinished))
