"""The proxy's life: its settings, its socket and its end."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from yarl import URL

from legalrag_engine.errors import InputError
from legalrag_engine.rollout.pairs import LoggedText
from legalrag_engine.rollout.shadow.log import PairLog
from legalrag_engine.rollout.shadow.ours import Ours
from legalrag_engine.rollout.shadow.production import MAX_HEADER_BYTES, Production, plain_session
from legalrag_engine.rollout.shadow.proxy import Proxy
from legalrag_engine.rollout.shadow.share import Share

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 60
MIRROR_DRAIN_SECONDS = 5


@dataclass(frozen=True)
class ShadowSettings:
    production: URL
    ours: URL
    our_key: str | None
    client_keys: Sequence[str]
    log_dir: Path
    log_text: LoggedText
    max_mirrors: int
    timeout: float


def base_url(text: str, flag: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(f"{flag} must be an http:// or https:// address")
    if url.user or url.password or url.query or url.fragment:
        raise InputError(f"{flag} must be a base URL, with no credentials and no query")
    if url.path.rstrip("/").endswith("/chat/completions"):
        raise InputError(f"{flag} must be a base URL: leave out /chat/completions")
    return url


def serve(settings: ShadowSettings, listener: socket.socket) -> None:
    """Until SIGTERM or Ctrl-C, which let the replies under way finish."""
    host, port = listener.getsockname()[:2]
    if any(
        url.port == port and url.host in (host, "localhost") for url in (settings.production, settings.ours)
    ):
        raise InputError(f"the proxy would call itself on port {port}: choose another --port")
    with closing(PairLog(settings.log_dir, settings.log_text)) as log:
        web.run_app(
            _app(settings, log),
            sock=listener,
            print=lambda _: logger.info("Ready on %s port %d", host, port),
            shutdown_timeout=DRAIN_SECONDS,
            handler_cancellation=True,  # a client that leaves stops the work upstream
            access_log=None,  # a query string can hold a key
            logger=_quiet_logger(),
            auto_decompress=False,
            max_field_size=MAX_HEADER_BYTES,
        )


async def _app(settings: ShadowSettings, log: PairLog) -> web.Application:
    session = plain_session()
    ours = Ours(settings.ours, settings.our_key, settings.timeout, session)
    production, share = Production(settings.production, session), Share(settings.log_dir)
    proxy = Proxy(production, ours, share, log, settings.max_mirrors, settings.client_keys)
    share.get()

    async def life(_: web.Application) -> AsyncIterator[None]:
        async with session:
            yield
            if mirrors := set(proxy.mirrors):
                for late in (await asyncio.wait(mirrors, timeout=MIRROR_DRAIN_SECONDS))[1]:
                    late.cancel()
                await asyncio.wait(mirrors)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", proxy.handle)
    app.cleanup_ctx.append(life)
    return app


def _quiet_logger() -> logging.Logger:
    """aiohttp's account of a malformed request quotes its headers, so an error is named and no more."""

    def without_details(record: logging.LogRecord) -> bool:
        if record.exc_info and (kind := record.exc_info[0]):
            record.msg, record.args, record.exc_info = "A request failed: %s", (kind.__name__,), None
        return True

    quiet = logger.getChild("http")
    quiet.addFilter(without_details)
    return quiet
