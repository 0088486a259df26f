"""Take the text out of stored records. Their hashes still hold, and the writer may go on running."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from legalrag_engine.audit import layout
from legalrag_engine.audit.hashing import split
from legalrag_engine.audit.reading import lines
from legalrag_engine.audit.record import Record
from legalrag_engine.audit.selection import Selection


def erase(folder: layout.Folder, selection: Selection) -> int:
    """Returns how many records lost their text."""
    erased = 0
    for chain in layout.chains(folder):
        is_selected = selection.test_for(chain)
        # The notes come first: one that is closed meanwhile is then found among the records.
        if (notes := chain / layout.NOTES).exists():
            _erase_in(notes, is_selected)
        erased += sum(_erase_in(path, is_selected) for path in layout.segments(chain))
    return erased


def _erase_in(path: Path, is_selected: Callable[[Record], bool]) -> int:
    records = (line.decode(Record) for line in lines(path))
    ids = {record.query_id for record in records if not record.erased_at and is_selected(record)}
    if not ids:
        return 0
    now = datetime.now(UTC).replace(microsecond=0)

    def erased(content: bytes) -> bytes:
        stored = msgspec.json.decode(content)
        if stored["query_id"] not in ids:
            return content
        return msgspec.json.encode({**split(stored)[0], "erased_at": now}) + b"\n"

    with layout.locked(path.parent):
        layout.replace(path, b"".join(erased(line.content) for line in lines(path)))
    return len(ids)
