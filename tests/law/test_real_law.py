"""The publishers' own files."""

import pytest

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus

COMERCIO = "BOE-A-1885-6627"
CIVILE = "urn:nir:stato:regio.decreto:1942-03-16;262"
PENALE = "urn:nir:stato:regio.decreto:1930-10-19;1398"


@pytest.fixture(scope="module")
def built(shared_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("core")
    return build_corpus(shared_data / "law" / "core", out), Corpus.open(out)


@pytest.fixture
def corpus(built):
    return built[1]


def test_only_files_without_law_are_skipped(built):
    report, _ = built
    assert report.read == 503
    assert all(item.source.endswith(("meta.json", ".doc.xml", ".feed.xml")) for item in report.skipped)


@pytest.mark.parametrize(
    ("instrument", "article", "on", "outcome"),
    [
        (COMERCIO, "42", "1990-01-01", "not_held"),
        (COMERCIO, "6", None, "repealed"),
        (COMERCIO, "6", "2020-01-01", "in_force"),
        (COMERCIO, "9999", None, "no_such_provision"),
        ("BOE-A-1992-26318", "42", "2016-10-01", "in_force"),
        ("BOE-A-1992-26318", "42", "2016-10-02", "repealed"),
        ("BOE-A-1999-23750", "6", "2018-12-07", "repealed"),
        ("BOE-A-1978-31229", "4", None, "in_force"),
        ("ukpga/2010/15", "13", "1980-01-01", "not_yet_in_force"),
        ("ukpga/2010/15", "13", "2015-01-01", "not_held"),
        ("ukpga/2010/15", "14", None, "not_yet_in_force"),
        ("ukpga/2010/15", "schedule 9", None, "not_held"),
        ("ukpga/2010/15", "999", None, "no_such_provision"),
        ("ukpga/1998/42", "schedule 1 article 8", None, "in_force"),
        ("ukpga/2018/12", "14", "2023-01-01", "in_force"),
        ("ukpga/2018/12", "14", "2026-03-01", "repealed"),
        (PENALE, "587", None, "repealed"),
        ("urn:nir:stato:costituzione:1947-12-27", "disposizione transitoria 12", None, "in_force"),
        ("32024R1689", "4A", None, "in_force"),
        ("32024R1689", "annex 3", None, "in_force"),
    ],
)
def test_outcomes(corpus, instrument, article, on, outcome):
    assert corpus.find(instrument, article, on).outcome == outcome


@pytest.mark.parametrize(
    ("instrument", "article", "path"),
    [
        (COMERCIO, "42", ("1", "b")),
        ("ukpga/2010/15", "123", ("1", "a")),
        ("urn:nir:stato:decreto.legislativo:2001-06-08;231", "25 ter", ("1", "b")),
        (CIVILE, "2359", ("1", "3")),
        (PENALE, "62", ("1", "6")),
        ("32016R0679", "6", ("1", "f")),
        ("LEGITEXT000005634379", "L233-3", ("i", "2")),
    ],
)
def test_parts(corpus, instrument, article, path):
    version = corpus.find(instrument, article).version
    assert version.text[version.part(path).start :].lstrip("(").startswith(path[-1])


def test_wording_follows_the_date(corpus):
    assert "unidad de decisión" in corpus.find(COMERCIO, "42", "2005-06-01").version.text
    today = corpus.find(COMERCIO, "42").version
    assert "unidad de decisión" not in today.text
    assert (today.in_force_from, today.date_kind) == ("2007-07-05", "publication")
    assert [part.path[0] for part in today.parts if len(part.path) == 1] == list("123456")


def test_a_code_keeps_the_plain_numbers(corpus):
    assert "comerciantes" in corpus.find(COMERCIO, "1").version.text
    assert "Península" in corpus.find(COMERCIO, "enacting 1").version.text
    assert "nascita" in corpus.find(CIVILE, "1").version.text
    assert "Interpretazione" in corpus.find(CIVILE, "preleggi 12").version.heading


def test_each_language_is_kept(corpus):
    languages = ["de", "en", "es", "fr", "it"]
    assert [
        corpus.find("32016R0679", "82", language=code).version.language for code in languages
    ] == languages
