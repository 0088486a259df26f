"""A server that cannot start says why in one line."""

import socket

import pytest

from legalrag_engine.errors import InputError
from legalrag_engine.server.serving import bind
from tests.serving import free_port, legalrag, tiny_flags


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    for name in ("LEGALRAG_API_KEY", "LEGALRAG_ADMIN_KEY"):
        monkeypatch.delenv(name, raising=False)


def complaint(*flags):
    result = legalrag("serve", "--port", free_port(), "--judge", "rules", *flags)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stderr.splitlines()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "0.0.0.0", "--admin-key", "k"], "needs --api-key"),
        (["--api-key", "k", "--admin-key", "k"], "must differ"),
        (["--cors-origin", "*"], "needs --api-key"),
        (["--cors-origin", "https://example.org/"], "takes an origin"),
        (["--port", 70000], "no port 70000"),
        (["--model-path", "./no-such-model"], "no model at ./no-such-model"),
    ],
)
def test_a_wrong_setting(flags, cause):
    (line,) = complaint(*flags)
    assert cause in line


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        (line,) = complaint("--port", busy.getsockname()[1])
    assert "already in use" in line


def test_a_port_is_held_while_the_model_loads_and_free_again_at_once():
    with bind("127.0.0.1", 0, keyed=False) as first:
        address = first.getsockname()
        with pytest.raises(InputError, match="already in use"):
            bind(*address, keyed=False)
        first.listen()
        with socket.create_connection(address):
            first.accept()[0].close()  # the side that closes first keeps the port for a minute
    with bind(*address, keyed=False) as second:
        second.listen()


def test_too_little_memory(tiny_model):
    assert "too little memory" in complaint(*tiny_flags(tiny_model), "--mem-fraction-static", 0.00001)[-1]
