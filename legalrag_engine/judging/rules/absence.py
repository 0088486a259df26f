"""Sentences that say what the sources do not say."""

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import MAY, NOT
from legalrag_engine.judging.reading.terms import Reading


def extent(sentence: Reading, first: int, end: int) -> int:
    """The word after "the source does not say …", which stops where another clause starts; 0 if there is none."""
    words, vocabulary = sentence.words, sentence.language.words
    negation = next(
        (word for word, force in sentence.forces.items() if force & NOT and first <= word < end), None
    )
    if negation is None:
        return 0
    reported = [
        word
        for word in words[negation + 1 : negation + 6]
        if word in vocabulary["say"] or word.startswith("informa")
    ]
    before = [term.word for term in sentence.terms if first <= term.word < negation]
    about_source = all(
        words[word] in sentence.language.framing or sentence.text[sentence.spans[word][0]].isupper()
        for word in before
    )
    speaker = words[negation - 1 : negation] == ["i"] or (
        not before and sentence.forces.get(negation + 1, 0) & MAY
    )
    names_source = not vocabulary["source"].isdisjoint(words[first:end])
    subject = not vocabulary["source"].isdisjoint(words[first:negation]) or not before
    # "The fee is not stated in the text" has its subject first.
    passive = bool(reported) and not vocabulary["source"].isdisjoint(words[negation : negation + 7])
    if not reported or not ((about_source and (speaker or (names_source and subject))) or passive):
        return 0
    if any(
        figure.first < negation and figure.firm and not figure.is_label
        for figure in sentence.figures
        if figure.first >= first
    ):
        return 0
    if not about_source and any(mark in sentence.written(first, negation + 1) for mark in ",;:"):
        return 0
    for word in range(negation + 1, end):
        joined = words[word] in ("and", "y", "e", "et") and any(at > word for at in sentence.forces)
        if words[word] in vocabulary["turn"] or joined:
            return min(word + 1, end)
        if any(mark in sentence.gap(word) for mark in ",;:—("):
            return word + 1
    return end


def refuted(case: Case, first: int, end: int) -> Judgement | None:
    """Reject the statement if one passage holds all that it calls missing."""
    sentence = case.sentence
    topic, dimension = _topic(sentence, first, end, case.cited)
    if not topic and not dimension:
        topic, dimension = _topic(case.question, 0, len(case.question.words), set())
    for source in case.sources:
        wanted = topic - source.heading.keys
        # Across languages no word can be matched: a period or an amount of the kind asked for counts against it.
        if source.language is not sentence.language:
            wanted = set()
        for clause in source.clauses:
            members = clause.governed()
            holds_figure = any(f.dimension == dimension for member in members for f in member.reading.figures)
            missing = wanted.difference(*(member.reach for member in members))
            if dimension and holds_figure and len(missing) <= len(wanted) // 2:
                return case.reject("contradicted", clause)
            if not dimension and wanted and len(missing) <= len(wanted) // 6:
                return case.reject("contradicted", clause)
    return None


def _topic(reading: Reading, first: int, end: int, cited: set[int]) -> tuple[set[str], str | None]:
    vocabulary = reading.language.words
    words = reading.words[first:end]
    asks = vocabulary["asks_period"] | vocabulary["asks_amount"]
    dimension = None
    if not vocabulary["asks_period"].isdisjoint(words):
        dimension = "period"
    if not vocabulary["asks_amount"].isdisjoint(words):
        dimension = "money"
    ignored = reading.language.framing | vocabulary["turn"] | asks | {"time"}
    terms = (term for term in reading.terms if first <= term.word < end and term.word not in cited)
    return {term.key for term in terms if reading.words[term.word] not in ignored}, dimension
