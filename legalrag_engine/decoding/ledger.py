"""The front's half of the state machine: sentences are judged as they arrive, and settled in order."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from legalrag_engine.decoding.channel import Channel, failure
from legalrag_engine.decoding.messages import Drafted, Ended, Event, Failed, Keep, Resumed, Rewind, Start
from legalrag_engine.settings import Sampling

Finding = TypeVar("Finding")


class Ledger(Generic[Finding]):
    def __init__(
        self, channel: Channel, examine: Callable[[Drafted, tuple[str, ...]], Coroutine[Any, Any, Finding]]
    ) -> None:
        """`examine` gets each sentence, and the texts of the unsettled ones before it."""
        self._channel = channel
        self._examine = examine
        self._epoch = 0
        self._sentence = 0
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._pending: deque[tuple[Drafted, asyncio.Task[Finding]]] = deque()

    @contextmanager
    def generating(self, prompt: list[int], sampling: Sampling, **extras: Any) -> Iterator[None]:
        """`extras` are the further fields of Start."""
        with self._channel.request(self._receive) as self._request:
            self._channel.send(Start(self._request, prompt, sampling, **extras))
            try:
                yield
            finally:
                self._abandon_pending()

    async def next(self) -> tuple[Drafted, Finding] | Ended:
        """The oldest unsettled sentence, once examined. Settle it with `keep` or `rewind`.

        An unfinished one may be rewound, or left alone.
        """
        while not isinstance(event := await self._next_event(), Ended):
            assert isinstance(event, Drafted)
            if event.finished:
                return event, await self._pending[0][1]
            if self._events.empty():  # or more of the sentence is already here
                return event, await self._examine(event, ())
        return event

    def keep(self, verified: bool) -> None:
        self._channel.send(Keep(self._request, self._epoch, self._sentence, verified))
        self._sentence += 1
        self._pending.popleft()

    async def rewind(self, correction: list[int]) -> Resumed:
        self._channel.send(Rewind(self._request, self._epoch, self._sentence, correction))
        self._epoch += 1
        self._abandon_pending()
        while not isinstance(event := await self._next_event(), Resumed):
            pass  # drafted after the rejected sentence, and cut with it
        return event

    async def _next_event(self) -> Event:
        event = await self._events.get()
        if isinstance(event, Failed):
            raise failure(event)
        return event

    def _receive(self, event: Event) -> None:
        if isinstance(event, Drafted | Ended) and event.epoch != self._epoch:
            return
        if isinstance(event, Drafted) and event.finished:
            before = tuple(drafted.text for drafted, _ in self._pending)
            self._pending.append((event, asyncio.create_task(self._examine(event, before))))
        self._events.put_nowait(event)

    def _abandon_pending(self) -> None:
        while self._pending:
            self._pending.pop()[1].cancel()
