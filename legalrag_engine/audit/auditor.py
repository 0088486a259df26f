"""An engine's audit log, for as long as the engine runs."""

import asyncio
import itertools
import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from legalrag_engine.audit import layout
from legalrag_engine.audit.chain import Chain, ChainBusyError
from legalrag_engine.audit.committer import Committer, Stage
from legalrag_engine.audit.entry import Entry
from legalrag_engine.audit.facts import Setup
from legalrag_engine.audit.privacy import TextPolicy
from legalrag_engine.audit.reading import find_record
from legalrag_engine.audit.record import Interface, Kind, Record
from legalrag_engine.errors import AbortedError, AuditError, InputError
from legalrag_engine.routing import Router

logger = logging.getLogger(__name__)

_NOTHING_TO_WRITE: Future[None] = Future()
_NOTHING_TO_WRITE.set_result(None)


class Auditor:
    """With no folder it keeps nothing, except for a server, which takes a default folder."""

    def __init__(
        self,
        folder: layout.Folder | None = None,
        text_policy: TextPolicy = "answers",
        interface: Interface = "library",
        router: Router | None = None,
    ) -> None:
        if text_policy not in get_args(TextPolicy):
            raise InputError(f"unknown audit_text {text_policy!r}: choose {', '.join(get_args(TextPolicy))}")
        self.listeners: list[Callable[[Record], None]] = []  # called on the writer's thread
        self.folder: Path | None = None
        self._under_way: set[Entry] = set()
        if folder is None and interface != "http":
            return
        try:
            chain = _first_free_chain() if folder is None else Chain(Path(folder).expanduser().absolute())
        except OSError as error:
            place = folder or layout.default_folder()
            raise AuditError(f"cannot keep an audit log in {place}: {error.strerror}") from None
        self.folder = chain.folder
        self._setup = Setup(interface, text_policy, chain.key, router)
        self._committer = Committer(chain, self._announce)

    def entry(self, kind: Kind, session_id: str | None = None) -> Entry:
        entry = Entry(kind, session_id, self._submit)
        self._under_way.add(entry)
        return entry

    async def find(self, query_id: str) -> Record | None:
        return await asyncio.to_thread(find_record, self.folder, query_id) if self.folder else None

    def close(self) -> None:
        """Record what is still under way as aborted, and let go of the chain."""
        for entry in self._under_way.copy():
            entry.close(AbortedError("the engine was closed"))
        if self.folder:
            self._committer.close()

    def _submit(self, entry: Entry, stage: Stage, build: Callable[[Setup], Record]) -> Future[None]:
        if stage == "record":
            self._under_way.discard(entry)
        return (
            self._committer.submit(stage, partial(build, self._setup)) if self.folder else _NOTHING_TO_WRITE
        )

    def _announce(self, record: Record) -> None:
        for listener in self.listeners:
            try:
                listener(record)
            except Exception:  # the record is stored, so its query must not fail
                logger.exception("a listener of the audit log failed")


def _first_free_chain() -> Chain:
    root = layout.default_folder()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in itertools.count(1):
        with suppress(ChainBusyError):
            return Chain(root / f"chain-{number}")
    raise AssertionError
