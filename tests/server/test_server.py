"""Chat, route and check on the shared server."""

import json

import pytest

from tests.server.bodies import CHAT, CHAT_PATH, QUESTION, UNVERIFIED
from tests.serving import legalrag, read_metrics

TOOL = {"type": "function", "function": {"name": "search"}}
TOOL_CALL = {"role": "assistant", "content": None, "tool_calls": [{"id": "1", **TOOL}]}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"documents": [{"id": "a", "text": " "}]}, 400, "document 1 is empty"),
        ({"documents": ["word " * 500_000]}, 400, "longer than 2,000,000 characters"),
        ({"documents": ["word " * 1000]}, 400, "context holds"),
        ({"documents": ["x" * (17 << 20)]}, 413, "larger than 16 MiB"),
        ({"chat_template_kwargs": {"documents": ["Another."]}}, 400, "differ"),
        ({"extra": json.loads("[" * 64 + "]" * 64)}, 400, "nested more than 64"),
        ({"messages": []}, 400, "the user's question"),
        ({"messages": QUESTION["messages"] * 2049}, 400, "2048"),
        ({"messages": [{"role": "user", "content": "word " * 500_000}]}, 400, "longer than"),
        ({"temperature": 9}, 400, "temperature"),
        ({"legalrag": {"as_of": "yesterday"}}, 400, "as_of"),
        ({"legalrag": {"trace": True}}, 403, "--allow trace"),
        ({"chat_template_kwargs": {"legalrag": {"trace": True}}}, 403, "--allow trace"),
        ({"legalrag": {"judge": "llm:some/model"}}, 403, "load another model"),
        ({"legalrag": {"on_exhausted": "mark"}}, 403, "--allow on_exhausted"),
    ],
)
def test_a_bad_request_gets_a_4xx_that_names_the_cause_and_a_record(
    http, record_of, stream, changes, status, message
):
    response = http.post(CHAT_PATH, json={**CHAT, **changes, "stream": stream})
    assert response.status_code == status
    assert message in response.json()["error"]["message"]
    assert record_of(response)["outcome"] == "invalid"


