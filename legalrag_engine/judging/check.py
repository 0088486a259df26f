"""Judging text that was written elsewhere."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import date

from msgspec.structs import replace

from legalrag_engine._native import split_sentences
from legalrag_engine.errors import InputError
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.results.document import Document, cited_source
from legalrag_engine.results.route import Citation
from legalrag_engine.results.sentence import Sentence
from legalrag_engine.routing import Router, label, mentions

AT_ONCE = 32
REMEMBERED = 16  # earlier sentences that a judge is shown


async def check_text(
    judge: Callable[[Claim], Awaitable[Judgement]], text: str, sources: Sequence[Document], question: str = ""
) -> list[Sentence]:
    """Each sentence with its verdict. A judge that fails raises."""
    texts = sentences_of(text)
    if not sources:
        raise InputError(
            "there is no source to check against: give one, or a corpus that holds what the text cites"
        )
    claims = [
        Claim(sentence, tuple(sources), question, tuple(texts[max(number - REMEMBERED, 0) : number]))
        for number, sentence in enumerate(texts)
    ]
    judgements: list[Judgement] = []
    for first in range(0, len(claims), AT_ONCE):
        judgements += await asyncio.gather(*map(judge, claims[first : first + AT_ONCE]))
    return list(map(as_sentence, texts, judgements))


def cited_sources(router: Router, text: str, as_of: date | str | None = None) -> list[Document]:
    return [cited_source(article, article.text or "") for article in cited_articles(router, text, as_of)]


def cited_articles(router: Router, text: str, as_of: date | str | None = None) -> list[Citation]:
    """The whole articles that the text cites, as they stood on the date. What cannot be bound is left out."""
    found: dict[tuple[str, str | None], Citation] = {}
    earlier: list[str] = []
    for sentence in sentences_of(text):
        for citation in router.route(sentence, as_of, earlier[-4:]).citations:
            instrument = router.corpus.instrument(citation.instrument)
            if instrument and citation.article and (wording := router.article_text(citation)):
                name = label(instrument, citation.article, citation.language)
                found.setdefault(
                    (instrument.id, citation.article), replace(citation, label=name, text=wording)
                )
        earlier += [sentence] if mentions(sentence) else []
    return list(found.values())


def sentences_of(text: str) -> list[str]:
    return [sentence for start, end in split_sentences(text) if (sentence := text[start:end].strip())]


def as_sentence(text: str, judgement: Judgement) -> Sentence:
    return Sentence(
        text=text,
        verdict=judgement.verdict,
        reason=judgement.reason,
        confidence=judgement.confidence,
        status="verified" if judgement.passed else "rejected",
        evidence=tuple(judgement.evidence),
    )
