"""A client's chat request, as the proxy sees it."""

import hashlib
from dataclasses import dataclass
from typing import Any

import msgspec

from legalrag_engine.server.requests import ChatRequest, Extensions

CONVERSATION_HEADER = "X-Conversation-Id"


@dataclass(frozen=True)
class Chat:
    fields: dict[str, Any]

    @property
    def stream(self) -> bool:
        return bool(self.fields.get("stream"))

    @property
    def asked(self) -> dict[str, Any]:
        kept = ("messages", "documents", "chat_template_kwargs")
        return {name: self.fields[name] for name in kept if name in self.fields}

    def body_for_ours(self) -> bytes:
        """Only the fields that our server reads: a provider's own can hold credentials."""
        known = ChatRequest.__struct_encode_fields__
        body = {name: value for name, value in self.fields.items() if name in known and value is not None}
        # Our server reads these in either place, and sglang-router passes on only the inner one.
        if extensions := {name: body.pop(name) for name in Extensions.__struct_fields__ if name in body}:
            inner = body.get("chat_template_kwargs")
            body["chat_template_kwargs"] = (inner if isinstance(inner, dict) else {}) | extensions
        return msgspec.json.encode(body)

    def position(self, conversation_id: str | None) -> float:
        """A number in [0, 1) that every turn of a conversation shares, on every proxy."""
        # System messages are left out, since retrieval rewrites them on each turn.
        asked = (turn.get("content") for turn in self.fields["messages"] if turn.get("role") == "user")
        metadata = self.fields.get("metadata")
        session = metadata.get("session_id") if isinstance(metadata, dict) else None
        name = conversation_id or session or [self.fields.get("user"), _words(next(asked, None))]
        return int.from_bytes(hashlib.sha256(ascii(name).encode()).digest()[:6]) / 2**48


class _Shape(msgspec.Struct):
    messages: list[dict[str, Any]]


def parse_chat(body: bytes) -> Chat | None:
    """None for a body that only production can answer or refuse."""
    try:
        fields = msgspec.json.decode(body.decode("utf-8-sig"), type=dict)
        msgspec.convert(fields, _Shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return Chat(fields)


def _words(content: object) -> object:
    """Clients send a turn as parts or as a string, and move their cache marks from part to part."""
    if isinstance(content, list):
        return "\n".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content
