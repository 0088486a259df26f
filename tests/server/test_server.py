import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest

from legalrag_engine.law.build import build_corpus
from legalrag_engine.sample import STATUTES
from tests.serving import legalrag, served
from tests.tiny_model import TINY_SETTINGS

KEY = "a-test-key"
TODAYS_CLIENTS = Path(sys.prefix) / "clients" / "bin" / "python"
QUESTION = {"messages": [{"role": "user", "content": "Who travels free?"}], "max_tokens": 30}
CHAT = {**QUESTION, "documents": [{"id": "act", "text": "Children travel free."}]}
UNVERIFIED = {**CHAT, "legalrag": {"verify": False}}


@pytest.fixture(scope="module")
def server(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    build_corpus(STATUTES, folder / "corpus")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in TINY_SETTINGS.items()]
    flags += ["--model-path", tiny_model, "--served-model-name", "tiny", "--corpus", folder / "corpus"]
    flags += [
        "--api-key",
        KEY,
        "--allow",
        "verify",
        "judge",
        "--max-running-requests",
        "1",
        "--max-queued-requests",
        "1",
    ]
    with served(folder / "log", *flags) as running:
        yield running


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server[0], headers={"Authorization": f"Bearer {KEY}"}, timeout=120) as client:
        yield client


def endless(http):
    body = {**UNVERIFIED, "stream": True, "max_tokens": 3500, "ignore_eos": True}
    return http.stream("POST", "/v1/chat/completions", json=body)


@pytest.mark.parametrize("python", [Path(sys.executable), TODAYS_CLIENTS], ids=["pinned", "latest"])
def test_the_official_openai_client(server, python):
    if not python.exists():
        pytest.skip("`make setup` installs today's clients")
    command = [python, Path(__file__).parent / "clients" / "check_openai.py", server[0], KEY]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.stdout == "context_length_exceeded\n", result.stderr


@pytest.mark.parametrize(
    "path",
    [
        "/generate",
        "/v1/completions",
        "/v1/responses",
        "/v1/messages",
        "/api/chat",
        "/invocations",
        "/flush_cache",
    ],
)
def test_stock_routes_are_closed(http, path):
    assert http.post(path, json={"text": "Hello", **CHAT}).status_code == 404


def test_only_health_answers_without_the_key(server):
    assert httpx.get(f"{server[0]}/health").status_code == 200
    assert httpx.get(f"{server[0]}/v1/models").status_code == 401
    assert (
        httpx.post(
            f"{server[0]}/v1/chat/completions", json=CHAT, headers={"Authorization": "Bearer x"}
        ).status_code
        == 401
    )


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"documents": [{"id": "a", "text": " "}]}, 400, "document 1 is empty"),
        ({"documents": ["word " * 500_000]}, 400, "longer than 2,000,000 characters"),
        ({"documents": ["word " * 1000]}, 400, "context holds"),
        ({"documents": ["x" * (17 << 20)]}, 413, "larger than 16 MiB"),
        ({"messages": []}, 400, "the user's question"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, 400, "image_url"),
        ({"temperature": 9}, 400, "temperature"),
        ({"n": 2}, 400, "n other than 1"),
        ({"tools": [{"type": "function"}]}, 400, "tools"),
        ({"legalrag": {"as_of": "yesterday"}}, 400, "as_of"),
        ({"legalrag": {"trace": True}}, 403, "--allow trace"),
        ({"legalrag": {"judge": "llm:some/model"}}, 403, "load another model"),
        ({"legalrag": {"on_exhausted": "mark"}}, 403, "--allow on_exhausted"),
    ],
)
def test_a_bad_request_gets_a_4xx_that_names_the_cause(http, stream, changes, status, message):
    response = http.post("/v1/chat/completions", json={**CHAT, **changes, "stream": stream})
    assert response.status_code == status
    assert message in response.json()["error"]["message"]


