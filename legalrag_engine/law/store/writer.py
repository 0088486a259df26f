"""Write the next generation of a corpus beside the current one, then switch to it in one rename."""

import fcntl
import hashlib
import secrets
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from legalrag_engine.errors import InputError
from legalrag_engine.law import zstd
from legalrag_engine.law.model import Edition, Skipped
from legalrag_engine.law.store import layout
from legalrag_engine.law.timeline import merge

LOCK = "corpus.lock"


class Merged(NamedTuple):
    """The rows of one instrument."""

    instrument: tuple[str, bytes, bytes]
    versions: list[tuple[str, str, str, str, bytes]]


def pack_edition(edition: Edition) -> bytes:
    return zstd.compress(msgpack.encode(edition), 1)


def merge_packed(packed: list[bytes]) -> Merged:
    instrument, versions = merge([msgpack.decode(zstd.decompress(p), type=Edition) for p in packed])
    rows = [
        (v.instrument, v.article, v.in_force_from or "", v.in_force_to or "9999-99", msgpack.encode(v))
        for v in versions
    ]
    record = msgpack.encode(instrument)
    digest = hashlib.sha256(b"".join([record, *(row[-1] for row in rows)])).digest()
    return Merged((instrument.id, digest, record), rows)


class Draft:
    """A private copy of the database, made at the first change. Losing it loses nothing."""

    def __init__(self, directory: Path, current: layout.Manifest | None) -> None:
        self.directory = directory
        self.current = current
        self.changed: set[str] = set()  # instruments to merge again
        self._generation = directory / (layout.GENERATION_PREFIX + secrets.token_hex(6))
        self._copy: sqlite3.Connection | None = None

    @property
    def touched(self) -> bool:
        return self._copy is not None

    def sources(self) -> dict[str, tuple[str, str, list[Skipped]]]:
        """For each source read before: its file, its digest, and what was skipped in it."""
        if self.current is None:
            return {}
        with closing(layout.connect(self.directory / self.current.generation)) as database:
            rows = database.execute("SELECT name, file, digest, skipped FROM sources").fetchall()
        return {row[0]: (row[1], row[2], msgpack.decode(row[3], type=list[Skipped])) for row in rows}

    def remove_source(self, name: str) -> None:
        removed = self._database.execute("SELECT instrument FROM editions WHERE source = ?", (name,))
        self.changed.update(instrument for (instrument,) in removed)
        self._database.execute("DELETE FROM editions WHERE source = ?", (name,))
        self._database.execute("DELETE FROM sources WHERE name = ?", (name,))

    def other_sources(self, instrument: str, name: str) -> list[tuple[str, str]]:
        """The name and file of every source but `name` that holds `instrument`."""
        query = (
            "SELECT name, file FROM sources JOIN editions ON source = name WHERE instrument = ? AND name != ?"
        )
        return self._database.execute(query, (instrument, name)).fetchall()

    def put_source(
        self, name: str, file: str, digest: str, editions: list[tuple[str, bytes]], skipped: list[Skipped]
    ) -> None:
        self.remove_source(name)
        self._database.execute(
            "INSERT INTO sources VALUES (?, ?, ?, ?)", (name, file, digest, msgpack.encode(skipped))
        )
        self._database.executemany(
            "INSERT INTO editions VALUES (NULL, ?, ?, ?)", [(name, *edition) for edition in editions]
        )
        self.changed.update(instrument for instrument, _ in editions)

    def take_changed(self) -> Iterator[list[bytes]]:
        """Drop the served rows of each changed instrument, and yield the editions that it has left."""
        for instrument in sorted(self.changed):
            self._database.execute("DELETE FROM instruments WHERE id = ?", (instrument,))
            self._database.execute("DELETE FROM versions WHERE instrument = ?", (instrument,))
            query = "SELECT body FROM editions WHERE instrument = ? ORDER BY id"
            if packed := [body for (body,) in self._database.execute(query, (instrument,))]:
                yield packed

    def put_merged(self, instruments: Iterable[Merged]) -> None:
        for merged in instruments:
            self._database.execute("INSERT INTO instruments VALUES (?, ?, ?)", merged.instrument)
            self._database.executemany("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)", merged.versions)

    def seal(self) -> layout.Manifest:
        """Finish the database. Readers see it only once its manifest is written."""
        digests = [
            digest for (digest,) in self._database.execute("SELECT digest FROM instruments ORDER BY id")
        ]
        (versions,) = self._database.execute("SELECT count(*) FROM versions").fetchone()
        self._database.commit()
        self._database.close()
        return layout.Manifest(
            legalrag_corpus_format=layout.FORMAT,
            generation=self._generation.name,
            checksum=hashlib.sha256(b"".join(digests)).hexdigest(),
            database_bytes=(self._generation / layout.DATABASE).stat().st_size,
            database_sha256=layout.database_digest(self._generation),
            instruments=len(digests),
            versions=versions,
        )

    def close(self) -> None:
        if self._copy is not None:
            self._copy.close()

    @property
    def _database(self) -> sqlite3.Connection:
        if self._copy is None:
            (self._generation / "derived").mkdir(parents=True)
            path = self._generation / layout.DATABASE
            if self.current:
                shutil.copyfile(self.directory / self.current.generation / layout.DATABASE, path)
            self._copy = sqlite3.connect(path)
            self._copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            if not self.current:
                self._copy.executescript(Path(__file__).with_name("schema.sql").read_text())
        return self._copy


def claim(directory: Path) -> Path:
    """Make sure that `directory` is a corpus, or becomes one, before anything is written into it."""
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is a file, and a corpus is a folder")
    directory.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in directory.iterdir() if not path.name.startswith(".")} - {"lost+found"}
    if names and not names & {layout.MANIFEST, LOCK}:
        raise InputError(f"{directory} is not a corpus and is not empty: choose another folder")
    _current(directory)
    (directory / LOCK).touch()
    return directory


@contextmanager
def drafting(directory: Path) -> Iterator[Draft]:
    """Be the only writer of `directory`, and clear away every generation that is no longer needed."""
    with (claim(directory) / LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise InputError(f"another update of {directory} is running") from None
        draft = Draft(directory, _current(directory))
        _sweep(directory)
        try:
            yield draft
        except (sqlite3.DatabaseError, OSError) as error:
            if draft.current != _current(directory):
                raise
            raise InputError(f"could not write to {directory}, which is unchanged: {error}") from None
        finally:
            draft.close()
            _sweep(directory)


def _current(directory: Path) -> layout.Manifest | None:
    return layout.read_manifest(directory) if (directory / layout.MANIFEST).exists() else None


def _sweep(directory: Path) -> None:
    current = _current(directory)
    for generation in directory.glob(layout.GENERATION_PREFIX + "[0-9a-f]" * 12):
        if current is None or generation.name != current.generation:
            # A generation that a reader still holds is left for the next update.
            with suppress(OSError), (generation / layout.DATABASE).open("ab") as database:
                fcntl.flock(database, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(generation)
