"""The server's life: its socket, its signals and its end."""

import asyncio
import ipaddress
import logging
import signal
import socket
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Any

import uvicorn

from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.errors import EngineError, InputError
from legalrag_engine.server.app import Server
from legalrag_engine.server.policy import Policy

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 60


class _ReservedPort(socket.socket):
    """With SO_REUSEADDR from the start, another server could bind the port while this one loads."""

    def bind(self, address: Any) -> None:
        try:
            super().bind(address)
        except OSError:
            self._reuse()  # a restart must not wait for the last run's connections to expire
            super().bind(address)

    def listen(self, backlog: int = socket.SOMAXCONN) -> None:
        self._reuse()
        super().listen(backlog)

    def _reuse(self) -> None:
        self.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)


def bind(host: str, port: int, keyed: bool) -> socket.socket:
    """Take the port before the model loads. Connections are refused until the server is ready."""
    if not 0 <= port < 1 << 16:
        raise InputError(f"there is no port {port}: the highest is 65535")
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not keyed and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(f"{host} can be reached from other machines, so it needs --api-key")
        listener = _ReservedPort(family, kind, protocol)
        listener.bind(address)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener


class _HttpServer(uvicorn.Server):
    def capture_signals(self) -> Any:
        return nullcontext()  # uvicorn would raise the signal again before SGLang has been stopped


async def serve(
    opening: AbstractAsyncContextManager[Pipeline],
    listener: socket.socket,
    policy: Policy,
) -> None:
    """Until a signal, which lets the answers under way finish, or until SGLang stops, which is an error."""
    loop, main = asyncio.get_running_loop(), asyncio.current_task()
    assert main
    http: _HttpServer | None = None

    def stop() -> None:
        if http is None or http.should_exit:
            main.cancel()
        else:
            http.should_exit = True

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        async with opening as pipeline:
            pipeline.announces_unverified = True
            app = Server(pipeline, policy).app()
            config = uvicorn.Config(
                app, lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=DRAIN_SECONDS
            )
            http = _HttpServer(config)
            channel = pipeline.model.channel
            watcher = asyncio.create_task(channel.closed.wait())
            watcher.add_done_callback(lambda _: setattr(http, "should_exit", True))
            if "verify" in policy.allowed:
                logger.warning("A request may turn verification off. Its answer is labelled and logged.")
            logger.info("The audit log is in %s", pipeline.auditor.folder)
            logger.info("Ready on %s port %d", *listener.getsockname()[:2])
            await http.serve([listener])
            if channel.broken:
                raise EngineError(channel.broken)
