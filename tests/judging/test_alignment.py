import pytest

from legalrag_engine.judging import Claim
from legalrag_engine.judging.alignment import measure_alignment
from legalrag_engine.judging.case import Case
from tests.judging.samples import HARBOUR

FAULTS = ("splices", "repeats", "lost_condition", "lost_items")


def measured(text):
    return measure_alignment(Case(Claim(text, (HARBOUR,))))


def test_a_faithful_copy_shows_no_fault():
    features = measured("An appeal against a decision of the tribunal must be lodged within six weeks.")
    assert (features["copied"], features["in_one_clause"]) == (1, 1)
    assert not any(features[name] for name in FAULTS)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("An appeal against a decision must publish the list of moorings.", "splices"),
        ("An appeal is lodged and an appeal is lodged.", "repeats"),
        ("The warden must give the owner written notice.", "lost_condition"),
        ("A complaint about a mooring may not be brought after the end of 3 months.", "lost_items"),
    ],
)
def test_each_way_of_garbling_shows(text, fault):
    assert measured(text)[fault] > 0
