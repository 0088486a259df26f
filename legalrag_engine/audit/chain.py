"""The one writer of a chain. Every call blocks."""

import fcntl
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from legalrag_engine.audit import layout, recovery
from legalrag_engine.audit.checkpoint import write_checkpoint
from legalrag_engine.audit.hashing import seal
from legalrag_engine.audit.keys import Key
from legalrag_engine.audit.record import Record
from legalrag_engine.errors import AuditError

SEGMENT_BYTES = 8 << 20


class ChainBusyError(AuditError):
    """Another writer holds the chain."""


class Chain:
    """A noted query's record is in the last file or nowhere: notes are thinned before a new file starts."""

    def __init__(self, folder: Path, segment_bytes: int = SEGMENT_BYTES) -> None:
        self.folder = folder
        self._segment_bytes = segment_bytes
        self._notes_path = folder / layout.NOTES
        self._in_flight: dict[str, list[bytes]] = {}
        self._owed: list[str] = []  # noted queries whose record could not be written
        self._full = False
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            lock = stack.enter_context(open(folder / layout.WRITER_LOCK, "wb", opener=layout.private))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ChainBusyError(
                    f"another process is writing the audit log in {folder}: give each its own folder"
                ) from None
            self._recover()
            self._release = stack.pop_all().close

    def note(self, notes: Sequence[Record], durable: bool) -> None:
        encoded = [msgspec.json.encode(note) + b"\n" for note in notes]
        with layout.locked(self.folder):
            size = layout.append(self._notes_path, b"".join(encoded), durable)
        self._full |= size > self._segment_bytes
        for note, line in zip(notes, encoded, strict=True):
            self._in_flight.setdefault(note.query_id, []).append(line)

    def commit(self, records: Sequence[Record]) -> None:
        """All are on disk when this returns, and none if it raises."""
        owed = [
            recovery.interrupted(msgspec.json.decode(line, type=Record) for line in self._in_flight[name])
            for name in self._owed
        ]
        try:
            self._append([*owed, *records])
        except Exception:
            self._owed += [record.query_id for record in records if record.query_id in self._in_flight]
            raise
        self._owed = []
        for record in (*owed, *records):
            self._in_flight.pop(record.query_id, None)

    def close(self) -> None:
        with suppress(OSError):  # the notes then stay, and the next writer closes them
            if self._owed:
                self.commit([])
            with layout.locked(self.folder):
                self._thin_notes()
        self._release()

    def _recover(self) -> None:
        folder = self.folder
        self._head, ends_as_signed = recovery.head_of(folder)
        with layout.locked(folder):
            self.key = Key.read(folder) if (folder / layout.KEY).exists() else Key.create(folder)
            self._notes_path.touch(0o600)
            found = layout.segments(folder)
            unfinished = recovery.unfinished(folder, found[-1] if found else None)
            if found and ends_as_signed:
                self._segment = found[-1]
                recovery.mend(self._segment)
            else:  # a damaged file is evidence, and is left as it is
                self._start_segment()
        self._append(unfinished)
        with layout.locked(folder):
            self._thin_notes()

    def _append(self, records: Sequence[Record]) -> None:
        head, encoded = self._head, []
        for record in records:
            encoded.append(seal(record, head.sequence + 1, head.audit_hash))
            head = recovery.Link(record.sequence, record.audit_hash)
        with layout.locked(self.folder):
            if self._full:
                self._thin_notes()
                self._start_segment()
            self._full = layout.append(self._segment, b"".join(encoded)) > self._segment_bytes
            self._head = head
            with suppress(OSError):  # the records are stored, and the next commit signs them too
                write_checkpoint(self.folder, self.key, head.sequence, head.audit_hash)

    def _thin_notes(self) -> None:
        layout.replace(
            self._notes_path, b"".join(line for noted in self._in_flight.values() for line in noted)
        )

    def _start_segment(self) -> None:
        path = layout.segment_path(self.folder, self._head.sequence + 1)
        path.touch(0o600)
        layout.flush_folder(self.folder)
        self._segment, self._full = path, False
