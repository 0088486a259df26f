"""Verdicts from the wording alone."""

import re

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.source import Clause

COVERED = 0.8  # of a sentence's terms, for the rules to pass it with no model behind them
_FULL_STOP = re.compile(r"[^\W\d]{4}\W?[.!]\W?$")  # not that of a number or an abbreviation


def verbatim(case: Case) -> Judgement | None:
    """Pass whole clauses, word for word, when what governs them is in the answer too."""
    words = case.core.words
    wording = f" {' '.join(words)} "
    if len(words) < 2 or case.claim.text.rstrip().endswith("?"):
        return None
    for source in case.sources:
        if wording not in source.wording:
            continue
        for clause in source.clauses:
            run = _run(clause, words) if clause.reading.words[0] == words[0] else []
            if run and all(_is_governed(case, member, run) for member in run):
                return Judgement("ENTAILMENT", None, 1.0, tuple(source.evidence({*clause.lead_ins, *run})))
    return None


def unfinished(case: Case) -> Judgement | None:
    """What the token limit cut off may be the "unless", or the rest of a figure."""
    claim = case.claim
    return case.reject("unfinished") if claim.cut_short and not _FULL_STOP.search(claim.text) else None


def by_overlap(case: Case) -> Judgement:
    """The last word where no model follows the rules: nearly every term must be in one or two passages."""
    missing = set(case.core.keys).difference(*(source.heading.keys for source in case.sources))
    total, evidence = len(missing), []
    clauses = [clause for source in case.sources for clause in source.clauses]
    for _ in range(2):
        clause = max(clauses, key=lambda clause: len(missing & clause.reach), default=None)
        if clause and len(missing & clause.reach) >= min(2, total):
            governed = clause.governed()
            missing = missing.difference(*(member.reach for member in governed))
            evidence += clause.source.evidence(governed)
    if not total or len(missing) > (1 - COVERED) * total + 1e-9:
        return case.reject("not_stated")
    return Judgement("ENTAILMENT", None, None, tuple(evidence))


def _run(first: Clause, words: list[str]) -> list[Clause]:
    """The clauses from `first` on that spell exactly these words."""
    run, done = [], 0
    for clause in first.source.clauses[first.number : first.number + len(words)]:
        if words[done : done + len(clause.reading.words)] != clause.reading.words:
            break
        run.append(clause)
        done += len(clause.reading.words)
    return run if done == len(words) else []


def _is_governed(case: Case, clause: Clause, run: list[Clause]) -> bool:
    if clause.exception and clause.exception not in run:
        return False
    if clause.items and clause.items[-1] not in run and case.claim.text.rstrip(" *_\n")[-1:] not in ":—–-":
        return False
    return all(
        lead_in in run or any(_ends_with(earlier.words, lead_in.reading.words) for earlier in case.previous)
        for lead_in in clause.lead_ins
    )


def _ends_with(words: list[str], ending: list[str]) -> bool:
    return words[-len(ending) :] == ending
