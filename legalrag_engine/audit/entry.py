"""One query's way into the log. It is written once, by whoever closes it first."""

import asyncio
import copy
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any, Protocol, Self

from legalrag_engine.audit.committer import Stage
from legalrag_engine.audit.facts import Facts, Setup, make_progress_note, make_record
from legalrag_engine.audit.record import Kind, Outcome, Record
from legalrag_engine.errors import AbortedError, InputError
from legalrag_engine.results.answer import Answer
from legalrag_engine.results.document import Document
from legalrag_engine.results.route import CitedVersion, Route

Submit = Callable[["Entry", Stage, Callable[[Setup], Record]], Future[None]]


class NamedJudge(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def models(self) -> tuple[str, ...]: ...


class Entry:
    """Leaving `async with entry` closes it, and waits until its record is on disk."""

    def __init__(self, kind: Kind, session_id: str | None, submit: Submit) -> None:
        self.id = uuid.uuid4().hex
        self.facts = Facts(self.id, datetime.now(UTC), kind, session_id)
        self.answer_so_far: Callable[[], Answer] | None = None
        self._submit = submit
        self._started = time.perf_counter()
        self._opened: Future[None] | None = None
        self._closed: Future[None] | None = None
        self._attempts_noted = 0

    def asked(self, question: Any, earlier_turns: Iterable[str] = ()) -> None:
        """`earlier_turns` are the user's, and are kept out of the record as the question is."""
        if isinstance(question, str):
            self.facts.question, self.facts.earlier_turns = question, tuple(earlier_turns)

    def routed(self, route: Route | None, milliseconds: float | None = None) -> None:
        self.facts.route, self.facts.routing_ms = route, milliseconds

    def given(self, sources: Sequence[Document], versions: Mapping[str, CitedVersion] | None = None) -> None:
        self.facts.sources, self.facts.versions = tuple(sources), versions or {}

    def judged_by(self, judge: NamedJudge) -> None:
        self.facts.judge, self.facts.judge_models = judge.name, judge.models

    def open(self) -> None:
        """Start to write the note from which a crash is tidied up."""
        if not self._closed:
            self._opened = self._submit(self, "opening", partial(make_record, self._snapshot()))

    async def before_release(self, is_sentence: bool) -> None:
        """Wait for the opening note, and add the attempts since to it."""
        if self._closed:
            raise AbortedError("the query has already been recorded as ended")
        assert self._opened
        facts = self._snapshot()
        if facts.answer and len(attempts := facts.answer.trace or ()) > self._attempts_noted:
            note = partial(make_progress_note, facts, already_noted=self._attempts_noted)
            self._attempts_noted = len(attempts)
            self._submit(self, "progress", note)
        await _finished(self._opened)
        if is_sentence and self.facts.first_sentence_ms is None:
            self.facts.first_sentence_ms = self._elapsed_ms()

    def close(self, error: BaseException | None = None) -> Future[None]:
        """The record is written whether or not the caller waits."""
        if not self._closed:
            facts = self._snapshot()
            facts.error, facts.outcome, facts.total_ms = error, _outcome(facts, error), self._elapsed_ms()
            self._closed = self._submit(self, "record", partial(make_record, facts))
        return self._closed

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        stored = self.close(error)
        if error is None or isinstance(error, Exception):  # a cancelled task has no reply to hold back
            await _finished(stored)

    @asynccontextmanager
    async def failures(self) -> AsyncIterator[None]:
        """Close the entry only if the block raises."""
        try:
            yield
        except BaseException:
            async with self:
                raise

    def _snapshot(self) -> Facts:
        facts = copy.copy(self.facts)
        facts.answer = self.answer_so_far() if self.answer_so_far else None
        return facts

    def _elapsed_ms(self) -> float:
        return round(1000 * (time.perf_counter() - self._started), 3)


async def _finished(write: Future[None]) -> None:
    if write.done():
        return write.result()
    await asyncio.wrap_future(write)


def _outcome(facts: Facts, error: BaseException | None) -> Outcome:
    if error is None:
        if facts.kind == "route" and facts.route:
            return "answered" if facts.route.status in ("bound", "no_citation") else "refused"
        return "refused" if facts.kind == "answer" and not facts.sources else "answered"
    if isinstance(error, AbortedError) or not isinstance(error, Exception):
        return "aborted"
    return "invalid" if isinstance(error, InputError) else "failed"
