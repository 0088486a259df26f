"""A server with no key, two data-parallel replicas, and room for little."""

import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import httpx
import psutil
import pytest

from legalrag_engine.audit import read_records
from tests.server.bodies import CHAT, CHAT_PATH, UNVERIFIED
from tests.serving import listening_addresses, read_metrics, served, tiny_flags

FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("small")


@pytest.fixture(scope="module")
def small(tiny_model, folder):
    flags = [
        *tiny_flags(tiny_model),
        "--dp",
        2,
        "--enable-metrics",
        "--allow",
        "verify",
        "--cors-origin",
        FRIEND,
    ]
    flags += ["--max-concurrent-requests", 5, "--max-running-requests", 1, "--max-queued-requests", 1]
    with served(folder / "log", *flags) as running:
        yield running


@pytest.fixture
def http(small):
    with httpx.Client(base_url=small[0], timeout=120) as client:
        yield client


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_answers_spread_over_the_replicas_and_return_to_their_sources(http):
    def prefills(text):
        before = read_metrics(http, "dp_rank")
        reply = http.post(CHAT_PATH, json={**CHAT, "documents": [text * 20]}).raise_for_status()
        assert reply.json()["legalrag"]["rollbacks"] > 0
        grown = read_metrics(http, "dp_rank") - before
        return [rank for rank in "01" if grown["sglang:prefill_effective_tokens_total", rank]]

    texts = ["Dogs travel free. ", "Cats pay half. ", "Cats pay half. ", "Dogs travel free. "]
    assert [prefills(text) for text in texts] == [["0"], ["1"], ["1"], ["0"]]


def test_nothing_listens_beyond_loopback(small):
    assert listening_addresses(small[1].pid) == {"127.0.0.1"}


def test_a_request_cannot_weaken_the_check_or_read_the_log(http):
    assert http.post(CHAT_PATH, json={**CHAT, "legalrag": {"judge": "nli"}}).status_code == 403
    for response in (http.get("/v1/audit/any"), http.post("/flush_cache")):
        assert response.status_code == 403 and "without --admin-key" in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.org", "Origin": "http://example.org"},
        {"Host": "localhost.example.org"},
    ],
)
def test_a_foreign_page_can_neither_drive_nor_read_it(http, headers):
    for response in (http.post(CHAT_PATH, json=CHAT, headers=headers), http.get("/metrics", headers=headers)):
        assert response.status_code == 403 and "access-control-allow-origin" not in response.headers


def test_its_own_page_and_a_named_origin_can(small, http):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    preflight = http.options(CHAT_PATH, headers={"Origin": FRIEND, **asking})
    named, own = (
        http.post(CHAT_PATH, json=CHAT, headers={"Origin": origin}) for origin in (FRIEND, small[0])
    )

    assert [response.status_code for response in (preflight, named, own)] == [200, 200, 200]
    assert named.headers["access-control-allow-origin"] == FRIEND


def test_full_queues_give_429_and_a_client_that_hangs_up_frees_its_place(http, folder):
    endless = {**UNVERIFIED, "stream": True, "max_tokens": 3500, "ignore_eos": True}
    with ExitStack() as stack:
        # Each replica runs one answer and queues one.
        streams, readers = [], []
        for is_running in (True, False, True, False):
            streams.append(stack.enter_context(http.stream("POST", CHAT_PATH, json=endless)))
            readers.append(streams[-1].iter_lines())
            for _ in range(6 if is_running else 0):  # past the notice, so that it is decoding
                next(readers[-1])
        by_sglang = http.post(CHAT_PATH, json=CHAT)

        stack.enter_context(_request_without_its_body(http.base_url))
        until(lambda: read_metrics(http)["legalrag_requests_under_way"] == 5)
        by_the_front = http.post(CHAT_PATH, json=CHAT)
    until(lambda: not read_metrics(http)["legalrag_requests_under_way"])

    for refusal in (by_sglang, by_the_front):
        assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "1")
    assert "limit of 5 requests" in by_the_front.text and "limit of 5" not in by_sglang.text
    assert http.post(CHAT_PATH, json=CHAT).status_code == 200
    outcomes = {record.query_id: record.outcome for record in read_records(folder / "legalrag" / "audit")}
    replies = (*streams, by_sglang, by_the_front)
    assert [outcomes[reply.headers["x-request-id"]] for reply in replies] == ["aborted"] * 4 + ["failed"] * 2


def _request_without_its_body(url):
    connection = HTTPConnection(url.host, url.port)
    connection.request("POST", CHAT_PATH, headers={"Content-Length": "100"})
    return closing(connection)


def test_sigterm_lets_an_answer_finish_and_leaves_no_process(small, http):
    """This ends the module's server, so it stays last."""
    children = psutil.Process(small[1].pid).children(recursive=True)
    body = {**UNVERIFIED, "stream": True, "max_tokens": 300, "ignore_eos": True}
    with http.stream("POST", CHAT_PATH, json=body) as response:
        small[1].terminate()
        assert response.read().endswith(b"data: [DONE]\n\n")
        assert b'"finish_reason":"length"' in response.content

    assert small[1].wait(60) == 0
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
