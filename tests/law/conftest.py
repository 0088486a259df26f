import json
from pathlib import Path

import pytest

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus


@pytest.fixture(scope="session")
def samples():
    """Invented law, one small file per format."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def corpus_of(tmp_path):
    def build(*paths, **options):
        build_corpus(paths, tmp_path / "corpus", **options)
        return Corpus.open(tmp_path / "corpus")

    return build


@pytest.fixture
def write_rows(tmp_path):
    def write(name, *rows):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write
