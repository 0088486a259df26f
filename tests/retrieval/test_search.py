import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from legalrag_engine.errors import InputError
from legalrag_engine.law.build import build_corpus
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import Scope, Searcher, StatuteFilter, prepare


def found(hits):
    return [(hit.instrument, hit.article) for hit in hits]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory, index_laws):
    return Searcher(index_laws(tmp_path_factory.mktemp("search")))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When are lighthouses inspected?", ("lights", "1")),
        ("¿Cuándo prescriben las infracciones?", ("molinos", "2")),
        ("PRESCRIPCION de la infraccion", ("molinos", "2")),
        (unicodedata.normalize("NFD", "\ufeffprescripción\xa0de\r\ninfracción"), ("molinos", "2")),
        ("Chi custodisce le gondole?", ("gondole", "1")),
        ("déclaration d’une ruche", ("ruches", "1")),
    ],
)
def test_each_language_is_stemmed_as_itself(searcher, question, expected):
    assert found(searcher.search(question))[0] == expected


@pytest.mark.parametrize(
    ("as_of", "amount"), [(None, "ninety"), ("2009-12-31", "forty"), (date(2010, 1, 1), "ninety")]
)
def test_the_wording_is_that_of_the_date(searcher, as_of, amount):
    statute = StatuteFilter.of("lights", as_of=as_of)
    for [hit] in (searcher.search("vessels", as_of=as_of), searcher.search("vessels", filter=statute)):
        assert amount in hit.text
        assert hit.version.start == (date(2000, 1, 1) if amount == "forty" else date(2010, 1, 1))
        assert "Lighthouses Act" in hit.label


def test_repealed_future_and_undated_law_is_not_served_for_other_dates(searcher):
    assert searcher.search("foghorn") == searcher.search("hovercraft") == []
    assert found(searcher.search("foghorn", as_of="2004-01-01")) == [("lights", "3")]
    assert searcher.search("gondole", as_of="2004-01-01") == []


def test_the_filter_acts_before_ranking(searcher):
    assert {hit.instrument for hit in searcher.search("mooring fee")} >= {"harbours"}
    assert found(searcher.search("mooring fee", filter=StatuteFilter.of("lights"))) == [("lights", "2")]
    others = StatuteFilter((Scope("lights"),), (Scope("lights", ("2",)),))
    assert searcher.search("mooring fee", filter=others) == []
    assert searcher.search("mooring fee", filter=StatuteFilter.of("no such act")) == []


def test_a_store_that_ignores_the_filter_leaks_nothing(searcher, monkeypatch):
    monkeypatch.setattr("legalrag_engine.retrieval.candidates.where", lambda condition: "true")
    hits = searcher.search("mooring fee", filter=StatuteFilter.of("lights"), limit=500)
    assert found(hits) == [("lights", "2")]


def test_the_name_of_the_filtered_instrument_is_not_searched_for(searcher):
    hits = searcher.search("What does the Lighthouses Act say on fees?", filter=StatuteFilter.of("lights"))
    assert found(hits) == [("lights", "2")]


def test_a_question_about_the_instrument_itself_gets_its_opening(searcher):
    hits = searcher.search("Summarise the Harbours Act", filter=StatuteFilter.of("harbours"))
    assert found(hits) == [("harbours", number) for number in "123"]


def test_a_cited_article_is_returned_whatever_the_words(searcher):
    assert found(searcher.search("explain it", filter=StatuteFilter.of("molinos", "1"))) == [("molinos", "1")]


def test_a_long_provision_is_one_hit_that_points_at_its_passage(searcher):
    [hit] = searcher.search("puffin colonies")
    assert hit.passage[0] > 0
    assert "Puffin" in hit.text[slice(*hit.passage)]


@pytest.mark.parametrize(
    "question", ["", " ?", "the of and", "best pizza dough for a fee", "' OR \"x\0 \ud800"]
)
def test_nothing_fits(searcher, question):
    assert searcher.search(question) == []


def test_limit(searcher):
    assert len(searcher.search("mooring fee", limit=3)) == 3
    assert len(searcher.search("mooring fee", limit=500)) == 201
    with pytest.raises(InputError, match="limit"):
        searcher.search("mooring fee", limit=0)


def test_threads_agree(searcher):
    questions = ["mooring fee", "infracciones", "gondole", "ruche"] * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(searcher.search, questions)) == list(map(searcher.search, questions))


def test_a_corpus_with_no_text_has_no_hits(tmp_path):
    (tmp_path / "list.jsonl").write_text(
        json.dumps({"instrument": "a", "article": "1", "text": None, "title": "Mooring Act"})
    )
    build_corpus(tmp_path / "list.jsonl", tmp_path / "corpus", prepare=prepare, workers=1)
    assert Searcher(Corpus.open(tmp_path / "corpus")).search("mooring") == []


def test_a_long_account_of_the_facts_still_finds_its_provision(searcher):
    facts = (
        "Last August my client, a retired dentist from Leeds, sailed north with two cousins, ran aground"
        " and had his vessel stay overnight. He had to pay ninety crowns as a mooring fee. Was that lawful?"
    )
    assert ("lights", "2") in found(searcher.search(facts, limit=300))
