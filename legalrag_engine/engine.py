"""The library's way in."""

import asyncio
import os
import queue
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, aclosing, contextmanager, suppress
from typing import Any, Self, TypeVar

from anyio.from_thread import start_blocking_portal

from legalrag_engine.answering.query import DocumentLike, Query, Turn, checked_documents, make_query
from legalrag_engine.decoding.messages import PoolState
from legalrag_engine.errors import EngineError, InputError
from legalrag_engine.results.answer import Answer, Piece
from legalrag_engine.runtime.assembly import open_pipeline
from legalrag_engine.settings import DEFAULT_MODEL

Documents = Iterable[DocumentLike] | DocumentLike | None
Context = Sequence[Turn | Mapping[str, str]] | None
T = TypeVar("T")


class Engine:
    """A model whose sentences are judged as it writes them.

    Keywords are options (see `settings.py`), settings of the judges, `audit_dir` and `audit_text`, or else
    SGLang's own. Options can be given again on each call. The work runs on a thread of its own, so the plain
    calls work in a notebook.
    """

    _open_pipeline = staticmethod(open_pipeline)

    def __init__(
        self,
        model_path: str | os.PathLike[str] = DEFAULT_MODEL,
        corpus: Any = None,
        *,
        sglang_flags: Sequence[str] = (),
        **keywords: Any,
    ) -> None:
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            opening = self._open_pipeline(os.fspath(model_path), corpus, keywords, sglang_flags)
            self._pipeline = stack.enter_context(self._portal.wrap_async_context_manager(opening))
            self._close = weakref.finalize(self, stack.pop_all().close)

    def close(self) -> None:
        """Stop SGLang and the judges. Calls still under way fail."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def ask(
        self, question: str, documents: Documents = None, context: Context = None, **options: Any
    ) -> Answer:
        """`context` holds the earlier turns, as `{"role", "content"}`."""
        return _wait(self._start(self._pipeline.answer, self._query(question, documents, context, options)))

    async def aask(
        self, question: str, documents: Documents = None, context: Context = None, **options: Any
    ) -> Answer:
        query = self._query(question, documents, context, options)
        return await asyncio.wrap_future(self._start(self._pipeline.answer, query))

    def ask_many(
        self, questions: Iterable[str | Mapping[str, Any]], documents: Documents = None, **options: Any
    ) -> list[Answer]:
        """Answer concurrently, in order. An item is a question, or a mapping of `ask`'s arguments."""
        return _wait(self._start(self._pipeline.answer_all, self._queries(questions, documents, options)))

    async def aask_many(
        self, questions: Iterable[str | Mapping[str, Any]], documents: Documents = None, **options: Any
    ) -> list[Answer]:
        queries = self._queries(questions, documents, options)
        return await asyncio.wrap_future(self._start(self._pipeline.answer_all, queries))

    def stream(
        self, question: str, documents: Documents = None, context: Context = None, **options: Any
    ) -> Iterator[Piece]:
        """Each sentence once it has passed. The last piece holds the Answer."""
        pieces: queue.SimpleQueue[Piece | None] = queue.SimpleQueue()
        work = self._relay(self._query(question, documents, context, options), pieces.put)
        try:
            yield from iter(pieces.get, None)
            work.result()
        finally:
            work.cancel()

    async def astream(
        self, question: str, documents: Documents = None, context: Context = None, **options: Any
    ) -> AsyncIterator[Piece]:
        pieces: asyncio.Queue[Piece | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def deliver(piece: Piece | None) -> None:
            with suppress(RuntimeError):  # the caller's loop has closed
                loop.call_soon_threadsafe(pieces.put_nowait, piece)

        work = self._relay(self._query(question, documents, context, options), deliver)
        try:
            while piece := await pieces.get():
                yield piece
            work.result()
        finally:
            work.cancel()

    def pool_state(self) -> PoolState:
        """The KV pool's slots: free, cached and locked."""
        state: PoolState = _wait(self._start(self._pipeline.model.channel.pool_state))
        return state

    def _query(
        self, question: str, documents: Documents, context: Context, options: Mapping[str, Any]
    ) -> Query:
        with self._recording_bad_input(question):
            return make_query(question, documents, context, self._pipeline.settings.updated(options))

    def _queries(
        self, questions: Iterable[str | Mapping[str, Any]], documents: Documents, options: Mapping[str, Any]
    ) -> list[Query]:
        with self._recording_bad_input(questions):
            if isinstance(questions, str):
                raise InputError("ask_many takes a list of questions")
            shared: dict[str, Any] = {"documents": checked_documents(documents), "context": None, **options}
        rows: list[dict[str, Any]] = [
            shared | ({"question": item} if isinstance(item, str) else dict(item)) for item in questions
        ]
        return [
            self._query(row.pop("question", ""), row.pop("documents"), row.pop("context"), row)
            for row in rows
        ]

    @contextmanager
    def _recording_bad_input(self, question: object) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            entry = self._pipeline.auditor.entry("answer")
            entry.asked(question)
            entry.close(error).result()
            raise

    def _relay(self, query: Query, deliver: Callable[[Piece | None], None]) -> Future[None]:
        async def relay() -> None:
            async with aclosing(self._pipeline.stream(query)) as pieces:
                async for piece in pieces:
                    deliver(piece)

        work = self._start(relay)
        work.add_done_callback(lambda _: deliver(None))
        return work

    def _start(self, work: Callable[..., Awaitable[T]], *arguments: Any) -> Future[T]:
        if not self._close.alive:
            raise EngineError("the engine has been closed")
        return self._portal.start_task_soon(work, *arguments)


def _wait(work: Future[T]) -> T:
    try:
        return work.result()
    finally:
        work.cancel()  # after Ctrl-C, the request gives its KV back
