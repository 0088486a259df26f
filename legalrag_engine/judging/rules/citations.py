"""A citation must be held by a source or the question, and ties the sentence to the source that it names."""

from typing import TYPE_CHECKING

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.figures import Figure

if TYPE_CHECKING:
    from legalrag_engine.routing import Router


def fault(case: Case, router: "Router | None") -> Judgement | None:
    if any(figure.is_label and not holds_label(case, figure) for figure in case.sentence.figures):
        return case.reject("unknown_citation")
    return None


def holds_label(case: Case, label: Figure) -> bool:
    """The loosest test, and the one that an unfinished citation can already fail."""
    return any(
        # Many codes leave their paragraphs unnumbered.
        label.value in source.numbers or (label.unit == "sublabel" and label.value <= len(source.clauses))
        for source in case.all_sources
    ) or any(figure.value == label.value for figure in case.question.figures)
