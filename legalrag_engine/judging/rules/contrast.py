"""The sentence follows a clause, but changes its modal, its negation or a direction, or drops its exception.

Each check fires only where the neighbouring terms show that both speak of the same thing, and nothing
else in the sentence could make up for the change. The rest is left to the model.
"""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import CONDITION, HEDGE, MAY, MUST, NOT, ONLY, UNLESS
from legalrag_engine.judging.reading.source import Clause
from legalrag_engine.judging.reading.terms import Reading, Term

NEIGHBOURS = 3
_LIMITS = NOT | ONLY | UNLESS


def fault(case: Case) -> Judgement | None:
    clause = case.clause
    if clause is None:
        return None
    core = case.core
    said, held = core.keys, clause.reading.keys
    shared = len(said & clause.reach)
    if shared < 0.85 * len(said) and (shared < 0.5 * len(said) or len(said & held) < 0.35 * len(held)):
        return None  # too free a rewording for a rule to follow
    forced = {
        term.key for member in (*clause.lead_ins, clause) for term in member.reading.terms if term.force
    }
    for place, term in enumerate(core.terms):
        if term.pole and (found := _reversed(case, place, term)):
            return case.reject("contradicted", found)
        if (term.force & (NOT | MAY | MUST) or term.key in forced) and (
            found := _changed_force(case, place, term)
        ):
            return case.reject("contradicted", found)
        if (
            term.force & (MAY | MUST)
            and term.key not in clause.reach
            and _swapped_in_slot(case, place, clause)
        ):
            return case.reject("contradicted")
    hedged = case.sentence.force & HEDGE
    return case.reject("dropped_exception") if not hedged and _drops_exception(core, clause) else None


def _fit(core: Reading, place: int, clause: Clause, at: int) -> int:
    """How many of a term's neighbours are the source term's too, on the same side."""
    said, held = core.terms, clause.reading.terms
    before = {term.key for term in held[max(at - NEIGHBOURS, 0) : at]}
    after = {term.key for term in held[at + 1 : at + NEIGHBOURS + 1]}
    return sum(term.key in before for term in said[max(place - NEIGHBOURS, 0) : place]) + sum(
        term.key in after for term in said[place + 1 : place + NEIGHBOURS + 1]
    )


def _least_fit(case: Case) -> int:
    return max(min(2 if case.follows_clause else 3, len(case.core.terms) - 1), 1)


def _places(case: Case, place: int, key: str | int) -> list[tuple[int, Clause, int]]:
    return [
        (_fit(case.core, place, clause, at), clause, at)
        for source in case.sources
        for clause, at in source.places.get(key, ())
    ]


def _negations_before(reading: Reading, place: int) -> tuple[bool, bool]:
    """Whether a negation stands right before a term, and whether one stands near."""
    near = reading.terms[max(place - NEIGHBOURS, 0) : place + 1]
    return bool(near[-1].force & NOT), any(term.force & NOT for term in near)


def _reversed(case: Case, place: int, term: Term) -> Clause | None:
    """Higher for lower, before for after, the employer for the employee."""
    negations = _negations_before(case.core, place)
    best, best_clause, agreeing = _least_fit(case) - 1, None, 0
    for pole in (term.pole, -term.pole):
        for fit, clause, at in _places(case, place, pole):
            held = _negations_before(clause.reading, at)
            if pole == -term.pole and held == negations and fit > best:
                best, best_clause = fit, clause
            elif pole == term.pole or held != negations:
                agreeing = max(agreeing, fit)
    return best_clause if best > agreeing else None


def _changed_force(case: Case, place: int, term: Term) -> Clause | None:
    places = _places(case, place, term.key)
    best = max((fit for fit, _, _ in places), default=0)
    if best < _least_fit(case):
        return None
    closest = [(clause, clause.reading.terms[at]) for fit, clause, at in places if fit == best]
    conflicts = all(_conflict(case.core, term, clause, held) for clause, held in closest)
    return closest[0][0] if conflicts else None


