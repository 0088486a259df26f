"""Three invented statutes of an invented country, which share their section numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus

STATUTES = Path(__file__).with_name("statutes")


@contextmanager
def sample_corpus() -> Iterator[Corpus]:
    with TemporaryDirectory(prefix="legalrag-sample-") as folder:
        build_corpus(STATUTES, folder, workers=1)
        with Corpus.open(folder) as corpus:
            yield corpus
