"""A corpus that release 0.1.0 wrote from our sample statutes, and all that it read back from it."""

import json
import tarfile
from pathlib import Path

import msgspec
import pytest

from legalrag_engine import Corpus, Router
from legalrag_engine.cli import main
from legalrag_engine.retrieval import Searcher

RELEASED = Path(__file__).parent / "released"
EXPECTED = json.loads((RELEASED / "corpus-format-1.json").read_text())


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(RELEASED / "corpus-format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "corpus", filter="data")
    return tmp_path / "corpus"


def contents(corpus):
    corpus.verify()
    held = {
        record.id: {
            "record": record,
            "versions": [
                msgspec.structs.asdict(version)
                for article in corpus.articles(record.id)
                for version in corpus.versions(record.id, article)
            ],
        }
        for record in corpus.instruments()
    }
    return json.loads(msgspec.json.encode(held))


def test_it_opens_whole_and_routes_and_searches(folder):
    with Corpus.open(folder) as corpus:
        assert contents(corpus) == EXPECTED
        assert "bicycle" in Router(corpus).route("s. 2(2) Ferry Act").citations[0].text
        assert Searcher(corpus).search("lost property")[0].article == "3"


def test_an_update_keeps_all_of_it(folder, write_rows):
    more = write_rows(
        "more.jsonl",
        {"instrument": "piers", "article": "1", "text": "Anglers keep left.", "language": "en"},
        {"id": "fictional/ferry-act"},  # merged with the edition that the release stored
    )
    assert main(["index", str(more), "--out", str(folder)]) == 0
    with Corpus.open(folder) as corpus:
        held = contents(corpus)
        assert held.pop("piers") and held == EXPECTED
        assert [Searcher(corpus).search(words)[0].article for words in ("lost property", "anglers")] == [
            "3",
            "1",
        ]
