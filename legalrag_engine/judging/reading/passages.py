"""The lexical choice of passage."""

from collections.abc import Iterable, Sequence, Set

from legalrag_engine.errors import InputError
from legalrag_engine.judging.reading.source import Clause, Source, read_source
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.results.document import Document
from legalrag_engine.results.sentence import Evidence

HEADING_WORDS = 7
MAIN_RULE = 3.0  # a provision opens with its rule; later clauses repeat its words in details and exceptions
ON_TOPIC = 0.25  # of a question's terms, for the sources to be about it
ANSWER_WORDS = 60


def closest_passage(text: str, sources: Sequence[Document]) -> Evidence:
    """The whole clauses, with what governs them, that share most with `text`; the first if none does."""
    if not sources:
        raise InputError("there is no source to take a passage from")
    read = [read_source(document) for document in sources]
    clause = best_clause(Reading(text, likely=read[0].language).keys, read)
    return passage(clause) if clause else read[0].span(0, len(sources[0].text))


def answering_passage(question: str, sources: Sequence[Document]) -> Evidence | None:
    """The passage most likely to answer the question, and what follows it; None if it is off their topic."""
    read = [read_source(document) for document in sources]
    keys = Reading(question, likely=read[0].language).keys
    asked, held = {key[:5] for key in keys}, {key[:5] for source in read for key in source.holders}
    clause = best_clause(keys, read, opening=MAIN_RULE)
    if clause is None or not asked or len(asked & held) < ON_TOPIC * len(asked):
        return None
    found, source = passage(clause), clause.source
    for following in source.clauses[clause.number + 1 :]:
        if len(found.text.split()) >= ANSWER_WORDS:
            break
        found = source.span(found.start, max(found.end, passage(following).end))
    return found


def best_clause(
    keys: Iterable[str], sources: Sequence[Source], holding: Set[str] = frozenset(), opening: float = 1.0
) -> Clause | None:
    """Of the clauses that share a term, one that also holds a term of `holding` comes first.

    `opening` multiplies the score of each source's first clause and its list.
    """
    scores: dict[Clause, float] = {}
    for key in sorted(keys):  # a fixed order, so that ties fall the same way in every process
        holders = [clause for source in sources for clause in source.holders.get(key, ())]
        weight = 0.5 + 1 / len(holders) if holders else 0
        for clause in holders:
            scores[clause] = scores.get(clause, 0) + (weight if key in clause.reading.keys else 0.8 * weight)
    for first in (source.clauses[0] for source in sources if source.clauses and opening != 1):
        scores |= {clause: opening * scores[clause] for clause in (first, *first.items) if clause in scores}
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
