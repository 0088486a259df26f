"""The proxy between two scripted endpoints, so that either can be held or broken at a chosen byte."""

import gzip
import json
import socket
import stat
import threading

import httpx
import openai
import pytest

from legalrag_engine.cli import main
from legalrag_engine.rollout.pairs import read_pairs
from legalrag_engine.rollout.shadow.chat import Chat
from legalrag_engine.settings import FINGERPRINT
from tests.rollout.endpoints import (
    EVENTS,
    PATIENCE,
    PRODUCTION_KEY,
    STREAM,
    WHOLE,
    Endpoint,
    as_production,
    chunk,
    completion,
    shadowing,
    wait_for,
)
from tests.serving import free_port

SIGNED = {"system_fingerprint": FINGERPRINT}
OUR_FIRST = chunk({"role": "assistant", "content": "From ours."}, **SIGNED)
CHAT = "/v1/chat/completions"
STREAMED = {"model": "m", "messages": [{"role": "user", "content": "Who?"}], "stream": True}


def as_ours(call):
    if json.loads(call.body).get("stream"):
        return 200, STREAM, [OUR_FIRST, chunk({}, "stop", **SIGNED, legalrag={"id": "1"})]
    return 200, [], [completion("From ours.", **SIGNED, legalrag={"id": "1"})]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shadow")
    with (
        Endpoint() as production,
        Endpoint() as ours,
        shadowing(folder, f"{production.url}/api/v1/", ours.url, "--max-mirrors", 2, key="our-key") as proxy,
    ):
        yield production, ours, proxy


@pytest.fixture
def production(running):
    running[0].respond, running[0].calls = as_production, []
    return running[0]


@pytest.fixture
def ours(running):
    running[1].respond, running[1].calls = as_ours, []
    return running[1]


@pytest.fixture
def proxy(running, production, ours):
    running[2].move(0)
    return running[2]


@pytest.fixture
def held():
    release = threading.Event()
    yield release
    release.set()


def test_a_request_and_its_reply_pass_untouched(proxy, production):
    packed = gzip.compress(WHOLE)
    sent = [("Content-Encoding", "gzip"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("X-Request-Id", "7")]
    production.respond = lambda _: (200, sent, [packed])
    body = b'{ "messages" :[{"role":"user","content":"\\u00bfQui\xc3\xa9n?"}],  "x": 1.50}'
    headers = {"X-Own": "long" * 5000, "Accept-Encoding": "gzip"}
    with proxy.http.stream("POST", f"{CHAT}?api-version=1%2F2", content=body, headers=headers) as reply:
        assert b"".join(reply.iter_raw()) == packed
    proxy.http.cookies.clear()
    assert {(name.lower(), value) for name, value in sent} <= set(reply.headers.multi_items())
    (call,) = production.calls
    assert (call.path, call.body) == ("/api/v1/chat/completions?api-version=1%2F2", body)
    received = {name.lower(): value for name, value in call.headers.items() if name != "Host"}
    assert received == {k: v for k, v in reply.request.headers.items() if k not in ("host", "connection")}
    (pair,) = proxy.new_pairs(1)
    assert (pair.mode, pair.production.text, pair.ours.text) == ("mirrored", "From production.", "From ours.")

    assert proxy.http.get("/v1/models").content == WHOLE
    proxy.http.cookies.clear()
    assert "Cookie" not in production.calls[-1].headers  # one client's cookie is not sent for the next


def test_a_stream_is_passed_on_as_it_comes(proxy, production, held):
    def parts():
        yield EVENTS[0]
        held.wait(PATIENCE)
        yield from EVENTS[1:]

    production.respond = lambda _: (200, STREAM, parts())
    with proxy.http.stream("POST", CHAT, json=STREAMED) as reply:
        received = reply.iter_raw()
        assert next(received) == EVENTS[0]
        held.set()
        assert b"".join(received) == b"".join(EVENTS[1:])
    (pair,) = proxy.new_pairs(1)
    assert (pair.stream, pair.production.text, pair.production.error) == (True, "From production.", None)


def test_a_stream_that_production_breaks_is_seen_to_be_broken(proxy, production):
    production.respond = lambda _: (200, STREAM, [EVENTS[0], None])
    with pytest.raises(httpx.RemoteProtocolError):
        proxy.http.post(CHAT, json=STREAMED)
    assert proxy.new_pairs(1)[0].production.error == "incomplete"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/embeddings", b'{"messages": []}'),
        (CHAT, b"not JSON"),
        (CHAT, b'{"messages": "none"}'),
        (CHAT, b'{"messages": [], "x": "%b"}' % (b"x" * (17 << 20))),
    ],
    ids=["another route", "not JSON", "not a chat", "too large"],
)
def test_what_is_no_chat_goes_to_production_alone(proxy, production, ours, path, body):
    proxy.move(1)
    assert proxy.http.post(path, content=body).content == WHOLE
    assert production.calls[0].body == body
    assert not ours.calls


