"""Take the text out of stored records. Their hashes still hold, and the writer may go on running."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from legalrag_engine.audit import layout
from legalrag_engine.audit.hashing import split
from legalrag_engine.audit.reading import Line, lines
from legalrag_engine.audit.record import Record
from legalrag_engine.audit.selection import Selection
from legalrag_engine.errors import InputError


class Erasure(msgspec.Struct):
    erased: int = 0  # records that lost their text
    unreadable: list[str] = []  # lines that were left as they are, and may hold text


def erase(folder: layout.Folder, selection: Selection) -> Erasure:
    result = Erasure()
    for chain in layout.chains(folder):
        is_selected = selection.test_for(chain)
        # The notes come first: one that is closed meanwhile is then found among the records.
        if (notes := chain / layout.NOTES).exists():
            _erase_in(notes, is_selected, result.unreadable)
        for path in layout.segments(chain):
            result.erased += _erase_in(path, is_selected, result.unreadable)
    return result


def _erase_in(path: Path, is_selected: Callable[[Record], bool], unreadable: list[str]) -> int:
    ids = set()
    for line in lines(path):
        if (record := _read(line)) is None:
            unreadable.append(line.place)
        elif not record.erased_at and is_selected(record):
            ids.add(record.query_id)
    if not ids:
        return 0
    now = datetime.now(UTC).replace(microsecond=0)

    def erased(line: Line) -> bytes:
        if (record := _read(line)) is None or record.query_id not in ids:
            return line.content
        frame, _ = split(msgspec.json.decode(line.content))
        return msgspec.json.encode({**frame, "erased_at": now}) + b"\n"

    with layout.locked(path.parent):
        layout.replace(path, b"".join(map(erased, lines(path))))
    return len(ids)


def _read(line: Line) -> Record | None:
    try:
        return line.decode(Record)
    except InputError:
        return None
