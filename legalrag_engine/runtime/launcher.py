"""Start, watch and stop the processes that host SGLang. This module does not import it."""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from legalrag_engine.decoding.channel import Channel
from legalrag_engine.decoding.chat_format import ChatFormat, ChatTemplate
from legalrag_engine.decoding.model import Model, ModelInfo
from legalrag_engine.errors import EngineError
from legalrag_engine.runtime.host_log import HostLog
from legalrag_engine.runtime.plugin import CHANNEL_VARIABLE
from legalrag_engine.runtime.replicas import split_replicas


@asynccontextmanager
async def launch(
    keywords: Mapping[str, Any],
    flags: Sequence[str] = (),
    before_loading: Callable[[], Awaitable[None]] | None = None,
) -> AsyncIterator[Model]:
    """Run SGLang with these settings. It sizes its KV pool only once `before_loading` has finished."""
    _require_model(keywords["model_path"])
    replicas, flags, keywords = split_replicas(flags, keywords)
    async with AsyncExitStack() as stack:
        metrics, *folders = (
            Path(stack.enter_context(TemporaryDirectory(prefix="legalrag-")))
            for _ in range(1 + len(replicas))
        )
        channel = Channel(folders)
        hosts = []
        try:
            for replica, folder in zip(replicas, folders, strict=True):
                hosts.append(_Host(await _spawn(folder, metrics), channel))
                stack.push_async_callback(hosts[-1].stop)
                hosts[-1].tell(pickle.dumps((flags, keywords, replica)))
            if before_loading:
                await before_loading()  # meanwhile the hosts import SGLang
            loaded = await asyncio.gather(*(host.load() for host in hosts))
            info, template = min(loaded, key=lambda reply: reply[0].max_context)
            yield Model(info, ChatFormat(template), channel, metrics)
        finally:
            channel.close("the engine has been closed")


def _require_model(name: str) -> None:
    """SGLang would say so too, but only once it and the judges had loaded."""
    folder = Path(name)
    if name.startswith(("/", ".", "~")) and not folder.exists():
        raise EngineError(f"there is no model at {name}")
    if folder.is_dir() and not any(folder.glob("*.json")):
        raise EngineError(f"there is no model in {name}: it has no config.json")


async def _spawn(folder: Path, metrics: Path) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # a user's own modules in the working directory must not stand in for SGLang's
        "-m",
        "legalrag_engine.runtime.host",
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        env={**os.environ, CHANNEL_VARIABLE: str(folder), "PROMETHEUS_MULTIPROC_DIR": str(metrics)},
        start_new_session=True,
        limit=1 << 28,  # the tokenizer arrives on one line
    )


class _Host:
    """When one stops, the channel fails every request, those of the other replicas too."""

    def __init__(self, process: asyncio.subprocess.Process, channel: Channel) -> None:
        self._process = process
        self._log = HostLog()
        self._watcher = asyncio.create_task(self._watch(channel))

    def tell(self, message: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(message)

    async def load(self) -> tuple[ModelInfo, ChatTemplate]:
        assert self._process.stdout
        self.tell(b"\n")
        if not (reply := await self._process.stdout.readline()):
            raise EngineError(await asyncio.shield(self._watcher))
        self._log.started()
        return msgspec.json.decode(reply, type=tuple[ModelInfo, ChatTemplate])

    async def stop(self) -> None:
        if not self._watcher.done():
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        await self._watcher

    async def _watch(self, channel: Channel) -> str:
        assert self._process.stderr
        reason = await self._log.follow(self._process.stderr)
        await self._process.wait()
        channel.close(reason)
        return reason
