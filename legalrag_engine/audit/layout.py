"""A chain's folder.

audit-*.jsonl     the records, in files named for the first one's number
checkpoint.json   the last record's number and hash, signed
in-flight.log     notes of the queries under way, from which a crash is tidied up
key.pem           signs checkpoints and keys the hashes of questions
writer.lock       held by the one writer for as long as it runs
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_state_path

from legalrag_engine.errors import InputError

CHECKPOINT = "checkpoint.json"
NOTES = "in-flight.log"
KEY = "key.pem"
WRITER_LOCK = "writer.lock"

Folder = str | os.PathLike[str]


def default_folder() -> Path:
    return user_state_path("legalrag") / "audit"


def segment_path(folder: Path, first: int) -> Path:
    return folder / f"audit-{first:012d}.jsonl"


def segments(folder: Path) -> list[Path]:
    return sorted(folder.glob("audit-*.jsonl"))


def chains(folder: Folder) -> list[Path]:
    """The folder itself if it holds a chain, and each folder in it that does."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"{root} is not an audit log: there is no such folder")
    inside = sorted(path for path in root.iterdir() if path.is_dir())
    found = [path for path in (root, *inside) if segments(path) or (path / CHECKPOINT).exists()]
    if not found:
        raise InputError(f"{root} is not an audit log: it has no audit-*.jsonl")
    return found


def private(path: Folder, flags: int) -> int:
    """An opener for files that only their owner may read."""
    return os.open(path, flags, 0o600)


@contextmanager
def locked(folder: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Held for one commit or one erasure, so that text can be erased under a running writer."""
    with _opened(folder, os.O_RDONLY) as descriptor:
        fcntl.flock(descriptor, mode)
        yield


def append(path: Path, content: bytes, durable: bool = True) -> int:
    """All of it or none of it. Returns the file's new size."""
    with _opened(path, os.O_WRONLY | os.O_APPEND) as descriptor:
        size = os.fstat(descriptor).st_size
        try:
            rest = memoryview(content)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            if durable:
                os.fdatasync(descriptor)
        except OSError:
            os.ftruncate(descriptor, size)
            raise
    return size + len(content)


def replace(path: Path, content: bytes) -> None:
    """After a crash the file holds either what it held or `content`."""
    draft = path.with_name("draft.tmp")
    try:
        with open(draft, "wb", opener=private) as file:
            if path.exists():  # root may erase text from a log that a service has to go on writing
                os.fchown(file.fileno(), path.stat().st_uid, -1)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush_folder(path.parent)


def flush_folder(folder: Path) -> None:
    with _opened(folder, os.O_RDONLY) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
