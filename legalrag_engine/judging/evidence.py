"""Choosing what a model judge reads: the few clauses that best cover the sentence's words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from legalrag_engine.encoding import Model
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.reading.source import Clause
from legalrag_engine.results.sentence import Evidence

ENOUGH_WORDS = 50  # neighbours fill a shorter window up to this
MOST_WORDS = 110  # another passage joins only while the evidence is shorter
WORTH_ADDING = 0.25  # the similarity that another passage must add, summed over words


class Selection(NamedTuple):
    clauses: list[Clause]  # in the sources' order
    similarity: NDArray[np.float32]  # each term's MaxSim in those clauses

    @property
    def text(self) -> str:
        return " ".join(" ".join(clause.text for clause in self.clauses).split())

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        sources = dict.fromkeys(clause.source for clause in self.clauses)
        return tuple(
            span
            for source in sources
            for span in source.evidence(c for c in self.clauses if c.source is source)
        )


async def select_evidence(case: Case, encoder: Model) -> Selection:
    """The sentence must have a term, and its sources a clause."""
    core = case.core
    clauses = [clause for source in case.sources for clause in source.clauses]
    words = [
        (
            core.spans[term.word][0] - core.start,
            core.spans[term.figure.end - 1 if term.figure else term.word][1] - core.start,
        )
        for term in core.terms
    ]
    windows = [(s.document.text, [(clause.start, clause.end) for clause in s.clauses]) for s in case.sources]
    similarity = await encoder.call("align", (core.text[core.start : core.end], words, windows))
    # The same stem or figure is worth more than any likeness.
    exact = np.array([[term.key in clause.reading.keys for clause in clauses] for term in core.terms])
    return _cover(case, clauses, similarity, np.where(exact, 0.7 + 0.3 * similarity, 0.8 * similarity))


def _cover(
    case: Case, clauses: list[Clause], similarity: NDArray[np.float32], match: NDArray[np.float32]
) -> Selection:
    column = {clause: index for index, clause in enumerate(clauses)}
    match = match.copy()
    for clause in clauses:
        for lead_in in clause.lead_ins:
            np.maximum(
                match[:, column[clause]], 0.95 * match[:, column[lead_in]], out=match[:, column[clause]]
            )
    cost = np.array([len(clause.reading.words) for clause in clauses]) / 400
    chosen: set[Clause] = set()
    covered = np.zeros(len(match), np.float32)
    while _length(chosen) < MOST_WORDS:
        gain = np.maximum(match - covered[:, None], 0).sum(axis=0) - cost
        best = int(gain.argmax())
        if chosen and (gain[best] < WORTH_ADDING or _length(chosen | {clauses[best]}) > 1.3 * MOST_WORDS):
            break
        chosen |= set(_widened(clauses[best]))
        covered = np.maximum(covered, match[:, [column[clause] for clause in chosen]].max(axis=1))
    # A short clause leans on the one before it, and a pronoun in the sentence does too.
    for step in (-1, 1, -2, 2):
        for clause in sorted(chosen, key=column.__getitem__):
            if 0 <= clause.number + step < len(clause.source.clauses):
                wider = chosen | set(_widened(clause.source.clauses[clause.number + step]))
                chosen = wider if _length(wider) <= ENOUGH_WORDS else chosen
    ordered = sorted(chosen, key=column.__getitem__)
    return Selection(ordered, similarity[:, [column[clause] for clause in ordered]].max(axis=1))


def _widened(clause: Clause) -> list[Clause]:
    governed = clause.governed()
    return governed if _length(set(governed)) <= 2 * MOST_WORDS else [*clause.lead_ins[-2:], clause]


def _length(clauses: set[Clause]) -> int:
    return sum(len(clause.reading.words) for clause in clauses)
