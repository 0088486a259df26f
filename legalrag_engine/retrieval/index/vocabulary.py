"""In how many passages of one language each term occurs."""

import math
from bisect import bisect_left as bisect
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec


class Vocabulary:
    def __init__(self, passages: int = 0, counts: dict[str, int] | None = None) -> None:
        self.passages = passages
        self.counts = Counter(counts)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*msgspec.msgpack.decode(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.unlink(missing_ok=True)  # it may be a hard link to the live store's file
        path.write_bytes(msgspec.msgpack.encode((self.passages, dict(sorted((+self.counts).items())))))

    def rarity(self, count: float) -> float:
        """BM25's inverse document frequency. An unknown term counts as a rare one."""
        return math.log1p((max(self.passages - count, 0) + 0.5) / (count + 0.5 + self.passages / 2000))

    def starting_with(self, prefix: str) -> list[str]:
        return self._sorted[bisect(self._sorted, prefix) : bisect(self._sorted, prefix + "\U0010ffff")]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.counts)

    def add(self, passages: Iterable[str]) -> None:
        for terms in passages:
            self.passages += 1
            self.counts.update(set(terms.split()))

    def remove(self, passages: Iterable[str]) -> None:
        for terms in passages:
            self.passages -= 1
            self.counts.subtract(set(terms.split()))
