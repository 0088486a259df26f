"""The server under test, as a process."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

POOL_TOKENS = 3072  # about six answers' worth
AT_ONCE = 48
ADMIN_KEY = "soak-admin-key"
FLAGS = {
    "admin-key": ADMIN_KEY,
    "allow": "judge_timeout",
    "chunked-prefill-size": 256,
    "device": "cpu",
    "dtype": "float32",
    "max-concurrent-requests": AT_ONCE,
    "max-rollbacks": 24,
    "max-total-tokens": POOL_TOKENS,
    "schedule-conservativeness": 0.1,  # admit too much, so that running requests lose their KV
}


@dataclass
class Server:
    process: psutil.Popen
    port: int
    http: httpx.AsyncClient

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def memory_mb(self) -> dict[str, float]:
        scheduler = next(p for p in self.process.children(recursive=True) if "sglang::sched" in _name(p))
        processes = {"front": self.process, "scheduler": scheduler}
        return {name: round(process.memory_info().rss / 2**20, 1) for name, process in processes.items()}

    async def pool(self) -> dict[str, int]:
        """After a flush, a slot that is not free has leaked."""
        reply = await self.http.post("/flush_cache", headers={"Authorization": f"Bearer {ADMIN_KEY}"})
        return reply.raise_for_status().json()


@asynccontextmanager
async def running(model: str, folder: Path) -> AsyncIterator[Server]:
    """Its audit log and its standard error go into `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = FLAGS | {"model-path": model, "port": port, "audit-dir": folder / "audit"}
    command = [sys.executable, "-m", "soaking.judge", *(f"--{name}={value}" for name, value in flags.items())]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with (folder / "server.log").open("a") as log:
        process = psutil.Popen(
            command, stdout=subprocess.DEVNULL, stderr=log, env=environment, process_group=0
        )
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    try:
        address = f"http://127.0.0.1:{port}"
        async with httpx.AsyncClient(base_url=address, timeout=300, limits=limits, trust_env=False) as http:
            while not await _is_healthy(http):
                if process.poll() is not None:
                    raise RuntimeError(f"the server did not start: see {log.name}")
                await asyncio.sleep(0.5)
            yield Server(process, port, http)
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()


async def survivors(family: list[psutil.Process], seconds: float = 90) -> list[str]:
    """Those that are still running when the time is up."""
    for _ in range(int(seconds * 5)):
        if not (left := list(filter(None, map(_name, family)))):
            break
        await asyncio.sleep(0.2)
    return left


def _name(process: psutil.Process) -> str:
    """Empty once the process has ended."""
    with suppress(psutil.Error):
        if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            return process.name()
    return ""


async def _is_healthy(http: httpx.AsyncClient) -> bool:
    with suppress(httpx.TransportError):
        return (await http.get("/health")).status_code == 200
    return False
