import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine.cli import main
from legalrag_engine.errors import InputError
from legalrag_engine.law import Corpus
from legalrag_engine.routing import Router


def bound(citations):
    return [(citation.instrument, citation.article, *citation.path) for citation in citations]


@pytest.mark.parametrize("query", ["s. 2 Lighthouses Act 1990", "section 2 LHA", "LHA, s 2"])
def test_a_users_own_names_bind(harbour, query):
    assert bound(harbour.route(query).citations) == [("lights", "2")]


def test_a_stated_date_wins_over_the_default(harbour):
    route = harbour.route("s. 2 LHA as at 1 June 2005", as_of="2020-01-01")
    assert (route.as_of, route.citations[0].text) == (date(2005, 6, 1), "The fee is forty crowns.")


def test_two_dates_get_a_question(harbour):
    question = "s. 2 LHA as at 2005 or as at 2015"
    assert harbour.route(question).status == "ambiguous"
    assert "forty" in harbour.route("in 2005", context=question).citations[0].text


def test_one_refusal_keeps_the_rest_bound(harbour):
    route = harbour.route("section 1 LHA and section 40 of the Harbours Act 1995")
    assert (route.status, bound(route.citations)) == ("provision_not_found", [("lights", "1")])
    assert "1 to 9" in route.message


def test_article_text_is_the_whole_of_a_cited_part(harbour):
    (citation,) = harbour.route("s. 1(2) LHA").citations
    assert citation.text == "(2) The keeper logs each ship."
    assert harbour.article_text(citation).startswith("(1) The keeper trims")


def test_references_are_bound_on_the_same_date(harbour):
    (citation,) = harbour.route("s. 3 LHA", as_of="2005-06-01").citations
    references = harbour.references(citation)
    assert ("lights", "2") in bound(references) and ("harbours", "4") in bound(references)
    assert ("lights", "1") not in bound(references)  # that one is the Piers Act's
    assert references[0].text == "The fee is forty crowns."


@pytest.mark.parametrize(
    "text",
    [
        "The Piers Act 1800 applies, with section 2 to that end.",
        "The Piers Act 1800 is amended as follows.\n(2) Omit section 2.",
    ],
)
def test_a_statutes_text_claims_no_other_acts_sections(harbour, text):
    assert harbour.route(text, context="lights").citations == ()
    assert bound(harbour.route("See section 2.", context="lights").citations) == [("lights", "2")]


@pytest.mark.parametrize("as_messages", [False, True])
def test_a_reply_brings_back_the_question(harbour, as_messages):
    question = "Does section 2 set a fee?"
    asked = harbour.route(question)
    turns = [question, asked.message]
    if as_messages:
        turns = [
            {"role": "system", "content": "Answer from the Harbours Act 1995."},
            {"role": "user", "content": [{"type": "text", "text": question}]},
            {"role": "assistant", "content": asked.message},
        ]
    for number, candidate in enumerate(asked.candidates, 1):
        for reply in (str(number), candidate.label):
            route = harbour.route(reply, context=turns)
            assert (route.question, bound(route.citations)) == (question, [(candidate.instrument, "2")])
    assert len(asked.candidates) == 2
    assert not harbour.route("7", context=turns).citations


def test_a_follow_up_keeps_the_instrument_and_the_date(harbour):
    route = harbour.route("and section 2?", context=["What is section 1 as at 2005?", "LHA"])
    assert route.citations[0].text == "The fee is forty crowns."


@pytest.mark.parametrize(
    "arguments", [(None,), ("s. 1", "June"), ("s. 1", 2015), ("s. 1", None, 7), ("s. 1", None, [7])]
)
def test_bad_input_is_named(harbour, arguments):
    with pytest.raises(InputError):
        harbour.route(*arguments)


def test_an_unknown_jurisdiction_is_named(harbour):
    with pytest.raises(InputError, match="'xx'"):
        Router(harbour.corpus, "xx")


PIECES = """section ss. art. Schedule para LHA Harbours Act 1995 Ley CC of the de y and to a not salvo
    1 2 9 0 007 bis as at in"""
PIECES = [
    *PIECES.split(),
    *"()-/.,;?º§\n\0",
    "(a)",
    "(١)",
    "L. 233-3",
    "30/1992",
    "9" * 5000,
    "((",
    "))",
    "único",
    "第",
    "Part",
    "II",
]
TEXTS = st.lists(st.sampled_from(PIECES + [" "] * 10) | st.text(max_size=3), max_size=20).flatmap(
    lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)])
)


