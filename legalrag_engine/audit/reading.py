"""Records, read while the writer may be adding to them. Nothing here checks a hash."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from legalrag_engine.audit import layout
from legalrag_engine.audit.record import FORMAT, Record
from legalrag_engine.errors import InputError

Shape = TypeVar("Shape")


class _Header(msgspec.Struct):
    format: int


class Line(NamedTuple):
    path: Path
    number: int
    content: bytes

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.number}"

    def decode(self, shape: type[Shape]) -> Shape:
        try:
            if (found := msgspec.json.decode(self.content, type=_Header).format) > FORMAT:
                raise InputError(
                    f"{self.place} has audit format {found}, and this release reads {FORMAT}: "
                    "upgrade legalrag-engine"
                )
            return msgspec.json.decode(self.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"{self.place} is not an audit record: {error}") from None


def lines(path: Path) -> Iterator[Line]:
    """A last line that is being written, or that a crash tore, was never acknowledged: it is left out."""
    with path.open("rb") as file:
        for number, raw in enumerate(file, 1):
            content = raw.removeprefix(codecs.BOM_UTF8)
            if not content.isspace() and (content.endswith(b"\n") or is_whole(content)):
                yield Line(path, number, content)


def is_whole(content: bytes) -> bool:
    try:
        msgspec.json.decode(content, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def chain_records(chain: Path) -> Iterator[Record]:
    return (line.decode(Record) for path in layout.segments(chain) for line in lines(path))


def read_records(folder: layout.Folder) -> Iterator[Record]:
    """Every record of a chain, or of each chain in a folder, in the order of writing."""
    return (record for chain in layout.chains(folder) for record in chain_records(chain))


def find_record(folder: layout.Folder, query_id: str) -> Record | None:
    """The newest files are searched first."""
    needle = msgspec.json.encode(query_id.encode(errors="replace").decode())
    paths = [path for chain in layout.chains(folder) for path in layout.segments(chain)]
    for path in sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True):
        for line in lines(path) if needle in path.read_bytes() else ():
            if needle in line.content and (record := line.decode(Record)).query_id == query_id:
                return record
    return None
