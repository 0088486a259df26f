"""Read access to a corpus. Nothing is loaded until it is asked for."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, Self

from msgspec.msgpack import Decoder

from legalrag_engine.dates import given_day
from legalrag_engine.errors import InputError
from legalrag_engine.law.lookup import Finding, select
from legalrag_engine.law.model import Instrument, Provision
from legalrag_engine.law.store import layout

_instrument = Decoder(Instrument).decode
_provision = Decoder(Provision).decode
_VERSIONS = "SELECT body FROM versions WHERE instrument = ? AND article = ?"
_VERSIONS_ON = _VERSIONS + " AND in_force_from <= ?3 AND ?3 < in_force_to"


class Corpus:
    """One generation of a corpus, unchanged by later updates and safe to share between threads."""

    def __init__(self, directory: Path, manifest: layout.Manifest) -> None:
        self.directory = directory
        self.manifest = manifest
        self.checksum = manifest.checksum
        self._generation = directory / manifest.generation
        lease = layout.hold(self._generation)
        self._release = weakref.finalize(self, lease.close)
        if os.fstat(lease.fileno()).st_size != manifest.database_bytes:
            raise self._damaged("its size is wrong")
        self._database = layout.connect(self._generation)
        self._lock = threading.Lock()
        self._instruments: dict[str, Instrument] = {}
        self._rows(f"PRAGMA mmap_size = {manifest.database_bytes}")

    @classmethod
    def open(cls, directory: str | os.PathLike[str]) -> Self:
        folder = Path(directory).expanduser().absolute()
        manifest = layout.read_manifest(folder)
        while True:
            try:
                return cls(folder, manifest)
            except (FileNotFoundError, sqlite3.OperationalError):
                # An update may have replaced the generation since the manifest was read.
                stale, manifest = manifest, layout.read_manifest(folder)
                if manifest == stale:
                    raise InputError(f"the corpus {folder} is damaged: its database is missing") from None

    def instrument(self, identifier: str) -> Instrument | None:
        found = self._instruments.get(identifier)
        if found is None and (rows := self._rows("SELECT body FROM instruments WHERE id = ?", identifier)):
            found = self._instruments[identifier] = _instrument(rows[0][0])
        return found

    def versions(self, instrument: str, article: str) -> list[Provision]:
        """Every version in every language, oldest first."""
        rows = self._rows(_VERSIONS + " ORDER BY in_force_from", instrument, article)
        return [_provision(body) for (body,) in rows]

    def find(
        self, instrument: str, article: str, on: date | str | None = None, language: str | None = None
    ) -> Finding:
        """The state and wording of a provision on a day, today by default."""
        on = None if on is None else given_day(on, "the date").isoformat()
        record = self.instrument(instrument)
        if record is None:
            return Finding("not_held")
        rows = self._rows(_VERSIONS_ON, instrument, article, on or date.today().isoformat())
        rows = rows or self._rows(_VERSIONS + " LIMIT 1", instrument, article)
        finding = select(record, article, [_provision(body) for (body,) in rows], on, language)
        if finding.outcome == "no_such_provision" and self._in_several_texts(instrument, article):
            return Finding("not_held")
        return finding

    def _in_several_texts(self, instrument: str, article: str) -> bool:
        """A decree that approves several regulations has this article, but not under its plain number."""
        query = (
            "SELECT 1 FROM versions WHERE instrument = ?1 AND article GLOB 'text *'"
            " AND substr(article, -length(?2)) = ?2 LIMIT 1"
        )
        return bool(self._rows(query, instrument, f" article {article}"))

    def articles(self, instrument: str) -> list[str]:
        """The keys of an instrument's provisions, in the order of its text."""
        query = "SELECT article FROM versions WHERE instrument = ? GROUP BY article ORDER BY min(id)"
        return [article for (article,) in self._rows(query, instrument)]

    def instruments(self) -> Iterator[Instrument]:
        return (_instrument(body) for (body,) in self._stream("SELECT body FROM instruments"))

    def keys(self) -> Iterator[tuple[str, str]]:
        """Every (instrument, article), sorted. No text is read."""
        return self._stream("SELECT DISTINCT instrument, article FROM versions ORDER BY 1, 2")

    def provisions(self, instrument: str | None = None) -> Iterator[Provision]:
        """Every version that has wording which was or is in force, instrument by instrument."""
        if instrument is None:
            rows = self._stream("SELECT body FROM versions")
        else:
            rows = self._stream("SELECT body FROM versions WHERE instrument = ? ORDER BY id", instrument)
        versions = (_provision(body) for (body,) in rows)
        return (version for version in versions if version.text and version.state == "in_force")

    def instrument_checksums(self) -> dict[str, str]:
        """Lets a derived index tell which instruments an update changed."""
        return dict(self._rows("SELECT id, hex(digest) FROM instruments"))

    def derived_path(self, name: str) -> Path:
        """Where to keep data computed from this content. A corpus with other content gives another path."""
        return self._generation / "derived" / name

    def verify(self) -> None:
        """Read the whole database and compare it with its checksum."""
        if layout.database_digest(self._generation) != self.manifest.database_sha256:
            raise self._damaged("its checksum is wrong")

    def close(self) -> None:
        with self._lock:
            self._database.close()
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Corpus {self.directory}: {self.manifest.instruments} instruments>"

    def _rows(self, query: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise self._damaged(str(error)) from None

    def _stream(self, query: str, *values: str) -> Iterator[Any]:
        # A connection of its own, without the memory map: a full scan must not stay resident.
        database = layout.connect(self._generation)
        try:
            yield from database.execute(query, values)
        except sqlite3.DatabaseError as error:
            raise self._damaged(str(error)) from None
        finally:
            database.close()

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"the corpus {self.directory} is damaged ({cause}): index its files into a new folder"
        )
