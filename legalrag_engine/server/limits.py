"""How much work is let in. What is over a limit is refused at once, and never waits."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from legalrag_engine.errors import InputError, OverloadedError
from legalrag_engine.server.errors import RateLimitError

REMEMBERED_CLIENTS = 1 << 16


class Limits:
    def __init__(self, at_once: int, a_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        if min(at_once, a_minute) < 1:
            raise InputError("--max-concurrent-requests and --max-requests-per-minute must be 1 or more")
        self.under_way = 0
        self._at_once, self._a_minute, self._clock = at_once, a_minute, clock
        self._allowances: LRUCache[str, tuple[float, float]] = LRUCache(REMEMBERED_CLIENTS)

    @contextmanager
    def admit(self, client: str) -> Iterator[None]:
        if self.under_way >= self._at_once:
            raise OverloadedError(f"the server is at its limit of {self._at_once} requests at once")
        self._spend(client)
        self.under_way += 1
        try:
            yield
        finally:
            self.under_way -= 1

    def _spend(self, client: str) -> None:
        """A client starts with a minute's worth, which grows back evenly."""
        now = self._clock()
        left, then = self._allowances.get(client, (self._a_minute, now))
        left = min(self._a_minute, left + (now - then) * self._a_minute / 60)
        if left < 1:
            raise RateLimitError(f"the limit is {self._a_minute:,} requests a minute from one address")
        self._allowances[client] = left - 1, now
