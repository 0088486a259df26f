import hashlib
import unicodedata
from contextlib import closing

import pytest

from legalrag_engine import Document, InputError, Router
from legalrag_engine.audit import read_records
from legalrag_engine.audit.auditor import Auditor
from legalrag_engine.audit.privacy import Censor
from legalrag_engine.sample import sample_corpus
from tests.audit.samples import assert_sound, everything_in

LAW = (Document(id="act", text="A claim for a refund must be made within 14 days. The ferry runs daily."),)
QUESTION = "My client Zoë Quux was late: can a claim for a refund still be made?"


@pytest.fixture(scope="module")
def router():
    with sample_corpus() as corpus:
        yield Router(corpus)


@pytest.mark.parametrize(
    ("turns", "text", "stored"),
    [
        ([QUESTION], f"Question: {QUESTION} No.", "Question: [question]? No."),
        ([QUESTION], unicodedata.normalize("NFD", QUESTION.upper()), "[question]?"),
        ([QUESTION], "Your client Zoë Quux was late, so no.", "Your [question], so no."),
        ([QUESTION], LAW[0].text, LAW[0].text),
        (["And now?", QUESTION], "You said: my client Zoë Quux was late.", "You said: [question]."),
        (["Quux bankrupt?"], "You ask: Quux bankrupt?", "You ask: [question]?"),
        (["Nope", "the first"], "Nope, not on the first.", "Nope, not on the first."),
        (["14", "ferry", "?"], LAW[0].text, LAW[0].text),
    ],
)
def test_echoes_of_the_user_are_masked_and_the_law_is_not(turns, text, stored):
    assert Censor("answers", turns, None, LAW).masked(text) == stored
    assert Censor("all", turns, None, LAW).masked(text) == text
    assert Censor("none", turns, None, LAW).masked(text) is None


def test_a_citation_is_no_echo_but_a_name_that_the_router_reads_back_is(router):
    def masked(question, text=None):
        route = router.route(question)
        return Censor("answers", [question], route, ()).masked(text or route.message)

    answer = "Under section 4 of the Ferry Act, half the fare."
    assert masked("Under section 4 of the Ferry Act, what is my refund?", answer) == answer
    assert "Quux" not in masked("Please explain section 2 of the Quux Divorce Act 1999 to me")


def test_a_reply_to_a_clarifying_question_is_kept_under_the_question_that_it_answers(folder, router):
    question = "What does section 3 say?"
    with closing(Auditor(folder, "all", router=router)) as auditor:
        for query, context in ((question, None), ("2", [question])):
            entry = auditor.entry("route")
            entry.asked(query)
            entry.routed(router.route(query, context=context))
            entry.close()
    asked, chosen = read_records(folder)
    assert (chosen.query_hash, chosen.query_text) == (asked.query_hash, question)
    assert [r.routing.resolution_method for r in (asked, chosen)] == ["asked_user", "user_choice"]


def test_a_short_question_cannot_be_guessed_from_the_records(tmp_path):
    hashes = []
    for name in ("one", "one", "other"):
        with closing(Auditor(tmp_path / name)) as auditor:
            auditor.entry("answer").asked("Divorce?")
        hashes.append(list(read_records(tmp_path / name))[-1].query_hash)
    assert hashes[0] == hashes[1] != hashes[2]
    assert hashlib.sha256(b"Divorce?").hexdigest() not in everything_in(tmp_path / "one")


@pytest.mark.parametrize("policy", ["none", "answers", "all"])
def test_routes_and_errors_hold_the_question_only_if_the_operator_opts_in(folder, router, policy):
    question = "Can Quux rely on section 2 of the Quux Divorce Act 1999? \udc80"
    with closing(Auditor(folder, policy, router=router)) as auditor:
        routed, failed = auditor.entry("route"), auditor.entry("answer")
        routed.asked(question)
        routed.routed(router.route(question[:-1]))
        routed.close()
        failed.close(InputError("unknown field `Quux`"))
    assert_sound(folder)
    assert everything_in(folder).count("Quux") == (4 if policy == "all" else 0)
    assert [record.outcome for record in read_records(folder)] == ["refused", "invalid"]
