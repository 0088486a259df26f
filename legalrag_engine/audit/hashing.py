"""A record's two hashes. The chain rests on `audit_hash`, which covers the text only through `text_hash`."""

import hashlib
import secrets
from typing import Any

import msgspec
import rfc8785

from legalrag_engine.audit.record import ERASABLE, Record

Json = dict[str, Any]


def digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def seal(record: Record, sequence: int, previous_hash: str | None) -> bytes:
    """Give the record its place in a chain, and return its line."""
    record.sequence, record.previous_hash = sequence, previous_hash
    record.salt = secrets.token_hex(16)  # erased with the text, so that `text_hash` confirms no guess
    frame, texts = split(msgspec.json.decode(msgspec.json.encode(record)))
    record.text_hash = frame["text_hash"] = _hash(texts)
    record.audit_hash = _frame_hash(frame)
    return msgspec.json.encode(record) + b"\n"


def is_intact(stored: Json) -> bool:
    frame, texts = split(stored)
    try:
        if stored.get("erased_at"):
            texts_hold = all(text is None for text in texts)
        else:
            texts_hold = _hash(texts) == stored.get("text_hash")
        return texts_hold and _frame_hash(frame) == stored.get("audit_hash")
    except rfc8785.CanonicalizationError:
        return False


def split(stored: Json) -> tuple[Json, list[Any]]:
    """The record with its erasable members set to null, and their values in canonical order."""
    texts: list[Any] = []

    def blank(value: Any) -> Any:
        if isinstance(value, list):
            return [blank(item) for item in value]
        if not isinstance(value, dict):
            return value
        frame = dict.fromkeys(value)
        for name in sorted(value):
            if name in ERASABLE:
                texts.append(value[name])
            else:
                frame[name] = blank(value[name])
        return frame

    return blank(stored), texts


def _frame_hash(frame: Json) -> str:
    return _hash({name: value for name, value in frame.items() if name not in ("audit_hash", "erased_at")})


def _hash(value: Any) -> str:
    return digest(rfc8785.dumps(value))
