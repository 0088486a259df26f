"""Sentences that say what the sources do not say."""

from itertools import takewhile

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.languages import MUST, NOT
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.judging.rules.citations import read_mentions, words_of

LONG_TOPIC = 9  # terms


def extent(case: Case, first: int, end: int) -> int:
    """The word after "the source does not say …", which stops at the next clause; else 0."""
    sentence = case.sentence
    words, vocabulary = sentence.words, sentence.language.words
    negation = next(
        (word for word, force in sentence.forces.items() if force & NOT and first <= word < end), None
    )
    if negation is None or not _is_about_sources(case, first, negation, end):
        return 0
    for word in range(negation + 1, end):
        joined = words[word] in ("and", "y", "e", "et") and any(at > word for at in sentence.forces)
        if words[word] in vocabulary["turn"] or joined:
            return min(word + 1, end)
        if any(mark in sentence.gap(word) for mark in ",;:—("):
            return word + 1
    return end


def _is_about_sources(case: Case, first: int, negation: int, end: int) -> bool:
    sentence = case.sentence
    words, language, vocabulary = sentence.words, sentence.language, sentence.language.words
    if any(first <= word <= negation + 1 and force & MUST for word, force in sentence.forces.items()):
        return False
    subject = [
        term for term in sentence.terms if first <= term.word < negation and term.word not in case.cited
    ]
    after = (words[term.word] for term in sentence.terms if negation < term.word < end)
    predicate = set(takewhile(lambda word: word in language.framing or word in vocabulary["facts"], after))
    reports = not predicate.isdisjoint(vocabulary["report"])
    if any(words[term.word] not in language.framing for term in subject):
        # "The fee is not stated in the sources", where the subject must not be a clause of its own.
        plain = not any(term.figure or term.force for term in subject) and len(subject) <= 6
        plain = plain and not any(mark in sentence.written(first, negation + 1) for mark in ",;:")
        return plain and reports and not predicate.isdisjoint(vocabulary["material"])
    if not vocabulary["material"].isdisjoint(words[first:negation]):
        return bool(predicate)
    names_law = not vocabulary["source"].isdisjoint(words[first:negation]) or not case.cited.isdisjoint(
        range(first, negation)
    )
    speaker = not subject and (words[first:negation][:1] in (["i"], ["je"], ["it"], ["there"], []))
    return (names_law or speaker) and (reports or not predicate.isdisjoint(vocabulary["facts"]))


def refuted(case: Case, first: int, end: int) -> Judgement | None:
    """Reject the statement if one passage holds all that it calls missing."""
    sentence = case.sentence
    topic, dimension = _topic(sentence, first, end, case.cited)
    if not topic and not dimension:
        question = case.question
        cited = {word for mention in read_mentions(question.text) for word in words_of(question, mention)}
        topic, dimension = _topic(question, 0, len(question.words), cited)
    for source in case.sources:
        wanted = {key[:6] for key in topic - source.heading.keys}  # so that "complain" finds "complaints"
        # Across languages no word can be matched: a figure of the kind asked for is enough.
        if source.language is not sentence.language:
            wanted = set()
        for clause in source.clauses:
            members = clause.governed()
            holds_figure = any(f.dimension == dimension for member in members for f in member.reading.figures)
            missing = wanted - {key[:6] for member in members for key in member.reach}
            if dimension and holds_figure and len(missing) <= len(wanted) // 2:
                return case.reject("contradicted", clause)
            # A long topic is a statement of its own, which a stray "time" or "amount" does not change.
            if (not dimension or len(wanted) >= LONG_TOPIC) and wanted and len(missing) <= len(wanted) // 3:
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
