"""Walk files, folders and archives. Members are read into memory, so their paths are only names."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import zstandard

from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Skipped

MAX_BYTES = 1 << 30
MAX_NESTING = 4
_COMPRESSED: dict[str, Callable[..., Any]] = {
    "gz": gzip.open,
    "tgz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": zstandard.open,
}
_BROKEN = (
    OSError,
    EOFError,
    RuntimeError,  # an encrypted zip member
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    zstandard.ZstdError,
)


class Source(NamedTuple):
    name: str  # the file's path, then `!member` for each archive entered
    file: str
    content: bytes


def list_files(paths: Iterable[Path], exclude: Path) -> list[Path]:
    """The files given and those under the folders given, leaving out hidden ones and the corpus itself."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        if not path.is_dir():
            files.append(path)
            continue
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            inside_corpus = file.is_relative_to(exclude) and not path.is_relative_to(exclude)
            if not (hidden or inside_corpus or (file.is_dir() and not file.is_symlink())):
                files.append(file)
    return list(dict.fromkeys(files))


def printable(path: Path | str) -> str:
    return str(path).encode(errors="backslashreplace").decode()


def open_sources(path: Path) -> Iterator[Source | Skipped]:
    name = printable(path)
    if not path.is_file():
        yield Skipped(name, "not a regular file")
        return
    try:
        with path.open("rb") as stream:
            yield from _unpack(name, name, name.lower(), stream, 0)
    except _BROKEN as error:
        yield Skipped(name, f"could not be read to its end: {error}")


def _unpack(file: str, name: str, layers: str, stream: IO[bytes], depth: int) -> Iterator[Source | Skipped]:
    """`layers` is the name less the suffixes already undone."""
    stem, _, suffix = layers.rpartition(".")
    if depth > MAX_NESTING:
        yield Skipped(name, "archives nested too deeply")
    elif suffix in _COMPRESSED:
        inner = stem + ".tar" if suffix == "tgz" else stem
        yield from _unpack(file, name, inner, _COMPRESSED[suffix](stream), depth + 1)
    elif suffix in ("tar", "zip"):
        for member, content in (_tar_members if suffix == "tar" else _zip_members)(stream):
            inner = f"{name}!{printable(member)}"
            if content is None:
                yield Skipped(inner, "not a regular file")
            else:
                yield from _unpack(file, inner, inner.lower(), content, depth + 1)
    elif len(data := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        yield Skipped(name, "larger than 1 GiB: split it")
    else:
        yield Source(name, file, data)


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
        for member in archive:
            if not member.isdir():
                yield member.name, archive.extractfile(member) if member.isfile() else None


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    seekable = stream if type(stream) is io.BufferedReader else io.BytesIO(stream.read(MAX_BYTES))
    with zipfile.ZipFile(seekable) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, archive.open(member)
