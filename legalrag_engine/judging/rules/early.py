"""Faults that show before a sentence has ended."""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.judging.reading.figures import OPENERS, RANGE_WORDS, Figure
from legalrag_engine.judging.rules.citations import holds_label
from legalrag_engine.judging.rules.figures import is_held, reject_figure

# Words that can still change a bare number: "5 clear working days", "20 per cent".
LOOKAHEAD = 4


def early_fault(claim: Claim) -> Judgement | None:
    """A complete figure or citation that nothing holds. `claim.text` must end after a whole word."""
    case = Case(claim)
    words = case.sentence.words
    for figure in case.sentence.figures:
        if not _is_complete(figure, words):
            continue
        if figure.is_label and not holds_label(case, figure):
            return case.reject("unknown_citation")
        if not is_held(case, figure):
            return reject_figure(case, figure)
    return None


def _is_complete(figure: Figure, words: list[str]) -> bool:
    rest = words[figure.end :]
    if figure.unit and not figure.is_label and figure.unit != "date" and not _ends_in_number(figure, words):
        return True  # more words can only make a unit stricter
    if len(rest) < (2 if figure.is_label else LOOKAHEAD):
        return False
    return figure.is_label or not (rest[0] in RANGE_WORDS and (rest[1] in OPENERS or rest[1][0].isdigit()))


def _ends_in_number(figure: Figure, words: list[str]) -> bool:
    last = words[figure.end - 1]
    return (
        last in OPENERS - {"cent", "cento", "ciento"} or last[0].isdigit() or last.startswith(("mil", "bil"))
    )
