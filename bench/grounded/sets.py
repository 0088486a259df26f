"""The labelled sets and their splits, which depend on nothing but the data."""

import gzip
from hashlib import sha256
from pathlib import Path

import msgspec

from grounded.planted import planted_rows
from legalrag_engine.judging.labelled import LabelledRow
from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus

GROUNDING = ("ragtruth-qa", "contractnli", "ragtruth-summary", "wice")


def load_set(name: str, split: str, data: Path, corpus: Path) -> list[LabelledRow]:
    """In a fixed shuffled order, so that the first n rows are a fair sample."""
    if name == "statutes":
        with open_corpus(data, corpus) as opened:
            rows = planted_rows(opened, split)
    else:
        with gzip.open(data / "grounding" / f"{name}.jsonl.gz") as lines:
            rows = [msgspec.json.decode(line, type=LabelledRow) for line in lines]
        rows = [row for row in rows if ("dev", "test")[digest(row.group or row.source)[0] % 2] == split]
    return sorted(rows, key=digest)


def open_corpus(data: Path, directory: Path) -> Corpus:
    if not directory.exists():
        build_corpus([data / "law" / "core", data / "law" / "catalogue"], directory, progress=True)
    return Corpus.open(directory)


def digest(value: object) -> bytes:
    return sha256(msgspec.json.encode(value)).digest()
