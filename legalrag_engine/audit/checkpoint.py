"""A signed statement of how long a chain was. A chain alone cannot show that its end was cut off."""

import fcntl
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from legalrag_engine.audit import layout
from legalrag_engine.audit.keys import Key
from legalrag_engine.errors import InputError

_SECTOR = 512


class Checkpoint(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    sequence: int
    audit_hash: str | None  # None while the chain is empty
    timestamp: str
    public_key: str
    signature: str = ""

    def is_signed(self) -> bool:
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public_key))
            key.verify(bytes.fromhex(self.signature), self.statement())
        except (InvalidSignature, ValueError):
            return False
        return True

    def statement(self) -> bytes:
        return rfc8785.dumps({k: v for k, v in msgspec.structs.asdict(self).items() if k != "signature"})


def write_checkpoint(folder: Path, key: Key, sequence: int, audit_hash: str | None) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    checkpoint = Checkpoint(sequence=sequence, audit_hash=audit_hash, timestamp=now, public_key=key.public)
    checkpoint.signature = key.sign(checkpoint.statement()).hex()
    content = msgspec.json.encode(checkpoint).ljust(_SECTOR - 1) + b"\n"
    path = folder / layout.CHECKPOINT
    if not path.exists():
        layout.replace(path, content)
        return
    # One sector, overwritten in place: it cannot be torn, needs no free space and needs no second fsync.
    with path.open("r+b") as file:
        file.write(content)


def read_checkpoint(folder: Path) -> Checkpoint | None:
    """The chain's own, which the writer renews with each commit."""
    path = folder / layout.CHECKPOINT
    try:
        with layout.locked(folder, fcntl.LOCK_SH):
            return msgspec.json.decode(path.read_text("utf-8-sig"), type=Checkpoint)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a checkpoint: {error}") from None
