"""Who answers each request."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

import aiohttp
import msgspec
from aiohttp import web

from legalrag_engine.rollout.pairs import CLIENT_LEFT, PROXY_STOPPED, Reply
from legalrag_engine.rollout.shadow.callers import Callers, caller_of
from legalrag_engine.rollout.shadow.chat import CONVERSATION_HEADER, parse_chat
from legalrag_engine.rollout.shadow.completions import Recording
from legalrag_engine.rollout.shadow.exchange import Exchange
from legalrag_engine.rollout.shadow.log import PairLog
from legalrag_engine.rollout.shadow.ours import Ours
from legalrag_engine.rollout.shadow.production import Production, error_body, relay
from legalrag_engine.rollout.shadow.share import Share
from legalrag_engine.server.transport import MAX_BODY_BYTES

logger = logging.getLogger(__name__)


@dataclass
class Proxy:
    production: Production
    ours: Ours
    share: Share
    log: PairLog
    max_mirrors: int
    client_keys: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.mirrors: set[asyncio.Task[Reply]] = set()
        self._callers = Callers()
        self._last_error: str | None = None

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if self.client_keys and not self._has_key(request):
            return _error(401, "the API key is missing or wrong")
        response = web.StreamResponse()
        try:
            is_chat = request.method == "POST" and request.path.rstrip("/").endswith("/chat/completions")
            body = await _read(request, MAX_BODY_BYTES if is_chat else 0)
            if is_chat and isinstance(body, bytes) and (chat := parse_chat(body)):
                await self._chat(request, response, body, Exchange(request, response, chat))
            else:
                async with await self.production.ask(request, body) as upstream:
                    await relay(request, response, upstream)
        except (aiohttp.ClientError, ConnectionError, TimeoutError, msgspec.DecodeError) as error:
            # Only the error's kind is told: its text has the address, whose query can hold a key.
            if not response.prepared:
                return _error(502, f"production cannot be reached ({type(error).__name__})")
            if request.transport:
                request.transport.close()  # half a reply must not look whole
        return response

    async def _chat(
        self, request: web.BaseRequest, response: web.StreamResponse, body: bytes, exchange: Exchange
    ) -> None:
        caller = caller_of(request, exchange.chat)
        moved = exchange.chat.position(request.headers.get(CONVERSATION_HEADER)) < self.share.get()
        mirror = None
        try:
            if moved and caller in self._callers and await exchange.answer_from_ours(self.ours):
                return
            recording = Recording()
            async with await self.production.ask(request, body, uncompressed=response.prepared) as upstream:
                self._callers.note(caller, upstream.status)
                # Our server sees nothing of a caller until production has accepted them.
                if upstream.status == 200 and exchange.ours is None:
                    if not moved:
                        mirror = self._mirror(exchange)
                    elif await exchange.answer_from_ours(self.ours):
                        return
                await exchange.answer_from_production(upstream, recording)
        finally:
            if mirror:
                mirror.add_done_callback(lambda done: self._log_mirrored(exchange, done))
            elif ours := exchange.ours:
                failed = ours.error not in (None, CLIENT_LEFT)
                self.log.add(exchange.pair("fell_back" if failed else "moved", ours))
                self._report(ours)

    def _mirror(self, exchange: Exchange) -> asyncio.Future[Reply]:
        if len(self.mirrors) >= self.max_mirrors:
            skipped: asyncio.Future[Reply] = asyncio.Future()
            skipped.set_result(Reply(error="mirror_full"))
            return skipped
        task = asyncio.create_task(self.ours.mirror(exchange.chat))
        self.mirrors.add(task)
        task.add_done_callback(self.mirrors.discard)
        return task

    def _log_mirrored(self, exchange: Exchange, mirror: asyncio.Future[Reply]) -> None:
        ours = Reply(error=PROXY_STOPPED) if mirror.cancelled() else mirror.result()
        self.log.add(exchange.pair("mirrored", ours))
        self._report(ours)

    def _report(self, ours: Reply) -> None:
        if ours.error not in (None, CLIENT_LEFT, self._last_error):
            logger.warning("Our server gave no answer: %s", ours.error)
        self._last_error = ours.error

    def _has_key(self, request: web.BaseRequest) -> bool:
        headers = request.headers
        offered = headers.get("Authorization", "").partition(" ")[2] or headers.get("Api-Key", "")
        encoded = offered.encode(errors="surrogateescape")
        return any(secrets.compare_digest(encoded, key.encode()) for key in self.client_keys)


async def _read(request: web.BaseRequest, limit: int) -> bytes | AsyncIterator[bytes]:
    """The whole body if it is within the limit, and otherwise a stream of it."""
    head = bytearray()

    async def stream() -> AsyncIterator[bytes]:
        yield bytes(head)
        async for received in request.content.iter_any():
            yield received

    async for received in request.content.iter_any():
        head += received
        if len(head) > limit:
            return stream()
    return bytes(head)


def _error(status: int, message: str) -> web.Response:
    return web.Response(status=status, body=error_body(message), content_type="application/json")
