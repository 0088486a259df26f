"""Where a chain stands after a stop or a crash. Only its last file is read, however long the chain is."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from legalrag_engine.audit import layout
from legalrag_engine.audit.checkpoint import read_checkpoint
from legalrag_engine.audit.reading import Line, is_whole, lines
from legalrag_engine.audit.record import Record, summarise
from legalrag_engine.errors import InputError

logger = logging.getLogger(__name__)


class Link(Struct):
    sequence: int = 0
    audit_hash: str | None = None


class _Identified(Struct):
    query_id: str


def mend(path: Path) -> None:
    """Finish or drop a last line that has no end."""
    torn = path.read_bytes().rpartition(b"\n")[2]
    if is_whole(torn):
        layout.append(path, b"\n")
    elif torn:
        os.truncate(path, path.stat().st_size - len(torn))


def head_of(folder: Path) -> tuple[Link, bool]:
    """What the next record follows, and whether the files end there."""
    head, damaged = Link(), False
    for path in reversed(layout.segments(folder)):
        found = list(lines(path))
        while found and not is_whole(found[-1].content):
            found, damaged = found[:-1], True
        if found:
            head = found[-1].decode(Link)
            break
    for name in (layout.CHECKPOINT, layout.KEY):
        if head.sequence and not (folder / name).exists():  # a new one would vouch for whatever is left
            raise InputError(
                f"the audit log in {folder} has lost its {name}: restore it, or use a new folder"
            )
    signed = read_checkpoint(folder)
    # Going on from the checkpoint keeps the damage in sight. Going on from the file would sign it away.
    if signed and signed.sequence >= head.sequence and signed.audit_hash != head.audit_hash:
        head, damaged = Link(signed.sequence, signed.audit_hash), True
    if damaged:
        logger.warning("the end of the audit log in %s is damaged: run `legalrag audit verify`", folder)
    return head, not damaged


def unfinished(folder: Path, last_segment: Path | None) -> list[Record]:
    """A record for each query that was noted and never recorded."""
    notes: dict[str, list[Line]] = {}
    for line in lines(folder / layout.NOTES):
        with suppress(InputError):  # a power cut can garble notes that were never flushed
            notes.setdefault(line.decode(_Identified).query_id, []).append(line)
    for line in lines(last_segment) if notes and last_segment else ():
        with suppress(InputError):  # for `verify` to report
            notes.pop(line.decode(_Identified).query_id, None)
    return [interrupted(line.decode(Record) for line in noted) for noted in notes.values()]


def interrupted(notes: Iterable[Record]) -> Record:
    """The first note describes the query, and each later one adds steps."""
    record, *later = notes
    record.sentence_audit_trail += [step for note in later for step in note.sentence_audit_trail]
    record.summary = summarise(record.sentence_audit_trail)
    record.erased_at = None
    return record
