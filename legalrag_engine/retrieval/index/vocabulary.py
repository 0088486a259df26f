"""In how many passages of one language each term occurs."""

from collections import Counter
from collections.abc import Iterable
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

    def add(self, passages: Iterable[str]) -> None:
        for terms in passages:
            self.passages += 1
            self.counts.update(set(terms.split()))

    def remove(self, passages: Iterable[str]) -> None:
        for terms in passages:
            self.passages -= 1
            self.counts.subtract(set(terms.split()))
