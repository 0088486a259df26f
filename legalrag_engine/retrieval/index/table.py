"""Candidates from the table of one language. The filter is applied before any is scored."""

from pathlib import Path
from typing import Any

from legalrag_engine.errors import InputError
from legalrag_engine.retrieval.index.passages import COLUMNS
from legalrag_engine.retrieval.index.vocabulary import Vocabulary

Row = dict[str, Any]


class PassageTable:
    def __init__(self, folder: Path, name: str, vectors: bool = False) -> None:
        # It takes over a second, which a caller that only builds filters should not pay.
        from legalrag_engine.retrieval.index.library import lancedb

        try:
            self._table: Any = lancedb.connect(folder).open_table(name)
            self.vocabulary = Vocabulary.load(folder / f"{name}.terms")
        except (OSError, ValueError, RuntimeError):
            raise InputError(f"the search store is damaged: delete {folder} and index again") from None
        self._match: Any = lancedb.query.MatchQuery
        self._columns = [*COLUMNS, "vector"] if vectors else [*COLUMNS]

    def matching(self, terms: list[str], where: str, limit: int) -> list[Row]:
        return self._rows(self._table.search(self._match(" ".join(terms), "terms")), where, limit, "_score")

    def nearest(self, vector: Any, where: str, limit: int) -> list[Row]:
        return self._rows(
            self._table.search(vector, "vector").distance_type("dot"), where, limit, "_distance"
        )

    def admitted(self, where: str, limit: int) -> list[Row]:
        return self._rows(self._table.search(), where, limit)

    def _rows(self, search: Any, where: str, limit: int, *extra: str) -> list[Row]:
        found = search.where(where, prefilter=True).select([*self._columns, *extra]).limit(limit).to_arrow()
        columns = [
            found[name].to_numpy() if name == "vector" else found[name].to_pylist() for name in self._columns
        ]
        return [dict(zip(self._columns, values, strict=True)) for values in zip(*columns, strict=True)]
