"""A corpus folder: a manifest that names one immutable generation.

corpus.json                   format, generation and checksums; replaced in one rename
generation-*/law.sqlite       never changed once the manifest names it
generation-*/derived/         indexes that other layers compute from it
"""

import fcntl
import hashlib
import os
import sqlite3
from pathlib import Path
from typing import BinaryIO

import msgspec

from legalrag_engine.errors import InputError

FORMAT = 1
MANIFEST = "corpus.json"
DATABASE = "law.sqlite"
GENERATION_PREFIX = "generation-"


class _Header(msgspec.Struct):
    legalrag_corpus_format: int


class Manifest(_Header):
    generation: str
    checksum: str  # of the law held, whatever files it came from
    database_bytes: int
    database_sha256: str
    instruments: int
    versions: int


def read_manifest(directory: Path) -> Manifest:
    try:
        content = (directory / MANIFEST).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        cause = f"it has no {MANIFEST}" if directory.is_dir() else "there is no such folder"
        raise InputError(f"{directory} is not a corpus: {cause} (build one with `legalrag index`)") from None
    try:
        found = msgspec.json.decode(content, type=_Header).legalrag_corpus_format
        if found != FORMAT:
            advice = "upgrade legalrag-engine" if found > FORMAT else "index its files into a new folder"
            raise InputError(
                f"{directory} has corpus format {found}, and this release reads {FORMAT}: {advice}"
            )
        manifest = msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"{directory / MANIFEST} is not a corpus manifest: {error}") from None
    if Path(manifest.generation).name != manifest.generation:
        raise InputError(f"{directory / MANIFEST} names a generation outside the corpus")
    return manifest


def write_manifest(directory: Path, manifest: Manifest) -> None:
    draft = directory / manifest.generation / MANIFEST
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    for path in (*draft.parent.rglob("*"), draft.parent, directory):
        _flush(path)
    draft.replace(directory / MANIFEST)
    _flush(directory)


def connect(generation: Path) -> sqlite3.Connection:
    address = (generation / DATABASE).as_uri() + "?mode=ro&immutable=1"
    return sqlite3.connect(address, uri=True, check_same_thread=False, isolation_level=None)


def database_digest(generation: Path) -> str:
    with (generation / DATABASE).open("rb") as database:
        return hashlib.file_digest(database, "sha256").hexdigest()


def hold(generation: Path) -> BinaryIO:
    """No update removes the generation while the returned file is open."""
    lease = (generation / DATABASE).open("rb")
    fcntl.flock(lease, fcntl.LOCK_SH)
    return lease


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