@settings(max_examples=1500, deadline=None, derandomize=True)
@given(TEXTS, st.lists(TEXTS, max_size=2))
def test_any_text_gives_a_consistent_route(harbour, query, context):
    route = harbour.route(query, context=context)
    assert (route.status == "bound") == bool(route.citations and not route.refused)
    assert all(0 <= m.span[0] < m.span[1] <= len(route.question) for m in (*route.citations, *route.refused))
    assert route.message and msgspec.json.encode(route)


@pytest.mark.parametrize(
    "piece",
    [
        "s. 1 LHA, ",
        "section 1, ",
        "1, ",
        "the 1, ",
        "(a)",
        "paragraph (a) of ",
        "Big ",
        "Act ",
        "Ley de ",
        "ss. 1-9 LHA ",
        "( ",
        "The Big ",
        "not s. 2 and ",
    ],
)
def test_time_grows_linearly(harbour, piece):
    def cost(repeats):
        text = "see s. 1" + piece * repeats
        start = time.thread_time()
        harbour.route(text)
        return time.thread_time() - start

    assert min(cost(8000) for _ in range(3)) < 40 * min(cost(500) for _ in range(3)) + 0.01


def test_threads_share_a_router(harbour_law):
    queries = [f"section {n} of the Harbours Act 1995" for n in range(1, 12)] * 50
    alone = [Router(Corpus.open(harbour_law)).route(query) for query in queries[:11]] * 50
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(Router(Corpus.open(harbour_law)).route, queries)) == alone


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-40], lambda data: data[:99] + b"\7" + data[100:]]
)
def test_a_damaged_gazetteer_is_rebuilt(build_harbour_law, tmp_path, damage):
    folder = build_harbour_law(tmp_path)
    (stored,) = folder.rglob("routing-*")
    whole = stored.read_bytes()
    stored.write_bytes(damage(whole))
    assert Router(Corpus.open(folder)).route("s. 1 LHA").status == "bound"
    assert stored.read_bytes() == whole


def test_an_update_reaches_the_gazetteer(build_harbour_law, tmp_path):
    build_harbour_law(tmp_path)
    folder = build_harbour_law(
        tmp_path, {"instrument": "piers", "title": "Piers Act 1800", "article": "1", "text": "Walk."}
    )
    assert Router(Corpus.open(folder)).route("s. 1 Piers Act 1800").citations[0].text == "Walk."


def test_the_command_routes_a_batch_in_order(harbour_law, tmp_path, capfd):
    rows = [
        {"query": "s. 2 LHA", "as_of": "2005-01-01"},
        {"query": "s. 2"},
        {"query": "s. 2", "context": ["s. 1 LHA"]},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert main(["route", "--batch", str(tmp_path / "rows.jsonl"), "--corpus", str(harbour_law)]) == 0
    routes = [json.loads(line) for line in capfd.readouterr().out.splitlines()]
    assert [route["status"] for route in routes] == ["bound", "ambiguous", "bound"]
    assert "forty" in routes[0]["citations"][0]["text"]


def test_the_command_names_a_bad_date(harbour_law, capfd):
    assert main(["route", "s. 2 LHA", "--as-of", "soon", "--corpus", str(harbour_law)]) == 1
    assert "'soon'" in capfd.readouterr().err


def test_the_command_loads_no_model_library(harbour_law):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "legalrag_engine",
        "route",
        "s. 2 LHA",
        "--corpus",
        harbour_law,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "ninety crowns" in done.stdout
    assert not {"torch", "sglang", "numpy"} & {
        line.rpartition("|")[2].strip() for line in done.stderr.splitlines()
    }


def test_a_users_own_act_is_cited_by_section(harbour):
    assert harbour.route("section 1(2) LHA").citations[0].label == "Lighthouses Act 1990, s. 1(2)"


def test_a_second_missing_section_is_refused_like_the_first(harbour_law):
    router = Router(Corpus.open(harbour_law))
    first, again = router.route("section 50 LHA"), router.route("section 50 LHA")
    assert first.status == "provision_not_found"
    assert again == first
    assert router.route("section 2 LHA").status == "bound"


def test_a_path_in_another_script_is_not_found(harbour):
    assert harbour.route("s. 1(١) LHA").status == "provision_not_found"
