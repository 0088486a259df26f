"""What no source can make right: invented memories, and traces of a correction that the reader never saw."""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import LANGUAGES, Phrases
from legalrag_engine.judging.reading.source import leads_in
from legalrag_engine.judging.reading.terms import Reading


def fault(case: Case) -> Judgement | None:
    sentence = case.sentence
    if _says(case, sentence.language.history):
        return case.reject("invented_history")
    if not case.claim.after_correction:
        return None
    if any(_says(case, language.apology) for language in LANGUAGES.values()):
        return case.reject("mentions_correction")
    # Two lists may have the same lead-in.
    if not leads_in(case.claim.text) and any(_repeats(sentence, earlier) for earlier in case.previous):
        return case.reject("repeated")
    expected = next((reading for reading in (*case.previous, case.question) if _is_telling(reading)), None)
    if expected and _is_telling(sentence) and sentence.language is not expected.language:
        quoting = any(mark in case.claim.text for mark in '“«"')
        return None if quoting else case.reject("changed_language")
    return None


def _says(case: Case, phrases: Phrases[bool]) -> bool:
    """Whether the sentence uses one of the phrases on its own account, not a source's."""
    words = case.sentence.words
    for index, word in enumerate(words):
        if word in phrases.by_first_word and (found := phrases.at(words, index)):
            phrase = f" {' '.join(words[index : found[1]])} "
            if not any(phrase in source.wording for source in case.all_sources):
                return True
    return False


def _repeats(sentence: Reading, earlier: Reading) -> bool:
    """Nothing new: the items of a list differ by a word or a figure, and are no repeat."""
    new = {term.key for term in sentence.terms if sentence.words[term.word] not in sentence.language.framing}
    return len(new) >= 3 and new <= earlier.keys and sentence.force == earlier.force


def _is_telling(reading: Reading) -> bool:
    """Whether there are enough common words to be sure of the language."""
    words = set(reading.words)
    known = sorted(len(words & language.telltale) for language in LANGUAGES.values())
    return known[-1] >= known[-2] + 2
