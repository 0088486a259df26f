import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine.judging import Claim, early_fault
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.rules import apply_rules
from tests.judging.samples import FAROS, HARBOUR, MULINI

PIECES = """the period is of to and a de y 3 6 10 12 20 42 4,500 500 000 1 thirty twenty two six tres
treinta hundred per cent % £ euro euros million days días hábiles working weeks months meses March may
section art. (2) 2031 Act , not"""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("You must complain within nine months", "wrong_figure"),
        ("The cap is £9,000 for a lost mooring", "wrong_figure"),
        ("Under section 99 of the", "unknown_citation"),
        ("You must complain within nine", None),
        ("The cap is twenty", None),
        ("The cap is £4", None),
        ("You have 42", None),
        ("Under section 12 of the", None),
    ],
)
def test_only_a_complete_figure_is_cut(text, reason):
    judgement = early_fault(Claim(text, (HARBOUR,)))
    assert (judgement and judgement.reason) == reason
    assert not judgement or judgement.evidence


def test_the_questions_figure_is_not_cut():
    assert early_fault(Claim("It is not nine months", (HARBOUR,), question="Is it nine months?")) is None


@settings(max_examples=1500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=9))
def test_no_prefix_of_a_sentence_that_the_rules_accept_is_cut(words):
    sources = (HARBOUR, FAROS, MULINI)
    whole = apply_rules(Case(Claim(" ".join(words), sources)))
    if whole is None or whole.passed:
        for end in range(1, len(words)):
            assert early_fault(Claim(" ".join(words[:end]), sources)) is None
