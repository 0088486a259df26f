"""A citation must be held by a source or the question, and ties the sentence to the source that it names."""

from functools import lru_cache

from legalrag_engine.judging.case import Case
from legalrag_engine.judging.protocol import Judgement
from legalrag_engine.judging.reading.figures import Figure
from legalrag_engine.judging.reading.languages import NOT
from legalrag_engine.judging.reading.source import Source
from legalrag_engine.judging.reading.terms import Reading
from legalrag_engine.judging.rules.identity import identify, narrowed
from legalrag_engine.routing import Mention, Router, mentions

read_mentions = lru_cache(maxsize=1024)(mentions)


def fault(case: Case, router: Router | None) -> Judgement | None:
    sentence = case.sentence
    if any(figure.is_label and not holds_label(case, figure) for figure in sentence.figures):
        return case.reject("unknown_citation")
    named: list[Source] = []
    for mention in read_mentions(sentence.text) if _may_cite(sentence) else ():
        words = words_of(sentence, mention)
        owners = _owners(case, mention, router)
        attributes = _attributes(case, sentence, words)
        if owners:
            case.cited.update(words)
            named += owners if attributes or not _is_reference(case, sentence, mention) else ()
        # "The sources do not mention section 9" may name what the question named.
        elif (attributes or not _is_reference(case, sentence, mention)) and not (
            sentence.force & NOT and _is_asked(case, mention)
        ):
            return case.reject("unknown_citation")
    if not named and (lead := _announcement(case)):
        for mention in read_mentions(lead.text):
            if _attributes(case, lead, words_of(lead, mention)) or not _is_reference(case, lead, mention):
                named += _owners(case, mention, router)
    if named:
        case.sources = list(dict.fromkeys(named))
    return None


def holds_label(case: Case, label: Figure) -> bool:
    """The loosest test, and the one that an unfinished citation can already fail."""
    return any(
        # Many codes leave their paragraphs unnumbered.
        label.value in source.numbers or (label.unit == "sublabel" and label.value <= len(source.clauses))
        for source in case.all_sources
    ) or any(figure.value == label.value for figure in case.question.figures)


def _may_cite(sentence: Reading) -> bool:
    """A citation has a number, a capital or a word such as "code"; most sentences have none."""
    plain = sentence.text[sentence.start + 1 :].islower() and not sentence.figures
    return not plain or not sentence.language.words["source"].isdisjoint(sentence.words)


def _owners(case: Case, mention: Mention, router: Router | None) -> list[Source]:
    """The sources, or the parts of them, that are what the mention cites."""
    sources = case.all_sources
    if mention.is_decision:
        cited = f" {' '.join(Reading(mention.instrument or '').words)} "
        return [source for source in sources if cited in f"{source.wording}{' '.join(source.heading.words)} "]
    asked = _is_asked(case, mention)
    if name := mention.instrument:
        # A source with no name of its own is whatever the question calls it.
        called = [source for source in sources if identify(source).is_called(name, router)]
        unnamed = [source for source in sources if not identify(source).is_named]
        sources = called or (unnamed if _is_asked(case, mention._replace(article=None)) else [])
    if mention.article is None:
        return sources
    parts = [part for source in sources if (part := identify(source).part(mention.article))]
    if parts and mention.through:
        return sources
    parts = parts or [source for source in sources if asked and not identify(source).provisions]
    return [narrow for part in parts if (narrow := narrowed(part, mention.path))]


def _is_asked(case: Case, mention: Mention) -> bool:
    if mention.article and all(
        asked.article != mention.article for asked in read_mentions(case.claim.question)
    ):
        return False
    name = Reading(mention.instrument, likely=case.question.language) if mention.instrument else None
    return name is None or {word for word in name.words if word.isalpha()} - name.language.function <= set(
        case.question.words
    )


def _is_reference(case: Case, reading: Reading, mention: Mention) -> bool:
    """Whether a source's own text refers to it, in which case repeating it attributes nothing."""
    if mention.is_decision:
        return False
    if (
        mention.article is None
        and (mention.instrument or "").isalpha()
        and (mention.instrument or "").isupper()
    ):
        return True  # bare capitals, such as CPR, may be anything
    name = set(Reading(mention.instrument or "", likely=reading.language).words) - reading.language.function
    if any("/" in word for word in name):
        name = {word for word in name if "/" in word}  # the number names it in any language
    return any(
        (mention.article is None or mention.article in identify(source).refers_to)
        and all(f" {word} " in source.wording or word in source.heading.words for word in name)
        for source in case.all_sources
    )


def _attributes(case: Case, reading: Reading, words: list[int]) -> bool:
    """ "Under section 5, …" and "Section 5 provides …", unless those are the source's own words."""
    if not words:
        return False
    language, first = reading.language, words[0]
    before = reading.words[:first]
    if any(word not in language.function and word not in language.framing for word in before):
        return False
    opening = f" {' '.join(reading.words[max(first - 3, 0) : words[-1] + 2])} "
    return not any(opening in source.wording for source in case.all_sources) and (
        "," in reading.gap(words[-1])
        or not language.words["say"].isdisjoint(reading.words[words[-1] : words[-1] + 4])
        or not language.words["say"].isdisjoint(before)
    )


def words_of(reading: Reading, mention: Mention) -> list[int]:
    spans = [mention.span]
    if mention.instrument and (start := reading.text.find(mention.instrument)) >= 0:
        spans.append((start, start + len(mention.instrument)))
    return [
        word for word, (at, _) in enumerate(reading.spans) if any(start <= at < end for start, end in spans)
    ]


def _announcement(case: Case) -> Reading | None:
    """The earlier sentence that introduces this one as a provision's words, across the items between."""
    for earlier, following in zip(
        reversed(case.previous), (case.sentence, *reversed(case.previous)), strict=False
    ):
        announces = earlier.text.rstrip(" *_\n").endswith(":") or (
            len(earlier.terms) < 12
            and not earlier.language.words["announcing"].isdisjoint(earlier.words[-3:])
        )
        if announces and read_mentions(earlier.text):
            return earlier
        if not following.text[: following.start].strip():  # it has no list marker
            break
    return None
