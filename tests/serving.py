"""`legalrag serve` as a user starts it, on a free loopback port."""

import os
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

LEGALRAG = [sys.executable, "-m", "legalrag_engine"]
CLIENTS = Path(sys.prefix) / "clients" / "bin" / "python"
needs_clients = pytest.mark.skipif(not CLIENTS.exists(), reason="`make setup` installs the clients")


@dataclass
class Running:
    url: str
    process: subprocess.Popen
    corpus: Path
    audit_dir: Path
    key: str = "a-test-key"
    admin_key: str = "a-test-admin-key"

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key or self.key}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120)


@pytest.fixture(scope="session")
def server(tiny_model, tmp_path_factory):
    """The tiny model on the sample statutes. Every test shares it, so none may stop it."""
    from legalrag_engine.law.build import build_corpus
    from legalrag_engine.sample import STATUTES

    folder = tmp_path_factory.mktemp("server")
    build_corpus(STATUTES, folder / "corpus", workers=1)
    flags = [*tiny_flags(tiny_model), "--corpus", folder / "corpus", "--api-key", Running.key]
    flags += ["--admin-key", Running.admin_key, "--audit-dir", folder / "audit", "--allow", "verify", "judge"]
    flags += ["--enable-metrics", "--sources-in", "langchain", "--sources-in", "llamaindex"]
    with served(folder / "log", *flags) as (url, process):
        yield Running(url, process, folder / "corpus", folder / "audit")


def tiny_flags(model):
    from tests.tiny_model import TINY_SETTINGS

    flags = [f"--{name.replace('_', '-')}={value}" for name, value in TINY_SETTINGS.items()]
    return [*flags, "--model-path", model, "--served-model-name", "tiny"]


def legalrag(*arguments, **options):
    return subprocess.run(
        [*LEGALRAG, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


def read_metrics(http, label=None):
    """Sums by name, and by (name, value) for one label or for each."""
    sums = Counter()
    for family in text_string_to_metric_families(http.get("/metrics").raise_for_status().text):
        for sample in family.samples:
            values = [value for name, value in sample.labels.items() if label in (None, name)]
            for key in (sample.name, *((sample.name, value) for value in values)):
                sums[key] += sample.value
    return sums


def listening_addresses(pid):
    """Of a process and all its descendants."""
    tree = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return {c.laddr.ip for process in tree for c in process.net_connections() if c.status == "LISTEN"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def served(log, *flags):
    """With no --audit-dir, the server keeps its audit log beside `log`."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*LEGALRAG, "serve", "--port", str(port), *map(str, flags)]
    environment = {**os.environ, "XDG_STATE_HOME": str(log.parent)}
    with log.open("w") as output, subprocess.Popen(command, stderr=output, env=environment) as process:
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