@pytest.mark.parametrize(
    "changes",
    [
        {"n": 2},
        {"tools": [TOOL]},
        {"tool_choice": "required"},
        {"response_format": {"type": "json_object"}},
        {"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}},
        {"regex": "yes|no"},
        {"guided_json": {"type": "object"}},
        {"messages": [TOOL_CALL, *QUESTION["messages"]]},
        {"messages": [{"role": "user", "content": [{"type": "image_url"}]}]},
    ],
)
def test_what_cannot_be_verified_is_refused_by_name(http, changes):
    response = http.post(CHAT_PATH, json=CHAT | changes)
    error = response.json()["error"]
    assert (response.status_code, error["code"], [error["param"]]) == (
        400,
        "unsupported_parameter",
        [*changes],
    )


def test_what_asks_for_nothing_is_let_through_and_the_user_is_not_recorded(http, record_of):
    harmless = {"n": 1, "tools": [TOOL], "tool_choice": "none", "user": "u", "note": '\\"' + "[{" * 100}
    assert record_of(http.post(CHAT_PATH, json=CHAT | harmless).raise_for_status())["session_id"] is None


def test_an_unverified_answer_is_labelled_logged_and_counted(http, record_of):
    before = read_metrics(http)["legalrag_unverified_answers_total"]
    response = http.post(CHAT_PATH, json=UNVERIFIED)
    reply = response.json()

    assert reply["choices"][0]["message"]["content"].startswith("[Unverified]\n\n")
    assert {sentence["status"] for sentence in reply["legalrag"]["sentences"]} == {"unverified"}
    assert record_of(response)["policy"]["verify"] is False
    assert read_metrics(http)["legalrag_unverified_answers_total"] == before + 1


def test_a_conversation_is_asked_to_choose_and_then_follows_up(http, record_of):
    messages = []

    def say(text):
        messages.append({"role": "user", "content": text})
        response = http.post(
            CHAT_PATH, json={**QUESTION, "messages": messages, "metadata": {"session_id": "s"}}
        )
        messages.append(response.json()["choices"][0]["message"])
        assert record_of(response)["session_id"] == "s"
        return response.json()["legalrag"]

    asked, chosen = say("Quote section 3."), say("The Ferry Act")
    next_section, uncited = say("And what about section 1?"), say("Who grants it?")
    elsewhere = say("What is the fine under section 3 of the Lighthouse Act?")

    assert asked["route"]["status"] == "ambiguous" and "Ferry Act" in asked["text"]
    assert "> The operator must keep lost property" in chosen["text"]
    assert [source["id"] for source in next_section["sources"]] == ["Ferry Act 2023 (fictional), s. 1"]
    assert uncited["sources"][0] == next_section["sources"][0]
    assert elsewhere["sources"][0]["instrument"] == "fictional/lighthouse-act"


def test_route_and_check_work_alone(http, record_of):
    route = http.post("/v1/route", json={"query": "section 4(3) of the Ferry Act"})
    text = (
        "Under section 4 of the Ferry Act, a claim for a refund must be made within {} days of the crossing."
    )
    right, wrong = (http.post("/v1/check", json={"text": text.format(days)}) for days in (14, 30))

    assert route.json()["citations"][0]["instrument"] == "fictional/ferry-act"
    assert right.json()["sentences"][0]["status"] == "verified"
    assert wrong.json()["sentences"][0]["reason"] == "wrong_figure"
    assert record_of(route)["routing"]["bound_statute"] == "fictional/ferry-act"
    assert record_of(wrong)["sentence_audit_trail"][0]["reason"] == "wrong_figure"
    (source,) = record_of(wrong)["retrieval_context"]["sources"]
    assert (source["article"], source["version"]["from"]) == ("4", "2023-07-01")


def test_metrics_count_what_an_answer_did_beside_sglangs_own(server, http):
    body = {"messages": [{"role": "user", "content": "Who is let on under section 2 of the Ferry Act?"}]}
    before = read_metrics(http)
    with server.client(server.admin_key) as admin:
        answer = admin.post(CHAT_PATH, json={**body, "max_tokens": 60, "legalrag": {"trace": True}}).json()
    grown = read_metrics(http) - before
    answer = answer["legalrag"]

    rejected = sum(attempt["verdict"] == "CONTRADICTION" for attempt in answer["trace"])
    assert grown["legalrag_verdicts_total", "CONTRADICTION"] == rejected > 0
    assert (
        grown["legalrag_rollbacks_total"]
        == grown["legalrag_rollback_seconds_count"]
        == answer["rollbacks"]
        > 0
    )
    assert grown["legalrag_discarded_tokens_total"] == answer["usage"]["discarded_tokens"] > 0
    assert grown["legalrag_routes_total", "bound"] == grown["legalrag_routing_seconds_count"] == 1
    assert grown["legalrag_query_seconds_count", "answer"] == 1
    assert grown["sglang:realtime_tokens_total"] > 0


def test_check_with_a_url_uses_the_servers_judge(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEGALRAG_API_KEY", server.key)
    (tmp_path / "act").write_text("A claim must be made within 14 days.")
    result = legalrag(
        "check", "A claim must be made within 30 days.", "--source", tmp_path / "act", "--url", server.url
    )
    assert "wrong figure" in result.stdout, result.stderr


def test_ask_with_a_url_prints_the_servers_answer(server, http, tmp_path, monkeypatch):
    monkeypatch.setenv("LEGALRAG_API_KEY", server.key)
    (tmp_path / "act").write_text("\ufeffChildren travel free.\r\n")
    arguments = ["ask", "Who travels free?", "--source", tmp_path / "act", "--url", server.url]
    expected = http.post(CHAT_PATH, json=CHAT).json()["legalrag"]["text"]

    assert legalrag(*arguments, "--max-tokens", 30).stdout == f"{expected}\n"
    assert json.loads(legalrag(*arguments, "--max-tokens", 30, "--json").stdout)["text"] == expected
