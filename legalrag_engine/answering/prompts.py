"""Prompts. Each opens with the sources alone, so that the generator and the judge share their KV."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from legalrag_engine.answering.phrases import Phrases
from legalrag_engine.answering.query import Turn
from legalrag_engine.decoding.chat_format import ChatFormat
from legalrag_engine.errors import ContextLengthError
from legalrag_engine.results.document import Document

MOST_CHARACTERS_A_TOKEN = 16  # on average, in any real text
_AS_TYPED = str.maketrans({"\r": None, "\ufeff": None, "\u00a0": " ", "\u202f": " "})


def plain(text: str) -> str:
    """The same tokens however the file was saved."""
    return unicodedata.normalize("NFC", text).translate(_AS_TYPED).strip()


class Prompts:
    def __init__(self, chat: ChatFormat, max_context: int) -> None:
        self._chat = chat
        self._max_context = max_context
        # A judge asks again for every sentence.
        self.opening = lru_cache(maxsize=64)(self._opening)

    def answer(
        self, sources: tuple[Document, ...], history: Sequence[Turn], question: str, phrases: Phrases
    ) -> list[int]:
        # A client's system message comes after the sources, where the judge never sees it.
        preamble = [phrases.instruction, *(turn.content for turn in history if turn.role == "system")]
        turns = [
            Turn("user", "\n\n".join(preamble)),
            *(turn for turn in history if turn.role != "system"),
            Turn("user", phrases.question.format(question=question)),
        ]
        template = self._chat.template
        parts = ["\n\n"]
        for role, run in groupby(turns, key=lambda turn: turn.role):
            parts.append("\n\n".join(plain(turn.content) for turn in run))
            parts.append(template.to_assistant if role == "user" else template.to_user)
        return self.opening(sources) + self._tokens([*parts[:-1], template.to_reply])

    def instruction(self, sources: tuple[Document, ...], text: str) -> list[int]:
        return self.opening(sources) + self._tokens(["\n\n", plain(text), self._chat.template.to_reply])

    def _opening(self, sources: tuple[Document, ...]) -> list[int]:
        listing = "\n\n".join(f"Source: {plain(source.name)}\n{plain(source.text)}" for source in sources)
        return self._tokens([self._chat.template.opening, listing])

    def _tokens(self, parts: Sequence[str]) -> list[int]:
        # Tokenising megabytes, only to refuse them, would stall every other answer.
        if (length := sum(map(len, parts))) > MOST_CHARACTERS_A_TOKEN * self._max_context:
            raise ContextLengthError(
                f"the prompt has over {length:,} characters, "
                f"but the model's context holds {self._max_context} tokens"
            )
        return self._chat.framed(parts)
