"""Writes to a chain on a thread of its own. Whatever arrives during one fsync shares the next."""

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Literal, NamedTuple

from legalrag_engine.audit.chain import Chain
from legalrag_engine.audit.record import Record
from legalrag_engine.errors import AuditError

logger = logging.getLogger(__name__)

# Nobody waits for progress, so it gets no fsync of its own.
Stage = Literal["opening", "progress", "record"]


class _Job(NamedTuple):
    stage: Stage
    build: Callable[[], Record]
    done: Future[None]


class Committer:
    def __init__(self, chain: Chain, on_stored: Callable[[Record], None]) -> None:
        self._chain, self._on_stored = chain, on_stored
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._closing = threading.Lock()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="legalrag-audit", daemon=True)
        self._thread.start()

    def submit(self, stage: Stage, build: Callable[[], Record]) -> Future[None]:
        """`build` runs on the thread too."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # a caller who goes away cannot call the write off
        with self._closing:
            if self._closed:
                done.set_exception(AuditError("the audit log has been closed"))
            else:
                self._jobs.put(_Job(stage, build, done))
        return done

    def close(self) -> None:
        with self._closing:
            self._closed = True
            self._jobs.put(None)
        self._thread.join()

    def _run(self) -> None:
        batch: list[_Job | None] = []
        while None not in batch:
            batch = [self._jobs.get()]
            batch += [self._jobs.get() for _ in range(self._jobs.qsize())]
            built = [(job, record) for job in batch if job and (record := _built(job))]
            notes = [(job, record) for job, record in built if job.stage != "record"]
            records = [(job, record) for job, record in built if job.stage == "record"]
            for group, write in ((notes, self._note), (records, self._commit)):
                if group:
                    self._settle(group, write)
        self._chain.close()

    def _note(self, group: list[tuple[_Job, Record]]) -> None:
        self._chain.note([note for _, note in group], any(job.stage == "opening" for job, _ in group))

    def _commit(self, group: list[tuple[_Job, Record]]) -> None:
        self._chain.commit([record for _, record in group])
        for _, record in group:
            self._on_stored(record)

    def _settle(
        self, group: list[tuple[_Job, Record]], write: Callable[[list[tuple[_Job, Record]]], None]
    ) -> None:
        try:
            write(group)
        except Exception as error:
            _fail([job for job, _ in group], error)
        else:
            for job, _ in group:
                job.done.set_result(None)


def _built(job: _Job) -> Record | None:
    try:
        return job.build()
    except Exception as error:
        _fail([job], error)
        return None


def _fail(jobs: list[_Job], error: Exception) -> None:
    cause = error.strerror if isinstance(error, OSError) else type(error).__name__
    message = f"the audit log cannot be written: {cause}"
    logger.error(message, exc_info=not isinstance(error, OSError))
    for job in jobs:
        job.done.set_exception(AuditError(message))
