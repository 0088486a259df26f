"""Judging text that was written elsewhere."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from legalrag_engine._native import split_sentences
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.results.document import Document
from legalrag_engine.results.sentence import Sentence

AT_ONCE = 32
REMEMBERED = 16  # earlier sentences that a judge is shown


async def check_text(
    judge: Callable[[Claim], Awaitable[Judgement]], text: str, sources: Sequence[Document], question: str = ""
) -> list[Sentence]:
    """Each sentence with its verdict. A judge that fails raises."""
    texts = sentences_of(text)
    claims = [
        Claim(sentence, tuple(sources), question, tuple(texts[max(number - REMEMBERED, 0) : number]))
        for number, sentence in enumerate(texts)
    ]
    judgements: list[Judgement] = []
    for first in range(0, len(claims), AT_ONCE):
        judgements += await asyncio.gather(*map(judge, claims[first : first + AT_ONCE]))
    return list(map(as_sentence, texts, judgements))


def sentences_of(text: str) -> list[str]:
    return [sentence for start, end in split_sentences(text) if (sentence := text[start:end].strip())]


def as_sentence(text: str, judgement: Judgement) -> Sentence:
    return Sentence(
        text=text,
        verdict=judgement.verdict,
        reason=judgement.reason,
        confidence=judgement.confidence,
        status="verified" if judgement.passed else "rejected",
        evidence=judgement.evidence,
    )
