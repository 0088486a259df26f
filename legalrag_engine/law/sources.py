"""Walk files, folders and archives. Members are read into memory, so their paths are only names."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, Self

from legalrag_engine.errors import InputError
from legalrag_engine.law import zstd
from legalrag_engine.law.model import Skipped

MAX_BYTES = 1 << 30
MAX_NESTING = 4
# Law compresses up to 20-fold, and a history of near-identical versions about 150-fold.
MAX_EXPANSION = 500
FREE_EXPANSION = 64 << 20  # bytes that a file of any size may unpack to
COMPRESSED: dict[str, Callable[..., Any]] = {
    "gz": gzip.open,
    "tgz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": zstd.ZstdFile,
}
BROKEN_ARCHIVE = (
    OSError,
    EOFError,
    RuntimeError,  # an encrypted zip member
    ValueError,  # a zip's offset or name
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    zstd.ZstdError,
)
_CHUNK = 1 << 20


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
        files += sorted(_files_under(path, exclude)) if path.is_dir() else [path]
    return list(dict.fromkeys(files))


def _files_under(folder: Path, exclude: Path) -> Iterator[Path]:
    """A folder that cannot be listed raises: taken for empty, it would be pruned."""
    for path in folder.iterdir():
        if not _is_hidden(path.name) and path != exclude:
            yield from _files_under(path, exclude) if path.is_dir() and not path.is_symlink() else [path]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) and name not in (".", "..")


def printable(path: Path | str) -> str:
    return str(path).encode(errors="backslashreplace").decode()


def open_sources(path: Path) -> Iterator[Source | Skipped]:
    name = printable(path)
    if not path.is_file():
        yield Skipped(name, "not a regular file")
        return
    try:
        with path.open("rb") as stream:
            yield from _Unpacker(name, path.stat().st_size).unpack(name, name.lower(), stream, 0)
    except InputError as error:
        yield Skipped(name, str(error))
    except BROKEN_ARCHIVE as error:
        yield Skipped(name, f"could not be read to its end: {error}")


class _Unpacker:
    """Undoes the layers of one file, within one allowance for them all."""

    def __init__(self, file: str, size: int) -> None:
        self._file, self._size = file, size
        self._allowance = max(FREE_EXPANSION, MAX_EXPANSION * size)

    def unpack(self, name: str, layers: str, stream: IO[bytes], depth: int) -> Iterator[Source | Skipped]:
        """`layers` is the name less the suffixes already undone."""
        stem, _, suffix = layers.rpartition(".")
        if depth > MAX_NESTING:
            raise InputError(f"archives are nested more than {MAX_NESTING} deep: unpack it first")
        if suffix in COMPRESSED:
            inner = stem + ".tar" if suffix == "tgz" else stem
            yield from self.unpack(name, inner, self._metered(COMPRESSED[suffix](stream)), depth + 1)
        elif suffix in ("tar", "zip"):
            members = _tar_members(stream) if suffix == "tar" else self._zip_members(stream, depth)
            for member, content in members:
                inner = f"{name}!{printable(member)}"
                if any(map(_is_hidden, PurePosixPath(member).parts)):
                    continue
                if content is None:
                    yield Skipped(inner, "not a regular file")
                else:
                    yield from self.unpack(inner, inner.lower(), content, depth + 1)
        else:
            yield Source(name, self._file, _whole(stream, 0 if depth else self._size))

    def _zip_members(self, stream: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes] | None]]:
        with zipfile.ZipFile(io.BytesIO(_whole(stream)) if depth else stream) as archive:
            self._spend(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                if not member.filename.endswith("/"):
                    yield member.filename, archive.open(member)

    def _metered(self, stream: IO[bytes]) -> IO[bytes]:
        return io.BufferedReader(_Meter(stream, self._spend), 1 << 16)

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise InputError(f"it unpacks to more than {MAX_EXPANSION} times its size: unpack it first")


class _Meter(io.RawIOBase):
    def __init__(self, stream: Any, spend: Callable[[int], None]) -> None:
        self._stream, self._spend = stream, spend

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)
        self._spend(size)
        return size


def _whole(stream: IO[bytes], known_size: int = 0) -> bytes:
    content = io.BytesIO()
    while max(known_size, content.tell()) <= MAX_BYTES:
        if not content.write(stream.read(_CHUNK)):
            return content.getvalue()
    raise InputError("a file larger than 1 GiB: split it")


class _StrictHeader(tarfile.TarInfo):
    """On its own, tarfile takes a cut or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16, tarinfo=_StrictHeader) as archive:
        for member in archive:
            if not member.isdir():
                regular = member.isfile() and not member.issparse()  # a sparse one can claim any size
                yield member.name, archive.extractfile(member) if regular else None
    while stream.read(_CHUNK):  # a compressed stream's checksum comes last
        pass
