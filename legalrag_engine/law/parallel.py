"""An ordered map over worker processes that keeps only a few batches in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_BYTES = 2 << 20
# Starting the workers costs more than reading this many batches in place.
INLINE_BATCHES = 2


def available_cores() -> int:
    return int(loky.cpu_count())


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], size: Callable[[Item], int], workers: int
) -> Iterator[Result]:
    batches = _batches(items, size)
    for index, batch in enumerate(batches, 1):
        yield from map(function, batch)
        if workers > 1 and index == INLINE_BATCHES:
            break
    else:
        return
    with loky.ProcessPoolExecutor(workers, timeout=30) as pool:
        pending: deque[loky.Future] = deque()
        for batch in batches:
            pending.append(pool.submit(_apply, function, batch))
            if len(pending) > 3 * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _apply(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return [function(item) for item in batch]


def _batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
