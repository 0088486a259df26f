"""Changes to the table of one language."""

import warnings
from datetime import timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa

from legalrag_engine.retrieval.analysis import Analyzer
from legalrag_engine.retrieval.conditions import OneOf
from legalrag_engine.retrieval.index.library import lancedb
from legalrag_engine.retrieval.index.passages import COLUMNS, Passage
from legalrag_engine.retrieval.index.vectors import Embedder, embedded_text
from legalrag_engine.retrieval.index.vocabulary import Vocabulary
from legalrag_engine.retrieval.stores.lancedb import where

# The terms are analysed already; LanceDB's own default would stem them again, as English.
TEXT_INDEX = lancedb.index.FTS(
    base_tokenizer="whitespace",
    lower_case=False,
    stem=False,
    remove_stop_words=False,
    ascii_folding=False,
    memory_limit=1024,
)


class TableWriter:
    def __init__(self, folder: Path, name: str, language: str, embedder: Embedder | None) -> None:
        self._database = lancedb.connect(folder)
        self._name = name
        self._vocabulary_path = folder / f"{name}.terms"
        self._existed = self._vocabulary_path.exists()
        self._table: Any = self._database.open_table(name) if self._existed else None
        self._vocabulary = Vocabulary.load(self._vocabulary_path) if self._existed else Vocabulary()
        self._analyzer = Analyzer(language)
        self._embedder = embedder
        self._rows: list[dict[str, Any]] = []
        self._texts: list[str] = []
        self._changed = False

    def remove(self, instruments: list[str]) -> None:
        theirs = where(OneOf("instrument", tuple(instruments))) if instruments else "false"
        if not self._table.count_rows(theirs):
            return
        for batch in self._table.search().where(theirs).limit(None).to_batches():
            self._vocabulary.remove(batch["terms"].to_pylist())
            if self._embedder:
                vectors = batch["vector"].to_numpy(zero_copy_only=False)
                self._embedder.remember(batch["wording"].to_pylist(), vectors)
        self._table.delete(theirs)
        self._changed = True

    def add(self, passage: Passage) -> None:
        self._rows.append(passage.row(self._analyzer))
        if self._embedder:
            self._texts.append(embedded_text(passage))
        if len(self._rows) >= (2048 if self._embedder else 50_000):
            self._flush()

    def finish(self) -> None:
        self._flush()
        if not self._changed:
            return
        if self._existed:
            with warnings.catch_warnings(action="ignore"):  # about readers, of which this draft has none
                self._table.optimize(cleanup_older_than=timedelta(0))
        else:
            self._table.create_index("terms", config=TEXT_INDEX)
        self._vocabulary.save(self._vocabulary_path)

    def _flush(self) -> None:
        if not self._rows:
            return
        batch = pa.Table.from_pylist(self._rows, pa.schema(COLUMNS))
        if self._embedder:
            wordings, vectors = self._embedder.embed(self._texts)
            batch = batch.append_column("wording", pa.array(wordings, pa.binary()))
            batch = batch.append_column(
                "vector", pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            )
        if self._table is None:
            self._table = self._database.create_table(self._name, batch)
        else:
            self._table.add(batch)
        self._vocabulary.add(row["terms"] for row in self._rows)
        self._rows, self._texts, self._changed = [], [], True
