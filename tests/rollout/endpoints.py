"""A small OpenAI-compatible endpoint on loopback, and `legalrag shadow` as a user starts it."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from legalrag_engine.rollout.pairs import read_pairs
from legalrag_engine.rollout.shadow.share import Share
from tests.serving import LEGALRAG, free_port

PRODUCTION_KEY = "sk-production-secret"
PATIENCE = 120  # seconds: only a failing test waits that long
STREAM = [("Content-Type", "text/event-stream")]


def completion(text, **extras):
    """With odd spacing, which any re-encoding would lose."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return json.dumps({"id": "prod-1", "choices": [choice], **extras}, indent=3).encode()


def chunk(delta, finish_reason=None, **extras):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    body = {"id": "prod-1", "object": "chat.completion.chunk", "created": 1, "model": "m", **extras}
    return f"data: {json.dumps({**body, 'choices': [choice]})}\r\n\r\n".encode()


WHOLE = completion("From production.")
EVENTS = [
    chunk({"role": "assistant", "content": "From "}),
    b": keep-alive\r\n\r\n",
    chunk({"content": "production."}, "stop"),
    b"data: [DONE]\r\n\r\n",
]


def as_production(call):
    offered = call.headers.get("Authorization")
    if offered != f"Bearer {PRODUCTION_KEY}":
        return 401, [], [f"Incorrect key: {offered}".encode()]
    if b'"stream":true' in call.body.replace(b" ", b""):
        return 200, STREAM, EVENTS
    return 200, [("Content-Type", "application/json")], [WHOLE]


class Endpoint(ThreadingHTTPServer):
    """`respond(call)` gives a status, headers and parts. A part that is None breaks the connection."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Call)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.respond, self.calls = as_production, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Call(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.close_connection = True  # so that each call keeps an object of its own
        self.server.calls.append(self)
        status, headers, parts = self.server.respond(self)
        with suppress(ConnectionError):
            self.send_response(status)
            for header in [*headers, ("Transfer-Encoding", "chunked"), ("Connection", "close")]:
                self.send_header(*header)
            self.end_headers()
            for part in parts:
                if part is None:
                    return
                self.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
            self.wfile.write(b"0\r\n\r\n")

    do_GET = do_POST

    def log_message(self, *_):
        pass


@dataclass
class Shadow:
    url: str
    log_dir: Path
    output: Path
    process: subprocess.Popen
    http: httpx.Client

    def __post_init__(self):
        self._taken = set()

    def ask(self, question="Who travels free?", headers=None, **fields):
        body = {"model": "m", "messages": [{"role": "user", "content": question}], "max_tokens": 20, **fields}
        return self.http.post("/v1/chat/completions", json=body, headers=headers)

    def move(self, share):
        Share(self.log_dir).set(share)

    def new_pairs(self, count):
        def unseen():
            return [pair for pair in read_pairs(self.log_dir) if pair.id not in self._taken]

        wait_for(lambda: len(unseen()) >= count)
        pairs = unseen()
        assert len(pairs) == count
        self._taken |= {pair.id for pair in pairs}
        return pairs


@contextmanager
def shadowing(folder, production, ours, *flags, key=""):
    port, output = free_port(), folder / "output"
    flags = ["--production", production, "--url", ours, "--log-dir", folder / "pairs", "--port", port, *flags]
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {PRODUCTION_KEY}"}
    with (
        output.open("w") as written,
        subprocess.Popen(
            [*LEGALRAG, "shadow", *map(str, flags)],
            stderr=written,
            env={**os.environ, "LEGALRAG_API_KEY": key},
        ) as process,
        httpx.Client(base_url=url, headers=headers, timeout=PATIENCE) as http,
    ):
        try:
            wait_for(lambda: "Ready" in output.read_text() or process.poll() is not None)
            assert process.poll() is None, output.read_text()
            yield Shadow(url, folder / "pairs", output, process, http)
        finally:
            process.terminate()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
