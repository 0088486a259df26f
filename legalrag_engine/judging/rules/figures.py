"""A figure must be in a source, with its unit, and belong there to the same thing."""

from collections.abc import Sequence

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.figures import Figure
from legalrag_engine.judging.reading.passages import best_clause
from legalrag_engine.judging.reading.source import Clause, Source
from legalrag_engine.judging.reading.terms import Reading

REACH = 8  # terms on each side that can tell what a figure belongs to


def agree(said: Figure, held: Figure) -> bool:
    if said.quantity == held.quantity:
        # Days are calendar days unless called working days; a sentence may leave the kind out.
        return not said.days or said.days == (held.days or "calendar")
    bare = not said.unit or (not held.unit and not said.days and (said.unit == "year" or said.value > 60))
    return bare and said.value == held.value and held.unit != "date" and not held.is_label


def in_sources(figure: Figure, sources: Sequence[Source]) -> bool:
    return any(
        any(agree(figure, held) for _, _, held in source.figures)
        or any(agree(figure, held) for held in source.heading.figures)
        or (not figure.unit and figure.value in source.numbers)
        for source in sources
    )


def is_held(case: Case, figure: Figure) -> bool:
    return (
        not figure.firm
        or figure.is_label
        or in_sources(figure, case.all_sources)
        or any(
            agree(figure, asked) or figure.value == asked.value * asked.is_label
            for asked in case.question.figures
        )
    )


def unheld(case: Case) -> Judgement | None:
    for figure in case.sentence.figures:
        if not is_held(case, figure):
            return reject_figure(case, figure)
    return None


def reject_figure(case: Case, figure: Figure) -> Judgement:
    """Point at the figure that should have been there."""
    rivals = {
        held.key
        for source in case.sources
        for _, _, held in source.figures
        if figure.unit and held.dimension == figure.dimension
    }
    return case.reject("wrong_figure", best_clause(case.core.keys, case.sources, holding=rivals))


def misplaced(case: Case) -> Judgement | None:
    """What the sentence asserts cannot rest on the question's figure, nor on one meant for something else."""
    core = case.core
    for place, term in enumerate(core.terms):
        figure = term.figure
        if figure is None or (figure.firm and not figure.unit and _is_cited(case, term.word)):
            continue
        if figure.firm and not in_sources(figure, case.sources):
            return reject_figure(case, figure)
        own, rival, rival_clause = 0.0, 0.0, None
        for source in case.sources:
            for clause, at, held in source.figures:
                if agree(figure, held):
                    own = max(own, 0.01, _fit(core, place, clause, at))
                elif held.dimension == figure.dimension and (fit := _fit(core, place, clause, at)) > rival:
                    rival, rival_clause = fit, clause
        sure = bool(own and figure.unit)  # a bare number, or a word that may be none, needs more
        if rival > 1.3 * own + (0.7 if sure else 2.0) and (sure or case.follows_clause):
            return case.reject("wrong_figure", rival_clause)
    return None


def _is_cited(case: Case, word: int) -> bool:
    start = case.core.spans[word][0]
    return any(case.sentence.spans[cited][0] == start for cited in case.cited)


def _fit(sentence: Reading, place: int, clause: Clause, at: int) -> float:
    """How much of what stands near the sentence's figure stands near the source's."""
    held = clause.reading.terms
    distances: dict[str, int] = {}
    for index in range(max(at - 2 * REACH, 0), min(at + 2 * REACH + 1, len(held))):
        if index != at and abs(index - at) < abs(distances.get(held[index].key, 99)):
            distances[held[index].key] = index - at
    fit = 0.0
    for index in range(max(place - REACH, 0), min(place + REACH + 1, len(sentence.terms))):
        term = sentence.terms[index]
        if index != place and term.key in clause.reach and term.key != held[at].key:
            there = distances.get(term.key)
            closeness = 0.4 if there is None else _weight(there) * (1 if there * (index - place) > 0 else 0.7)
            fit += _weight(index - place) * max(closeness, 0.3)
    return fit


def _weight(distance: int) -> float:
    return 1 / (0.8 + 0.2 * abs(distance))
