"""The "Yes" or "No" that opens a sentence must agree with what the rest says about the question."""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import NOT, ONLY, UNLESS
from legalrag_engine.judging.reading.terms import Reading

RESTATED = 0.75  # of the question's terms, for the sentence to be about the same thing


def fault(case: Case) -> Judgement | None:
    sentence, core, question = case.sentence, case.core, case.question
    if core is sentence or not question.keys or question.force & (NOT | ONLY | UNLESS):
        return None  # after a negative question, either word may mean either
    vocabulary = sentence.language.words
    if core.force & (ONLY | UNLESS) or len(question.keys & core.keys) < RESTATED * len(question.keys):
        return None
    denies = any(term.force & NOT and term.key in question.keys for term in core.terms[: len(question.terms)])
    if sentence.words[0] in vocabulary["yes"] and sentence.gap(0).startswith(",") and denies:
        return case.reject("contradicted")
    if sentence.words[0] in vocabulary["no"] and sentence.gap(0).startswith(",") and _repeats(core, question):
        return case.reject("contradicted")
    return None


def _repeats(core: Reading, question: Reading) -> bool:
    return core.keys <= question.keys and core.force == question.force
