"""How a sentence was put together from its sources' words.

An NLI model passes nearly anything made of the evidence's words. A right sentence of that kind copies
one stretch of one clause; a garbled one splices stretches, repeats them, or leaves a condition behind.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.reading.languages import CONDITION, ONLY, UNLESS
from legalrag_engine.judging.reading.source import Clause
from legalrag_engine.judging.rules.lists import lost_items

NAMES = ("copied", "asked", "in_one_clause", "splices", "repeats", "lost_condition", "lost_items")
SHORT_SKIP = 4  # terms that a copy may leave out, and still be one stretch
CONDITION_TERMS = 4  # those after an "if" that tell it from another


def measure_alignment(case: Case) -> dict[str, float]:
    """The sentence must have a term, and its sources a clause."""
    core, keys = case.core, _asserted_terms(case)
    said = set(keys)
    clauses = [clause for source in case.sources for clause in source.clauses]
    best = max(clauses, key=lambda clause: len(said & clause.reach) - len(clause.reading.words) / 500)
    readings = [member.reading for member in (*best.lead_ins, best, *best.items)]
    words = _stretches(core.words, [word for clause in clauses for word in clause.reading.words])
    terms = _stretches(keys, [term.key for clause in clauses for term in clause.reading.terms])
    phrases = [stretch for stretch in terms if len(stretch) > 1]
    return {
        "copied": max(map(len, words), default=0) / len(core.words),
        "asked": sum(key in case.question.keys for key in keys) / len(keys),
        "in_one_clause": sum(any(key in reading.keys for reading in readings) for key in keys) / len(keys),
        "splices": math.log1p(sum(not 0 <= b.start - a.stop <= SHORT_SKIP for a, b in pairwise(phrases))),
        "repeats": math.log1p(len(keys) - 1 - len(set(pairwise(keys)))),
        "lost_condition": _lost_condition(best, said),
        "lost_items": lost_items(best, said),
    }


def _asserted_terms(case: Case) -> list[str]:
    """Without those that only name the source."""
    core = case.core
    cited = {case.sentence.spans[word] for word in case.cited}
    asserted = [
        term.key
        for term in core.terms
        if any(term.key in source.places for source in case.sources)
        or not (
            core.spans[term.word] in cited
            or core.words[term.word] in core.language.framing
            or any(term.key in source.heading.keys for source in case.sources)
        )
    ]
    return asserted or [term.key for term in core.terms]


def _stretches(said: Sequence[str], held: Sequence[str]) -> list[range]:
    """The parts of `held` that `said` copies, in its order, each as long as it can be."""
    places = defaultdict(list)
    for place, item in enumerate(held):
        places[item].append(place)
    stretches, done = [], 0
    while done < len(said):
        starts, length = places[said[done]], 1
        while done + length < len(said) and (
            longer := [
                s for s in starts if s + length < len(held) and held[s + length] == said[done + length]
            ]
        ):
            starts, length = longer, length + 1
        stretches += [range(start, start + length) for start in starts[:1]]
        done += length
    return stretches


def _lost_condition(clause: Clause, said: set[str]) -> float:
    """How much the sentence lacks of the clause's worst-kept "if", "unless" or "only"."""
    reading = clause.reading
    conditions = (
        [term.key for term in reading.terms if term.word > word][:CONDITION_TERMS]
        for word, force in reading.forces.items()
        if force & (CONDITION | UNLESS | ONLY)
    )
    return max((sum(key not in said for key in keys) / len(keys) for keys in conditions if keys), default=0.0)
