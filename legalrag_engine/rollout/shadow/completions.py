"""Reading an OpenAI chat completion, whole or streamed, while it is passed on."""

import time
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx
import msgspec
from aiohttp import StreamReader
from msgspec import Struct

from legalrag_engine.rollout.pairs import Binding, Outcome, Reply, Usage

MAX_KEPT_BYTES = 64 << 20
EVENT_STREAM = "text/event-stream"


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    index: int = 0
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Refusal(Struct):
    status: str
    message: str


class _Route(Binding):
    refused: tuple[_Refusal, ...] = ()


class _Answer(Outcome):
    route: _Route | None = None

    def outcome(self, text: str) -> Outcome:
        refused = self.route.refused if self.route else ()
        asked = any(refusal.status == "ambiguous" and refusal.message in text for refusal in refused)
        return msgspec.convert(msgspec.to_builtins(self) | {"asked_user": asked}, Outcome)


class Completion(Struct):
    """A whole reply, or one chunk."""

    id: str | None = None
    choices: list[_Choice] | None = None
    usage: Usage | None = None
    error: Any = None
    legalrag: _Answer | None = None


def payload_of(line: bytes) -> bytes | None:
    payload = line.removeprefix(b"data:").strip()
    return payload if line.startswith(b"data:") and payload.startswith(b"{") else None


async def whole_lines(content: StreamReader) -> AsyncIterator[bytes]:
    """aiohttp's own lines are limited in length, and our last chunk holds every source."""
    unread = bytearray()
    async for received in content.iter_any():
        complete, end, rest = received.rpartition(b"\n")
        if end:
            for line in (bytes(unread) + complete).split(b"\n"):
                yield line
            unread.clear()
        unread += rest


def event(payload: bytes) -> bytes:
    return b"data: " + payload + b"\n\n"


class Recording:
    """A reply's bytes and times. Nothing is parsed until the client has had it all."""

    def __init__(self) -> None:
        self.headers: Mapping[str, str] = {}
        self.error: str | None = None
        self._body = bytearray()
        self._started = time.perf_counter()
        self._first_ms: float | None = None
        self._last_ms: float | None = None

    def add(self, received: bytes) -> None:
        self._last_ms = round(1000 * (time.perf_counter() - self._started), 3)
        self._first_ms = self._first_ms or self._last_ms
        if len(self._body) > MAX_KEPT_BYTES:
            self.error = "too_large_to_log"
        else:
            self._body += received

    def reply(self, if_unfinished: str = "incomplete") -> Reply:
        reply = Reply(first_byte_ms=self._first_ms, total_ms=self._last_ms)
        try:
            parts = self._parts()
        except (msgspec.DecodeError, httpx.DecodingError, UnicodeDecodeError, RecursionError):
            reply.error = self.error or "unreadable"
            return reply
        choices = [choice for part in parts for choice in part.choices or () if choice.index == 0]
        messages = (choice.message or choice.delta for choice in choices)
        reply.text = "".join(message.content or "" for message in messages if message)
        for part in parts:
            reply.id, reply.usage = part.id or reply.id, part.usage or reply.usage
            reply.answer = part.legalrag.outcome(reply.text) if part.legalrag else reply.answer
        if any(part.error for part in parts):
            reply.error = "error_event"
        elif not any(choice.finish_reason or choice.message for choice in choices):
            reply.error = self.error or if_unfinished
        return reply

    def _parts(self) -> list[Completion]:
        encoding = {"Content-Encoding": self.headers.get("Content-Encoding", "identity")}
        body = httpx.Response(200, headers=encoding, content=bytes(self._body)).content
        if EVENT_STREAM in self.headers.get("Content-Type", ""):
            payloads = [payload_of(line) for line in body.split(b"\n")[:-1]]
        else:
            payloads = [body]
        return [msgspec.json.decode(payload, type=Completion) for payload in payloads if payload]
