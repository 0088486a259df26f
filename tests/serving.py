"""`legalrag serve` as a user starts it, on a free loopback port."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx

LEGALRAG = [sys.executable, "-m", "legalrag_engine"]


def legalrag(*arguments, **options):
    return subprocess.run(
        [*LEGALRAG, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


@contextmanager
def served(log, *flags):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [*LEGALRAG, "serve", "--port", str(port), *map(str, flags)]
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            deadline = time.monotonic() + 900
            while not _is_healthy(url):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield url, process
        finally:
            process.terminate()


def _is_healthy(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health").status_code == 200
