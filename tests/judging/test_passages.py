import pytest

from legalrag_engine.judging import closest_passage
from legalrag_engine.results.document import Document
from tests.judging.samples import FAROS, HARBOUR, LANTERN


def test_an_item_comes_with_its_lead_in_and_its_list():
    found = closest_passage("period from the date of the refusal", [LANTERN, HARBOUR])
    assert found.source == "harbour"
    assert found.text == HARBOUR.text[found.start : found.end] == "\n".join(HARBOUR.text.splitlines()[1:4])


def test_a_rule_comes_with_its_exception():
    assert closest_passage("When is dusk?", [HARBOUR, LANTERN]).text == LANTERN.text


def test_a_heading_is_never_the_passage():
    assert closest_passage("disputes", [HARBOUR]).text.startswith("(1) A complaint")


@pytest.mark.parametrize(
    "source", [FAROS, Document(text="…"), Document(text="x" * 5000), Document(text="a, " * 3000)]
)
def test_there_is_always_a_passage(source):
    found = closest_passage("zebra", [source])
    assert found.text and found.text == source.text[found.start : found.end]
