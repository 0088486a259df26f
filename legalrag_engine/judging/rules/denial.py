"""A sentence may name the question's false figure in order to deny it."""

import re

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.reading.languages import NOT
from legalrag_engine.judging.reading.passages import best_clause
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.judging.rules.figures import agree, in_sources

_BUT = (["but"], ["sino"], ["ma"], ["bensi"], ["mais"])
_LOOSE_END = re.compile(r"[\s,]*(?:\b(?:and|y|e|et)\s*)?\.$")


def drop_denied_figure(case: Case) -> None:
    """Of "not six months but three", where the six is the question's, only the three is asserted."""
    core = case.core
    for figure in core.figures:
        if (
            not figure.firm
            or figure.is_label
            or not any(agree(figure, asked) for asked in case.question.figures)
        ):
            continue
        denial = next(
            (w for w, force in core.forces.items() if force == NOT and 0 < figure.first - w <= 4), None
        )
        if denial is None or any(term.pole and denial < term.word < figure.first for term in core.terms):
            continue
        instead = ""
        if not any(other is not figure and other.firm for other in core.figures if not other.is_label):
            # A bare "it is not six months" holds if the source's own period would.
            clause = best_clause(core.keys, case.sources)
            rival = (
                next((f for f in clause.reading.figures if f.dimension == figure.dimension), None)
                if clause
                else None
            )
            if not clause or not rival or in_sources(figure, case.sources):
                return
            instead = clause.reading.written(rival.first, rival.end)
        end = figure.end + (core.words[figure.end : figure.end + 1] in _BUT)
        between = [
            core.written(word, word + 1)
            for word in range(denial + 1, figure.first)
            if core.words[word] != "pas"
        ]
        parts = [
            core.text[core.start : core.spans[denial][0]],
            *between,
            instead,
            core.text[core.spans[end - 1][1] : core.end],
        ]
        case.core = Reading(_LOOSE_END.sub(".", " ".join(" ".join(parts).split())), likely=core.language)
        return
