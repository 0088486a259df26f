"""Start, watch and stop the process that hosts SGLang. This module does not import it."""

import asyncio
import logging
import os
import pickle
import re
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from legalrag_engine.decoding.channel import Channel
from legalrag_engine.decoding.chat_format import ChatFormat, ChatTemplate
from legalrag_engine.decoding.model import Model, ModelInfo
from legalrag_engine.errors import EngineError
from legalrag_engine.runtime.plugin import CHANNEL_VARIABLE

logger = logging.getLogger("legalrag_engine.sglang")

# The last line of a traceback, or argparse's complaint.
_CAUSE = re.compile(r"(?:[\w.]*(?:Error|Exception)|sglang serve: error): (.+)")


@asynccontextmanager
async def launch(
    keywords: Mapping[str, Any],
    flags: Sequence[str] = (),
    before_loading: Callable[[], Awaitable[None]] | None = None,
) -> AsyncIterator[Model]:
    """Run SGLang with these settings. It sizes its KV pool only once `before_loading` has finished."""
    with TemporaryDirectory(prefix="legalrag-") as folder:
        channel = Channel(Path(folder))
        host = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",  # a user's own modules in the working directory must not stand in for SGLang's
            "-m",
            "legalrag_engine.runtime.host",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env={**os.environ, CHANNEL_VARIABLE: folder},
            start_new_session=True,
            limit=1 << 28,  # the tokenizer arrives on one line
        )
        assert host.stdin and host.stdout
        watcher = asyncio.create_task(_watch(host, channel))
        try:
            host.stdin.write(pickle.dumps((list(flags), dict(keywords))))
            if before_loading:
                await before_loading()  # meanwhile the host imports SGLang
            host.stdin.write(b"\n")
            reply = await host.stdout.readline()
            if not reply:
                raise EngineError(await watcher)
            info, template = msgspec.json.decode(reply, type=tuple[ModelInfo, ChatTemplate])
            yield Model(info, ChatFormat(template), channel)
        finally:
            channel.close("the engine has been closed")
            if not watcher.done():
                _kill_group(host)
            await watcher


async def _watch(host: asyncio.subprocess.Process, channel: Channel) -> str:
    """Pass on SGLang's log until it ends. Returns why it did, having failed the open requests."""
    assert host.stderr
    cause = "it gave no reason, which usually means that memory ran out"
    async for raw in host.stderr:
        line = raw.decode(errors="replace").rstrip()
        logger.info(line)
        if found := _CAUSE.match(line):
            cause = found[1]
    await host.wait()
    reason = f"SGLang stopped: {cause}"
    channel.close(reason)
    return reason


def _kill_group(host: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        os.killpg(host.pid, signal.SIGKILL)
