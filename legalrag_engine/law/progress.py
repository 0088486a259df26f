"""A progress bar on standard error, for work that turns out to take a while."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def shown(
    items: Iterable[Item], task: str, unit: str, wanted: bool, total: int | None = None
) -> Iterable[Item]:
    interval = 0.2 if sys.stderr.isatty() else 10  # a log keeps every update
    bar: Iterable[Item] = tqdm(
        items, task, total, unit=unit, disable=not wanted, leave=False, delay=1, mininterval=interval
    )
    return bar