def _swapped_in_slot(case: Case, place: int, clause: Clause) -> bool:
    """The verb is reworded, so the modal is compared with the one that stands in its place."""
    core, terms = case.core, clause.reading.terms
    fits = [
        (_fit(core, place, clause, at), term) for at, term in enumerate(terms) if term.force & (MAY | MUST)
    ]
    best = max((fit for fit, _ in fits), default=0)
    closest = (term for fit, term in fits if fit == best)
    return best >= _least_fit(case) and all(
        _swaps_modal(core, core.terms[place], clause, term) for term in closest
    )


def _swaps_modal(core: Reading, said: Term, clause: Clause, held: Term) -> bool:
    swapped = {said.force & (MAY | MUST), held.force & (MAY | MUST)} == {MAY, MUST}
    # "May not" is "shall not", and "may only" is close to "must".
    return swapped and not (said.force | held.force) & NOT and not (core.force ^ clause.reading.force) & ONLY


def _conflict(core: Reading, said: Term, clause: Clause, held: Term) -> bool:
    readings = [member.reading for member in (*clause.lead_ins, clause)]
    if not (said.force ^ held.force) & NOT:
        return _swaps_modal(core, said, clause, held)
    if (clause.reading.force ^ core.force) & (UNLESS | ONLY):
        return False  # "may, if" and "may only" both stand for "shall not, unless"
    limits, held_limits = _limits([core]), _limits(readings)
    held_poles = {term.pole for reading in readings for term in reading.terms}
    if any(term.pole and term.pole not in held_poles for term in core.terms):
        return False  # "not after" for "within"
    if said.force & NOT:
        return limits - held_limits == {said.key} and not _others(held_limits - limits, core, readings, held)
    return limits <= held_limits and not _others(held_limits - limits - {held.key}, core, readings, held)


def _limits(readings: list[Reading]) -> set[str]:
    """The terms that are negated, restricted, or negative in themselves."""
    return {
        term.key
        for reading in readings
        for term in reading.terms
        if term.force & _LIMITS or reading.words[term.word] in reading.language.words["negative"]
    }


def _others(unmatched: set[str], core: Reading, readings: list[Reading], held: Term) -> bool:
    """Whether a limit of the source that the sentence lacks could have moved or cancelled out."""
    return any(
        term.key in unmatched and (term.key in core.keys or abs(term.word - held.word) < 8)
        for reading in readings
        for term in reading.terms
    )


def _drops_exception(core: Reading, clause: Clause) -> bool:
    held = clause.reading
    if held.forces.get(len(core.words), 0) & CONDITION and held.words[: len(core.words)] == core.words:
        return True  # word for word, and stopping just before the "if"
    if (held.force ^ core.force) & NOT and core.force & MAY:
        return False  # it may state the exception itself
    if not held.force & UNLESS or core.force & UNLESS or len(core.keys & clause.reach) < 0.7 * len(core.keys):
        return False
    if core.force & (CONDITION | ONLY) & ~held.force:
        return False
    start = next(word for word, force in held.forces.items() if force & UNLESS)
    before = [term.key for term in held.terms if term.word < start]
    if before:
        end = next((word for word in range(start, len(held.words)) if ";" in held.gap(word)), len(held.words))
        rule = before[-6:]
    else:
        end = next(
            (word for word in range(start + 1, len(held.words)) if "," in held.gap(word)), len(held.words)
        )
        rule = [term.key for term in held.terms if term.word > end][:6]
    exception = {term.key for term in held.terms if start < term.word <= end}
    exception -= {term.key for term in held.terms if not start < term.word <= end}
    restated = sum(key in core.keys for key in rule) >= max(3, 0.65 * len(rule))
    return restated and bool(exception) and len(exception & core.keys) < 0.25 * len(exception)
