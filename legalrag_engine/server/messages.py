"""From OpenAI's messages to a question, the turns before it, and the sources that they hold."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from legalrag_engine.answering.query import Turn
from legalrag_engine.errors import InputError
from legalrag_engine.server.errors import UnsupportedError
from legalrag_engine.server.prompt_forms import PromptForm, Split


class Part(Struct):
    type: str
    text: str | None = None


class Message(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None
    name: str | None = None
    tool_calls: Any = None

    def turn(self) -> Turn:
        if self.role == "tool" or self.role == "function" or self.tool_calls:
            raise UnsupportedError("this server does not support tools, or their messages", param="messages")
        if self.content is None:
            raise InputError(f"a message of the role {self.role} has no content")
        text = self.content if isinstance(self.content, str) else "\n".join(map(_text, self.content))
        return Turn("system" if self.role == "developer" else self.role, text)


class Conversation(NamedTuple):
    question: str
    history: list[Turn]
    sources: list[str]


def read_conversation(messages: Sequence[Message], forms: Sequence[PromptForm]) -> Conversation:
    """The sources are those of all system messages or, if they hold none, of the latest turn that does."""
    turns = [message.turn() for message in messages]
    if not turns or turns[-1].role != "user":
        raise InputError("the last message must be the user's question")
    splits = [_split(turn, message.name, forms) for turn, message in zip(turns, messages, strict=True)]
    found = [number for number, split in enumerate(splits) if split]
    # Where the application keeps its sources apart, delimiters in a question were typed by the user.
    apart = [number for number in found if turns[number].role == "system"]
    sources: list[str] = []
    for number in apart or found:
        split = splits[number]
        assert split
        sources = [*sources, *split.sources] if apart else split.sources
        turns[number] = Turn(turns[number].role, split.rest)
    history = [turn for turn in turns[:-1] if turn.content]
    return Conversation(turns[-1].content, history, list(dict.fromkeys(filter(None, sources))))


def _split(turn: Turn, name: str | None, forms: Sequence[PromptForm]) -> Split | None:
    """A prompt's own words come before anything that was filled in, so the form that starts first wins."""
    splits = (form.split(turn.content) for form in forms if form.applies_to(turn.role, name))
    return min(filter(None, splits), key=lambda split: split.start, default=None)


def _text(part: Part) -> str:
    if part.type != "text" or part.text is None:
        raise UnsupportedError(
            f"this server reads only text, not a part of type {part.type}", param="messages"
        )
    return part.text
