"""Requests, the ways in which they go wrong, and what each client saw."""

import asyncio
import json
import random
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

from soaking.server import Server

CHAT = "/v1/chat/completions"
JUDGE_FAULTS = {"": 880, "stall": 40, "raise": 40, "hang": 30, "die": 8, "freeze": 2}
HANG_UPS = {"": 75, "mid_body": 3, "at_once": 4, "before_text": 6, "mid_stream": 6, "verdict_pending": 6}


@dataclass
class Call:
    """One question is always answered alike, however it is disturbed."""

    question: int
    stream: bool = False
    fault: str = ""
    fault_at: int = 0
    hang_up: str = ""
    session: str = field(default_factory=lambda: uuid.uuid4().hex)
    status: int | None = None
    text: str = ""
    answer: dict[str, Any] | None = None
    error: str | None = None

    @classmethod
    def drawn(cls, chance: random.Random, questions: int) -> "Call":
        fault, hang_up = (chance.choices(list(c), list(c.values()))[0] for c in (JUDGE_FAULTS, HANG_UPS))
        call = cls(chance.randrange(questions), chance.random() < 0.5, fault, chance.randrange(3), hang_up)
        call.stream |= hang_up in ("mid_stream", "verdict_pending")
        if hang_up == "verdict_pending":
            call.fault, call.fault_at = "hang", 1
        return call

    @property
    def wording(self) -> str:
        return f"Who pays toll {self.question}?"

    def body(self) -> dict[str, Any]:
        number = self.question
        # Questions share documents, so that their requests share branches of the radix tree.
        text = f"Toll {number % 4} is due at the gate.\n" * (1 + 2 * (number % 4))
        options = {
            "correction": ("restate", "turn", "short", "prefix")[number // 4 % 4],
            "on_exhausted": "drop" if number % 5 else "quote",
            "judge_timeout": 3 if self.fault == "hang" else 120,
        }
        return {
            "messages": [{"role": "user", "content": self.wording}],
            "documents": [{"id": "tolls", "text": text, "url": f"{self.fault}:{self.fault_at}"}],
            "metadata": {"session_id": self.session},
            "legalrag": options,
            "stream": self.stream,
            "max_tokens": 48,
            "ignore_eos": True,
            "frequency_penalty": 2 * (number % 2),  # without it, tokens are drafted
        }


async def send(server: Server, call: Call, on_text: Callable[[], None] = lambda: None) -> Call:
    if call.hang_up in ("mid_body", "at_once", "before_text"):
        await _send_and_leave(server, call)
        return call
    with suppress(httpx.TransportError):  # the status or the answer is then missing
        async with server.http.stream("POST", CHAT, json=call.body()) as reply:
            call.status = reply.status_code
            async for line in reply.aiter_lines():
                if line and line != "data: [DONE]":
                    _take(call, json.loads(line.removeprefix("data: ")))
                if call.text:
                    on_text()
                if call.text and call.hang_up:
                    await asyncio.sleep(0.3 * (call.hang_up == "verdict_pending"))
                    break
    return call


def _take(call: Call, message: dict[str, Any]) -> None:
    for choice in message.get("choices", ()):
        call.text += (choice.get("delta") or choice.get("message") or {}).get("content") or ""
    call.answer = message.get("legalrag", call.answer)
    call.error = message["error"]["message"] if "error" in message else call.error


async def _send_and_leave(server: Server, call: Call) -> None:
    body = json.dumps(call.body()).encode()
    head = f"POST {CHAT} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    _, writer = await asyncio.open_connection("127.0.0.1", server.port)
    writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode())
    writer.write(body[:40] if call.hang_up == "mid_body" else body)
    await writer.drain()
    if call.hang_up == "before_text":  # while it is queued, being read or being rewritten
        await asyncio.sleep(int(call.session[:2], 16) / 256)
    writer.close()
    await writer.wait_closed()