@pytest.mark.parametrize("status", [307, 429, 500])
def test_errors_and_redirects_are_the_clients_to_handle(proxy, production, ours, status):
    production.respond = lambda _: (status, [("Location", ours.url), ("Retry-After", "3")], [b"No."])
    reply = proxy.ask()
    assert (reply.status_code, reply.text, reply.headers["Retry-After"]) == (status, "No.", "3")
    assert not ours.calls


def test_a_stuck_mirror_neither_delays_production_nor_piles_up(proxy, ours, held):
    ours.respond = lambda call: held.wait(PATIENCE) and as_ours(call)
    assert [proxy.ask().content for _ in range(6)] == [WHOLE] * 6
    assert [pair.ours.error for pair in proxy.new_pairs(4)] == ["mirror_full"] * 4
    held.set()
    assert [pair.ours.text for pair in proxy.new_pairs(2)] == ["From ours."] * 2
    assert len(ours.calls) == 2


def test_credentials_reach_neither_our_server_nor_the_log(proxy, ours):
    headers = {"Api-Key": PRODUCTION_KEY, "Cookie": f"id={PRODUCTION_KEY}", "X-Gateway": PRODUCTION_KEY}
    body = {**STREAMED, "data_sources": [{"key": PRODUCTION_KEY}]}
    for share in (0, 1):
        proxy.move(share)
        assert proxy.http.post(f"{CHAT}?key={PRODUCTION_KEY}", json=body, headers=headers).is_success
    proxy.new_pairs(2)
    with socket.create_connection(("127.0.0.1", httpx.URL(proxy.url).port)) as malformed:
        malformed.sendall(f"GET / HTTP/1.1\r\nAuthorization: Bearer {PRODUCTION_KEY}\0\r\n\r\n".encode())
        assert b" 400 " in malformed.recv(100)
    for call in ours.calls:
        assert call.headers["Authorization"] == "Bearer our-key"
        assert PRODUCTION_KEY not in f"{call.path}{call.headers}{call.body}"
    files = [*proxy.log_dir.iterdir()]
    assert not any(PRODUCTION_KEY in file.read_text() for file in [*files, proxy.output])
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert stat.S_IMODE(proxy.log_dir.stat().st_mode) == 0o700
    assert not any("Who?" in file.read_text() for file in files)


def test_our_server_answers_only_callers_whom_production_accepts(proxy, production, ours):
    proxy.move(1)
    for _ in range(2):
        assert proxy.ask(headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert not ours.calls
    production.calls.clear()
    for number in range(3):
        assert "From ours." in proxy.ask(headers={"X-Team": "new", "X-Request-Id": str(number)}).text
    assert len(production.calls) == 1
    assert {pair.mode for pair in proxy.new_pairs(3)} == {"moved"}


def test_the_share_is_sticky_and_changes_with_no_restart(proxy, capsys):
    def moved(share, later_turns=()):
        assert main(["shadow", "--log-dir", str(proxy.log_dir), "--share", share]) == 0
        found = set()
        for number in range(20):
            system = {"role": "system", "content": f"Chunks for turn {len(later_turns)}"}
            messages = [system, {"role": "user", "content": f"Question {number}"}, *later_turns]
            if "From ours." in proxy.ask(messages=messages).text:
                found.add(number)
            proxy.new_pairs(1)
        return found

    some = moved("30%")
    assert "30% of conversations" in capsys.readouterr().out
    assert (
        moved("0.3", [{"role": "assistant", "content": "So."}, {"role": "user", "content": "And?"}]) == some
    )
    assert set() == moved("0") < some < moved("0.7") < moved("100%") == set(range(20))


def test_a_conversations_position():
    def position(content, name=None, **fields):
        return Chat({"messages": [{"role": "user", "content": content}], **fields}).position(name)

    assert position("Hello") == position([{"type": "text", "text": "Hello", "cache_control": {}}])
    assert position("The first turn", "id") == position("A later turn", metadata={"session_id": "id"})
    assert sum(position(f"Question {n}") < 0.25 for n in range(4000)) == pytest.approx(1000, abs=80)


def test_an_unreadable_share_sends_everything_to_production(proxy):
    (proxy.log_dir / "share.json").write_text('{"format": 1, "share": 7}')
    assert proxy.ask().content == WHOLE
    assert proxy.new_pairs(1)[0].mode == "mirrored"
    assert "cannot be read" in proxy.output.read_text()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("failure", "code"),
    [
        ((503, [], [b"{}"]), "http_503"),
        ((200, STREAM, [OUR_FIRST[:30], None]), "connection_failed"),
        ((200, STREAM, [b"data: {oops\n\n"]), "DecodeError"),
        (None, "not_a_legalrag_server"),
    ],
)
def test_production_answers_if_ours_fails(proxy, ours, stream, failure, code):
    proxy.move(1)
    ours.respond = lambda call: failure or ((200, STREAM, EVENTS) if stream else (200, [], [WHOLE]))
    assert proxy.ask(stream=stream).content == (b"".join(EVENTS) if stream else WHOLE)
    (pair,) = proxy.new_pairs(1)
    assert (pair.mode, pair.ours.error, pair.production.text) == ("fell_back", code, "From production.")


