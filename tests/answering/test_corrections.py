from legalrag_engine.answering.corrections import Rejection, restate
from legalrag_engine.judging import Claim, Judgement
from tests.judging.samples import HARBOUR

DECIDING = "The deciding passage."


def restated(question, reason="not_stated", retry=0, previous=()):
    claim = Claim("A wrong sentence.", (HARBOUR,), question, previous)
    return restate(Rejection(claim, Judgement("CONTRADICTION", reason), DECIDING, retry, "en"))


def test_the_first_correction_shows_the_passage_that_answers_the_question():
    correction = restated("When must an appeal be lodged?")
    assert correction.opening == "The source says:\n"
    assert f"{correction.opening}(4) An appeal against" in correction.text
    assert "A wrong sentence" not in correction.text


def test_later_corrections_and_wrong_figures_show_the_deciding_passage():
    for case in ({"retry": 1}, {"previous": ("Yes, it can.",)}, {"reason": "wrong_figure"}):
        assert restated("When must an appeal be lodged?", **case).text.endswith(DECIDING)


def test_no_passage_is_offered_for_a_question_on_another_subject():
    correction = restated("Are pay secrecy clauses enforceable?")
    assert not correction.opening and "The source says" not in correction.text
