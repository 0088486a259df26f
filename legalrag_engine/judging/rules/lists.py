"""Where a rule's conditions are a list joined by "and", no one of them is enough."""

import re

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import CONDITION, HEDGE, ONLY
from legalrag_engine.judging.reading.source import Clause

_GOES_ON = re.compile(r"\b(?:and|y|e|ed|et)\W*$")


def fault(case: Case) -> Judgement | None:
    clause, core = case.clause, case.core
    if clause is None or not clause.lead_ins or not case.follows_clause:
        return None
    lead_in = clause.lead_ins[-1]
    siblings = [item for item in lead_in.items if item.lead_ins[-1] is lead_in]
    cumulative = lead_in.reading.force & CONDITION and any(_GOES_ON.search(s.text[-8:]) for s in siblings)
    # "Only if" makes the condition necessary, which it is.
    enough = core.force & CONDITION and not case.sentence.force & (ONLY | HEDGE)
    if cumulative and enough and not _GOES_ON.search(case.claim.text) and lost_items(clause, core.keys):
        return case.reject("dropped_exception")
    return None


def lost_items(clause: Clause, said: set[str]) -> float:
    """Where the sentence states a lead-in with one item, the share of the other items that it leaves out."""
    if not clause.lead_ins:
        return 0.0
    lead_in = clause.lead_ins[-1]
    opening = lead_in.reading.keys - clause.reading.keys
    others = [own for item in lead_in.items if (own := item.reading.keys - clause.reach)]
    if not others or len(opening & said) <= len(opening) / 2:
        return 0.0
    return sum(len(own & said) < len(own) / 2 for own in others) / len(others)
