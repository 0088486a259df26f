"""Request bodies, as OpenAI defines them, plus `documents` and `legalrag`."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from legalrag_engine.answering.query import MAX_DOCUMENT_CHARACTERS, Query, make_query
from legalrag_engine.errors import InputError
from legalrag_engine.server.errors import ForbiddenError, UnsupportedError
from legalrag_engine.server.messages import Conversation, Message
from legalrag_engine.settings import GUARDED_OPTIONS, Options, Sampling, Settings

MAX_MESSAGES = 2048

Documents = list[str | dict[str, Any]]
Text = Annotated[str, Meta(max_length=MAX_DOCUMENT_CHARACTERS)]

# SGLang's and vLLM's own ways to ask for structured output.
_GRAMMARS = (
    "regex",
    "ebnf",
    "structured_outputs",
    *(f"guided_{x}" for x in ("json", "regex", "choice", "grammar")),
)
_NOT_PROSE = "a sentence can be verified only as plain text"


class StreamOptions(Struct):
    include_usage: bool | None = None


class Extensions(Struct):
    documents: Documents | None = None
    legalrag: dict[str, Any] | None = None


class Metadata(Struct):
    session_id: Annotated[str, Meta(max_length=512)] | int | None = None


class ChatRequest(Struct):
    messages: Annotated[list[Message], Meta(max_length=MAX_MESSAGES)]
    documents: Documents | None = None
    legalrag: dict[str, Any] | None = None
    chat_template_kwargs: Extensions | None = None  # sglang-router drops the two above, and passes this on
    metadata: Metadata | None = None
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
    # Read only to be refused.
    n: int | None = None
    tools: Any = None
    tool_choice: Any = None
    functions: Any = None
    web_search_options: Any = None
    logit_bias: Any = None
    audio: Any = None
    response_format: dict[str, Any] | None = None
    regex: Any = None
    ebnf: Any = None
    structured_outputs: Any = None
    guided_json: Any = None
    guided_regex: Any = None
    guided_choice: Any = None
    guided_grammar: Any = None

    def query(self, conversation: Conversation, defaults: Settings, allowed: Collection[str]) -> Query:
        self._refuse_unverifiable()
        sampling = {name: getattr(self, name) for name in Sampling.__struct_fields__}
        if self.max_completion_tokens is not None:
            sampling["max_tokens"] = self.max_completion_tokens
        settings = with_options(defaults.updated(_given(sampling)), self._extension("legalrag"), allowed)
        found = [{"id": f"context {n}", "text": text} for n, text in enumerate(conversation.sources, 1)]
        documents = [*(self._extension("documents") or ()), *found]
        return make_query(conversation.question, documents, conversation.history, settings)

    def _extension(self, name: str) -> Any:
        outer, inner = getattr(self, name), getattr(self.chat_template_kwargs, name, None)
        if outer and inner and outer != inner:
            raise InputError(f"{name} and chat_template_kwargs.{name} differ")
        return outer or inner

    def _refuse_unverifiable(self) -> None:
        not_text = self.response_format not in (None, {"type": "text"})
        refusals: Sequence[tuple[str, object, str]] = (
            ("n", self.n not in (None, 1), "n other than 1: send one request for each answer"),
            ("tools", self.tools and self.tool_choice != "none", f"tools: {_NOT_PROSE}"),
            ("tool_choice", self.tool_choice not in (None, "none", "auto"), f"tools: {_NOT_PROSE}"),
            ("functions", self.functions, f"tools: {_NOT_PROSE}"),
            ("web_search_options", self.web_search_options is not None, "web search: send documents"),
            ("logit_bias", self.logit_bias, "logit_bias"),
            ("audio", self.audio, f"audio: {_NOT_PROSE}"),
            ("response_format", not_text, f"a response_format other than text: {_NOT_PROSE}"),
            *((name, getattr(self, name), f"{name}: {_NOT_PROSE}") for name in _GRAMMARS),
        )
        for param, wanted, feature in refusals:
            if wanted:
                raise UnsupportedError(f"this server does not support {feature}", param=param)


class CheckRequest(Struct, forbid_unknown_fields=True):
    text: Text
    question: Text = ""
    documents: Documents | None = None
    legalrag: dict[str, Any] | None = None


class RouteRequest(Struct, forbid_unknown_fields=True):
    query: Text
    as_of: str | None = None
    context: str | list[str | dict[str, Any]] | None = None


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