@pytest.mark.parametrize("end", [[None], [], [b'data: {"error": {"message": "SGLang has stopped"}}\n\n']])
def test_production_takes_over_a_stream_that_ours_breaks_off(proxy, ours, end):
    proxy.move(1)
    ours.respond = lambda _: (200, STREAM, [OUR_FIRST, *end])
    client = openai.OpenAI(base_url=f"{proxy.url}/v1", api_key=PRODUCTION_KEY, max_retries=0)
    with client, client.chat.completions.stream(model="m", messages=STREAMED["messages"]) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.role, message.content) == ("assistant", "From ours.\n\n---\n\nFrom production.")
    assert proxy.new_pairs(1)[0].mode == "fell_back"


def test_production_answers_if_ours_has_nothing_to_answer_from(proxy, ours):
    proxy.move(1)
    refusal = completion("No sources.", **SIGNED, legalrag={"id": "1", "route": None, "usage": {}})
    ours.respond = lambda _: (200, [], [refusal])
    assert proxy.ask(documents=None, chat_template_kwargs={"documents": []}).content == WHOLE
    assert proxy.new_pairs(1)[0].ours.error == "no_sources"
    assert json.loads(ours.calls[0].body)["chat_template_kwargs"] == {"documents": []}


def test_a_client_that_leaves_is_no_failure_of_ours(proxy, ours, held):
    def parts():
        yield OUR_FIRST
        held.wait(PATIENCE)

    proxy.move(1)
    ours.respond = lambda _: (200, STREAM, parts())
    with proxy.http.stream("POST", CHAT, json=STREAMED) as reply:
        next(reply.iter_raw())
    (pair,) = proxy.new_pairs(1)
    assert (pair.mode, pair.ours.error) == ("moved", "client_left")


def test_a_silent_server_a_list_of_keys_and_a_log_that_cannot_be_written(tmp_path, production, ours, held):
    ours.respond = lambda call: held.wait(PATIENCE) and as_ours(call)
    flags = ["--timeout", 0.1, "--share", 1, "--api-key", "other", PRODUCTION_KEY, "--log-text", "none"]
    with shadowing(tmp_path, production.url, ours.url, *flags) as proxy:
        assert proxy.ask(headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert not production.calls
        assert proxy.ask().content == WHOLE
        (pair,) = proxy.new_pairs(1)
        assert (pair.mode, pair.ours.error, pair.production.text) == ("fell_back", "timeout", None)

        proxy.log_dir.rename(tmp_path / "gone")
        assert proxy.ask().content == WHOLE
        wait_for(lambda: "was not logged" in proxy.output.read_text())


def test_sigterm_lets_a_reply_finish_and_logs_its_pair(tmp_path, production, held):
    def parts():
        yield EVENTS[0]
        held.wait(PATIENCE)
        yield from EVENTS[1:]

    production.respond = lambda _: (200, STREAM, parts())
    with (
        shadowing(tmp_path, production.url, f"http://127.0.0.1:{free_port()}") as proxy,
        proxy.http.stream("POST", CHAT, json=STREAMED) as reply,
    ):
        proxy.process.terminate()
        held.set()
        assert reply.read() == b"".join(EVENTS)
        assert proxy.process.wait(PATIENCE) == 0
    (pair,) = read_pairs(proxy.log_dir)
    assert (pair.production.text, pair.ours.error) == ("From production.", "connection_failed")


def test_production_that_is_down_gives_502(tmp_path, ours):
    with shadowing(tmp_path, f"http://127.0.0.1:{free_port()}", ours.url) as proxy:
        reply = proxy.ask()
    assert reply.status_code == 502
    assert "production cannot be reached" in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--share", "0.5"], "no proxy has used"),
        (["--production", "127.0.0.1:1"], "must be an http"),
        (["--production", "http://user:secret@127.0.0.1:1/v1"], "no credentials"),
        (["--production", "http://127.0.0.1:1/v1/chat/completions"], "leave out"),
        (["--production", "http://127.0.0.1:1", "--host", "0.0.0.0"], "needs --api-key"),
    ],
)
def test_bad_settings_get_one_line(tmp_path, capsys, flags, complaint):
    assert main(["shadow", "--log-dir", str(tmp_path), *flags]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert "secret" not in line
