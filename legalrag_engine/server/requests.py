"""Request bodies, as OpenAI defines them, plus `documents` and `legalrag`."""

from collections.abc import Collection
from typing import Any, Literal

from msgspec import Struct

from legalrag_engine.answering.query import Query, Turn, make_query
from legalrag_engine.errors import InputError
from legalrag_engine.settings import GUARDED_OPTIONS, Options, Sampling, Settings


class ForbiddenError(InputError):
    """The operator has not allowed what the request asks for."""


class TextPart(Struct):
    type: Literal["text"]
    text: str


class Message(Struct):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[TextPart]

    def turn(self) -> Turn:
        text = self.content if isinstance(self.content, str) else "\n".join(p.text for p in self.content)
        return Turn("system" if self.role == "developer" else self.role, text)


class StreamOptions(Struct):
    include_usage: bool | None = None


class ChatRequest(Struct):
    messages: list[Message]
    documents: list[str | dict[str, Any]] | None = None
    legalrag: dict[str, Any] | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_completion_tokens: int | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    seed: int | None = None
    stop: str | list[str] | None = None
    logprobs: bool | None = None
    top_logprobs: int | None = None
    ignore_eos: bool | None = None
    n: int | None = None
    tools: Any = None
    functions: Any = None
    logit_bias: Any = None
    audio: Any = None
    response_format: dict[str, Any] | None = None

    def query(self, defaults: Settings, allowed: Collection[str]) -> Query:
        self._refuse_unverifiable()
        if not self.messages or self.messages[-1].role != "user":
            raise InputError("the last message must be the user's question")
        sampling = {name: getattr(self, name) for name in Sampling.__struct_fields__}
        if self.max_completion_tokens is not None:
            sampling["max_tokens"] = self.max_completion_tokens
        settings = with_options(defaults.updated(_given(sampling)), self.legalrag, allowed)
        *history, question = (message.turn() for message in self.messages)
        return make_query(question.content, self.documents, history, settings)

    def _refuse_unverifiable(self) -> None:
        asked = {
            "n other than 1": self.n not in (None, 1),
            "tools": self.tools or self.functions,
            "logit_bias": self.logit_bias,
            "audio": self.audio,
            "a response_format other than text": self.response_format not in (None, {"type": "text"}),
        }
        for feature, wanted in asked.items():
            if wanted:
                raise InputError(f"this server does not support {feature}")


class CheckRequest(Struct, forbid_unknown_fields=True):
    text: str
    question: str = ""
    documents: list[str | dict[str, Any]] | None = None
    legalrag: dict[str, Any] | None = None


class RouteRequest(Struct, forbid_unknown_fields=True):
    query: str
    as_of: str | None = None
    context: str | list[str | dict[str, str]] | None = None


def with_options(defaults: Settings, options: dict[str, Any] | None, allowed: Collection[str]) -> Settings:
    changes = _given(options or {})
    if unknown := changes.keys() - Options.__struct_fields__:
        raise InputError(f"unknown option in legalrag: {', '.join(sorted(unknown))}")
    for name in changes.keys() & (set(GUARDED_OPTIONS) - set(allowed)):
        withholds = name == "on_exhausted" and changes[name] != "mark"
        if changes[name] != getattr(defaults.options, name) and not withholds:
            raise ForbiddenError(
                f"legalrag.{name} can be changed only on a server started with --allow {name}"
            )
    judge = changes.get("judge", defaults.options.judge)
    if judge != defaults.options.judge and "llm:" in str(judge):
        raise ForbiddenError("a request cannot make the server load another model")
    return defaults.updated(changes)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
