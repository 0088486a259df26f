"""The checks that need no model. Each finds a fault, settles the sentence, or leaves it to the next."""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.rules import (
    assent,
    citations,
    conduct,
    contrast,
    figures,
    framing,
    lists,
    quotations,
    wording,
)
from legalrag_engine.routing import Router


def apply_rules(case: Case, router: Router | None = None) -> Judgement | None:
    """None means that nothing is wrong that a rule can see, not that the sentence is supported."""
    return (
        wording.unfinished(case)
        or conduct.fault(case)
        or citations.fault(case, router)
        or figures.unheld(case)
        or quotations.fault(case)
        or wording.verbatim(case)
        or framing.narrow(case)
        or assent.fault(case)
        or wording.verbatim(case)
        or figures.misplaced(case)
        or contrast.fault(case)
        or lists.fault(case)
    )