def test_an_unverified_answer_says_so_in_its_content(http):
    reply = http.post("/v1/chat/completions", json=UNVERIFIED).json()
    assert reply["choices"][0]["message"]["content"].startswith("[Unverified]\n\n")
    assert {sentence["status"] for sentence in reply["legalrag"]["sentences"]} == {"unverified"}


def test_a_full_queue_gives_429_and_a_client_that_hangs_up_frees_its_place(http):
    with endless(http) as first:
        lines = first.iter_lines()
        for _ in range(6):  # past the notice, so that it is decoding
            next(lines)
        with endless(http):
            time.sleep(0.5)  # its notice leaves before it has joined the queue
            assert http.post("/v1/chat/completions", json=CHAT).status_code == 429
    time.sleep(1)
    assert http.post("/v1/chat/completions", json=CHAT).status_code == 200


def test_a_conversation_settles_an_ambiguous_section(http):
    messages = [{"role": "user", "content": "Quote section 3."}]
    asked = http.post("/v1/chat/completions", json={"messages": messages}).json()
    messages += [asked["choices"][0]["message"], {"role": "user", "content": "The Ferry Act"}]
    answered = http.post("/v1/chat/completions", json={"messages": messages}).json()

    assert asked["legalrag"]["route"]["status"] == "ambiguous"
    assert "> The operator must keep lost property" in answered["choices"][0]["message"]["content"]


def test_route_and_check_work_alone(http):
    route = http.post("/v1/route", json={"query": "section 4(3) of the Ferry Act"}).json()
    text = (
        "Under section 4 of the Ferry Act, a claim for a refund must be made within {} days of the crossing."
    )
    right, wrong = (http.post("/v1/check", json={"text": text.format(days)}).json() for days in (14, 30))

    assert route["citations"][0]["instrument"] == "fictional/ferry-act"
    assert [right["sentences"][0]["status"], wrong["sentences"][0]["reason"]] == ["verified", "wrong_figure"]


def test_check_with_a_url_uses_the_servers_judge(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEGALRAG_API_KEY", KEY)
    (tmp_path / "act").write_text("A claim must be made within 14 days.")
    result = legalrag(
        "check", "A claim must be made within 30 days.", "--source", tmp_path / "act", "--url", server[0]
    )
    assert "wrong figure" in result.stdout, result.stderr


def test_ask_with_a_url_prints_the_servers_answer(server, http, tmp_path, monkeypatch):
    monkeypatch.setenv("LEGALRAG_API_KEY", KEY)
    (tmp_path / "act").write_text("\ufeffChildren travel free.\r\n")
    arguments = [
        "ask",
        "Who travels free?",
        "--source",
        tmp_path / "act",
        "--url",
        server[0],
        "--max-tokens",
        30,
    ]
    expected = http.post("/v1/chat/completions", json=CHAT).json()["legalrag"]["text"]

    assert legalrag(*arguments).stdout == f"{expected}\n"
    assert json.loads(legalrag(*arguments, "--json").stdout)["text"] == expected


def test_it_refuses_a_busy_port_and_an_open_address_without_a_key():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        taken = legalrag("serve", "--port", busy.getsockname()[1])
    exposed = legalrag("serve", "--host", "0.0.0.0")

    assert (taken.returncode, taken.stderr.count("\n")) == (1, 1) and "already in use" in taken.stderr
    assert exposed.returncode == 1 and "needs --api-key" in exposed.stderr


def test_nothing_listens_beyond_loopback(server):
    processes = [psutil.Process(server[1].pid), *psutil.Process(server[1].pid).children(recursive=True)]
    listening = [c for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_sigterm_lets_an_answer_finish_and_leaves_no_process(server, http):
    """This ends the module's server, so it stays last."""
    children = psutil.Process(server[1].pid).children(recursive=True)
    body = {**UNVERIFIED, "stream": True, "max_tokens": 300, "ignore_eos": True}
    with http.stream("POST", "/v1/chat/completions", json=body) as response:
        server[1].terminate()
        assert (
            response.read().endswith(b"data: [DONE]\n\n") and b'"finish_reason":"length"' in response.content
        )

    assert server[1].wait(60) == 0
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
