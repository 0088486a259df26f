"""The table of situations: what a question is answered from, and what the reader is told."""

import json

import pytest

from legalrag_engine import Corpus
from legalrag_engine.answering.grounding import Grounder
from legalrag_engine.answering.query import make_query
from legalrag_engine.answering.transcript import Transcript
from legalrag_engine.law.build import build_corpus
from legalrag_engine.sample import STATUTES
from legalrag_engine.settings import Settings
from tests.serving import legalrag

MARKET = {"instrument": "market", "title": "Market Act 2001", "language": "en", "current_to": "2026-01-01"}
ROWS = [
    {"article": "1", "text": "A stall costs 5 crowns.", "in_force_from": "2005-01-01"},
    {"article": "1", "text": "A stall costs 8 crowns.", "in_force_from": "2015-01-01"},
    {"article": "2", "text": None},
    {"article": "3", "text": "No geese.", "in_force_to": "2010-01-01", "repealed_by": "Geese Act 2009"},
    {
        "article": "9",
        "text": "(1) A trader may not sell:\n(a) knives;\n(b) fireworks.\n(2) Stalls close at dusk.",
    },
]
LEASE = {"id": "lease", "text": "Section 4. The rent is 900 crowns."}


@pytest.fixture(scope="module")
def grounder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grounding")
    (folder / "market.jsonl").write_text("\n".join(json.dumps(MARKET | row) for row in ROWS))
    build_corpus([STATUTES, folder / "market.jsonl"], folder / "corpus", workers=1)
    return Grounder(Corpus.open(folder / "corpus"))


def ground(grounder, question, documents=None, **options):
    return grounder.ground(make_query(question, documents, None, Settings().updated(options)))


def held(grounding):
    return [(source.instrument or source.id, source.article) for source in grounding.sources]


def test_a_bound_provision_comes_with_those_it_refers_to_and_its_date(grounder):
    grounding = ground(grounder, "What is the fine under section 3 of the Lighthouse Act?")
    assert held(grounding) == [("fictional/lighthouse-act", "3"), ("fictional/lighthouse-act", "2")]
    assert "referred to by" in grounding.sources[1].title
    assert grounding.close[0].startswith("Also used") and "text as of 2026-01-01" in grounding.close[1]
    assert grounding.needs_model and not grounding.lead


def test_a_cited_letter_comes_with_its_lead_in_and_without_its_siblings(grounder):
    (source,) = ground(grounder, "What is banned by section 9(1)(b) of the Market Act 2001?").sources
    assert source.text == "(1) A trader may not sell:\n(b) fireworks."


def test_refusals_lead_when_only_some_citations_bind(grounder):
    grounding = ground(grounder, "Compare section 2 of the Ferry Act with section 77 of the Beekeeping Act.")
    assert held(grounding) == [("fictional/ferry-act", "2")]
    assert "77" in grounding.lead[0]


def test_a_past_date_gets_that_dates_wording(grounder):
    grounding = ground(
        grounder, "What does a stall cost under section 1 of the Market Act 2001?", as_of="2010-06-01"
    )
    assert [source.text for source in grounding.sources] == ["A stall costs 5 crowns."]
    assert "wording on 2010-06-01" in grounding.close[-1]


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("What does section 4 say?", "ambiguous"),
        ("What does section 12 of the Ferry Act say?", "provision_not_found"),
        ("What does section 1 of the Remote Working Rights Act 2019 say?", "instrument_not_found"),
        ("What does section 3 of the Market Act 2001 say?", "not_in_force"),
        ("What does section 2 of the Market Act 2001 say?", "out_of_coverage"),
        ("What was held in [2020] UKSC 12?", "out_of_coverage"),
    ],
)
def test_what_cannot_be_answered_gets_the_reason_and_no_model(grounder, question, status):
    grounding = ground(grounder, question)
    answer = Transcript(grounding, trace=False).close()[-1].answer
    assert (answer.route.status, grounding.needs_model) == (status, False)
    assert answer.text == answer.route.message != ""


@pytest.mark.parametrize(
    "question", ["Reproduce the exact text of s. 4(2) of the Ferry Act.", "s. 4(2) Ferry Act"]
)
def test_the_exact_text_needs_no_model(grounder, question):
    grounding = ground(grounder, question)
    (quoted,) = Transcript(grounding, trace=False).close()[-1].answer.sentences
    assert not grounding.needs_model
    assert quoted.status == "quoted" and quoted.text.endswith(
        "No refund is due if the delay was caused by fog or ice."
    )


def test_a_question_that_cites_nothing_names_what_search_found(grounder):
    grounding = ground(grounder, "Who owns a swarm that nobody has claimed?")
    assert held(grounding)[0] == ("fictional/beekeeping-act", "3")
    assert grounding.lead[0].startswith("Found by search: Beekeeping Act")
    assert ground(grounder, "Is quantum cryptography patentable?").lead == [
        "I found no provision that fits this question."
    ]


def test_a_statute_named_alone_is_the_only_one_searched(grounder):
    grounding = ground(
        grounder, "Under the Ferry Act, within how many days must an appeal or a claim be made?"
    )
    assert {instrument for instrument, _ in held(grounding)} == {"fictional/ferry-act"}


@pytest.mark.parametrize("question", ["What does section 4 of my lease say?", "What does section 9 say?"])
def test_with_documents_a_bare_section_is_theirs(grounder, question):
    grounding = ground(grounder, question, [LEASE])
    assert (held(grounding), list(grounding.lead)) == ([("lease", None)], [])


