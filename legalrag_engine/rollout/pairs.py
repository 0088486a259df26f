"""What the shadow proxy keeps of one request: production's reply beside ours."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from legalrag_engine.errors import InputError

FORMAT = 1
FILES = "pairs-*.jsonl"
Mode = Literal["mirrored", "moved", "fell_back"]
LoggedText = Literal["none", "answers", "all"]
CLIENT_LEFT = "client_left"
PROXY_STOPPED = "proxy_stopped"


class Provision(Struct, frozen=True):
    instrument: str
    article: str | None = None


class Binding(Struct):
    """The part of a Route that holds none of the user's words."""

    status: str
    citations: list[Provision] = []


class Usage(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Outcome(Struct):
    """The part of an Answer that holds no text. `id` is also its audit record's."""

    id: str
    route: Binding | None = None
    rollbacks: int = 0
    human_intervention_required: bool = False
    usage: Usage | None = None
    asked_user: bool = False  # an ambiguous route is not enough: with documents, nothing is asked


class Reply(Struct, kw_only=True):
    id: str | None = None
    error: str | None = None  # a code, and never a server's own words, which can repeat a key
    text: str | None = None
    first_byte_ms: float | None = None
    total_ms: float | None = None
    usage: Usage | None = None
    answer: Outcome | None = None  # ours only


class Pair(Struct, kw_only=True):
    format: int
    id: str
    timestamp: Annotated[datetime, Meta(tz=True)]
    mode: Mode
    stream: bool
    request: dict[str, Any] | None
    production: Reply | None
    ours: Reply


class _Versioned(Struct):
    format: int


def read_pairs(folder: Path) -> Iterator[Pair]:
    """Each pair once, even from copies of a file. The proxy may be writing meanwhile."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: give the --log-dir of `legalrag shadow`")
    seen: set[str] = set()
    for file in sorted(folder.rglob(FILES)):
        for pair in _pairs_in(file):
            if pair.id not in seen:
                seen.add(pair.id)
                yield pair


def _pairs_in(file: Path) -> Iterator[Pair]:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if text := line.lstrip("\ufeff").strip():
                    if (found := msgspec.json.decode(text, type=_Versioned).format) != FORMAT:
                        raise InputError(f"{file} has format {found}, and this version reads format {FORMAT}")
                    yield msgspec.json.decode(text, type=Pair)
            except msgspec.DecodeError as error:
                # A last line with no end is being written, or was when the proxy was killed.
                if line.endswith("\n") or not line.startswith('{"format"'[: len(line)]):
                    raise InputError(f"{file}, line {number}: {error}") from None
