"""Seeded properties: what the router binds follows from the corpus, however the question is typed."""

import unicodedata
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine.law import Corpus
from legalrag_engine.routing import Router

seeded = settings(max_examples=200, deadline=None, derandomize=True)
# By name: the instrument, and its last section.
ACTS = {
    "Harbours Act 1995": ("harbours", 9),
    "Lighthouses Act 1990": ("lights", 3),
    "LHA": ("lights", 3),
    "Café Traffic Act 1999": ("cafes", 1),
    "Imaginary Harbours Act 1995": (None, 0),
}
FORMS = ("section {n} of the {act}", "s. {n} {act}", "s.{n} of the {act}")
TYPED = (
    str,
    lambda text: text.replace(" ", "\xa0"),
    lambda text: text.replace(" ", "  "),
    lambda text: f"\ufeff{text}\r\n",
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.replace("ffi", "ﬃ").replace("ou", "o\xadu"),
)
citations = st.tuples(st.sampled_from(FORMS), st.sampled_from(list(ACTS)), st.integers(1, 11))


@pytest.fixture(scope="module")
def cafes(build_harbour_law, tmp_path_factory):
    row = {"instrument": "cafes", "title": "Café Traffic Act 1999", "article": 1, "text": "Queue."}
    return Router(Corpus.open(build_harbour_law(tmp_path_factory.mktemp("cafes"), row)))


@seeded
@given(st.lists(citations, min_size=1, max_size=4), st.sampled_from(TYPED))
def test_exactly_the_real_citations_bind_in_order(cafes, cited, typed):
    question = "Compare " + "; ".join(form.format(act=act, n=number) for form, act, number in cited) + "."
    real = [(ACTS[act][0], str(number)) for _, act, number in cited if number <= ACTS[act][1]]
    route = cafes.route(typed(question))
    assert [(citation.instrument, citation.article) for citation in route.citations] == real
    assert len(route.refused) == len(cited) - len(real)


@seeded
@given(st.dates(date(1985, 1, 1), date(2015, 1, 1)), st.booleans())
def test_no_other_days_wording_is_ever_given(cafes, day, in_question):
    route = cafes.route(f"s. 2 LHA as at {day:%d %B %Y}") if in_question else cafes.route("s. 2 LHA", day)
    expected = [] if day.year < 1990 else [f"The fee is {'forty' if day.year < 2010 else 'ninety'} crowns."]
    assert [citation.text for citation in route.citations if citation.text] == expected