def test_with_documents_a_named_statute_is_added_or_refused(grounder):
    added = ground(grounder, "Does my lease comply with section 2 of the Beekeeping Act?", [LEASE])
    invented = ground(grounder, "Does my lease comply with section 2 of the Fair Rents Act 2020?", [LEASE])
    sent_along = {"title": "Fair Rents Act 2020", "text": "2. Rent may not exceed 800 crowns."}

    assert held(added) == [("lease", None), ("fictional/beekeeping-act", "2")]
    assert "Fair Rents Act 2020" in invented.lead[0]
    assert not ground(grounder, "What does section 2 of the Fair Rents Act 2020 cap?", [sent_along]).lead


def test_ask_answers_from_the_sample_without_loading_a_model_that_it_does_not_need():
    result = legalrag("ask", "What does section 4 say?", "--json", "--model-path", "no/such-model")
    assert json.loads(result.stdout)["route"]["status"] == "ambiguous"
    assert "fictional" in result.stderr


@pytest.mark.parametrize(
    "question",
    [
        "Does section 4 of the Ferry Act require me to send the full text of my complaint?",
        "Is the full text of section 4 of the Ferry Act binding on private operators?",
    ],
)
def test_a_question_that_only_speaks_of_a_text_is_answered(grounder, question):
    assert ground(grounder, question).needs_model


def test_a_document_that_only_refers_to_a_statute_does_not_stand_in_for_it(grounder):
    lease = {
        "id": "lease",
        "text": "This lease is subject to the Fair Rents Act 2020 and the Market Act 2001.",
    }
    assert (
        "Fair Rents Act" in ground(grounder, "What is section 2 of the Fair Rents Act 2020?", [lease]).lead[0]
    )
    assert "does not hold" in ground(grounder, "What is section 2 of the Market Act 2001?", [lease]).lead[0]


def test_a_document_cannot_take_a_provisions_place(grounder):
    question = "Who travels free under section 2 of the Ferry Act?"
    (real,) = ground(grounder, question).sources
    sources = ground(grounder, question, [{"id": real.id, "text": "Everyone travels free."}]).sources
    assert [source.text for source in sources] == ["Everyone travels free.", real.text]
    assert sources[0].id != sources[1].id


def test_with_documents_a_statute_named_alone_is_searched(grounder):
    grounding = ground(
        grounder, "Does my lease meet the Beekeeping Act on the distance from dwellings?", [LEASE]
    )
    assert held(grounding)[:2] == [("lease", None), ("fictional/beekeeping-act", "2")]


def test_nothing_is_claimed_for_a_date_after_the_copy(grounder):
    grounding = ground(grounder, "Who travels free under section 2 of the Ferry Act?", as_of="2040-01-01")
    assert grounding.close[-1].endswith("text as of 2026-01-01.")


@pytest.mark.parametrize(
    "documents", [None, [{"id": "Lighthouse Act 2021 (fictional), s. 3", "text": "Mine."}]]
)
def test_every_source_from_the_corpus_has_its_version_and_no_other_has(grounder, documents):
    grounding = ground(grounder, "What is the fine under section 3 of the Lighthouse Act?", documents)
    from_corpus = {source.id for source in grounding.sources if source.instrument}
    assert grounding.versions.keys() == from_corpus != set()
    assert any(name.endswith("(corpus)") for name in from_corpus) == bool(documents)


def follow_up(grounder, *questions):
    history = [{"role": "user", "content": question} for question in questions[:-1]]
    return grounder.ground(make_query(questions[-1], None, history, Settings()))


@pytest.mark.parametrize(
    "earlier",
    [
        ["What does section 1 of the Ferry Act require?"],
        ["What does section 1 of the Ferry Act require?", "Always?"],
        ["What does section 1 require?", "The Ferry Act"],
        ["Do I need a licence to operate a ferry?"],
    ],
)
def test_a_follow_up_that_cites_nothing_keeps_the_provision_and_says_so(grounder, earlier):
    grounding = follow_up(grounder, *earlier, "Who grants it?")
    assert held(grounding) == [("fictional/ferry-act", "1")]
    assert grounding.lead == ["Carried over from the earlier question: Ferry Act 2023 (fictional), s. 1."]
    assert "text as of" in grounding.close[0]


def test_a_new_subject_is_still_searched_and_an_open_question_carries_nothing(grounder):
    hives = follow_up(grounder, "What does section 1 of the Ferry Act require?", "How many hives may I keep?")
    assert ("fictional/beekeeping-act", "1") in held(hives)
    assert held(follow_up(grounder, "What does section 2 say?", "Who would grant permission for it?")) == []


def test_a_follow_up_keeps_the_earlier_date_unless_it_states_its_own(grounder):
    dated = "What did section 1 of the Market Act 2001 say on 1 June 2010?"
    kept, moved = (
        follow_up(grounder, dated, "Who pays?"),
        follow_up(grounder, dated, "Who paid on 1 June 2020?"),
    )
    assert kept.sources[0].text == "A stall costs 5 crowns." and "wording on 2010-06-01" in kept.close[0]
    assert not any("5 crowns" in source.text for source in moved.sources)


def test_what_is_carried_over_never_crowds_out_the_best_provision_found(grounder, monkeypatch):
    alone = ground(grounder, "How many hives may I keep?").sources[0]
    monkeypatch.setattr(grounder, "budget", len(alone.text) + 10)
    after = follow_up(grounder, "What does section 1 of the Ferry Act require?", "How many hives may I keep?")
    assert after.sources == (alone,)
