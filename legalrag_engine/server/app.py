"""The routes."""

import asyncio
import secrets
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Collection
from contextlib import aclosing
from dataclasses import dataclass, field

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.answering.query import checked_documents
from legalrag_engine.errors import EngineError, InputError, LegalRagError
from legalrag_engine.judging.check import check_text, cited_sources
from legalrag_engine.results.answer import Piece
from legalrag_engine.server.replies import Reply
from legalrag_engine.server.requests import ChatRequest, CheckRequest, RouteRequest, with_options
from legalrag_engine.server.transport import (
    describe_error,
    error_response,
    json_response,
    read_body,
    while_connected,
)

Endpoint = Callable[[Request], Awaitable[Response]]


@dataclass
class Server:
    pipeline: Pipeline
    api_key: str | None = None
    allowed: Collection[str] = ()  # the guarded options that a request may change
    started: int = field(default_factory=lambda: int(time.time()))

    def app(self) -> Starlette:
        routes = [
            Route("/health", self.health),
            Route("/v1/models", self._keyed(self.models)),
            Route("/v1/chat/completions", self._keyed(self.chat), methods=["POST"]),
            Route("/v1/check", self._keyed(self.check), methods=["POST"]),
            Route("/v1/route", self._keyed(self.route), methods=["POST"]),
        ]
        handled = (LegalRagError, HTTPException, ClientDisconnect)
        return Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, error_response))

    async def health(self, _: Request) -> Response:
        if reason := self.pipeline.model.channel.broken:
            raise EngineError(reason)
        return json_response({"status": "ok"})

    async def models(self, _: Request) -> Response:
        name = self.pipeline.model.info.name
        model = {"id": name, "object": "model", "created": self.started, "owned_by": "legalrag-engine"}
        return json_response({"object": "list", "data": [model]})

    async def chat(self, request: Request) -> Response:
        body = await read_body(request, ChatRequest)
        query = body.query(self.pipeline.settings, self.allowed)
        reply = Reply(self.pipeline.model.info.name, query.settings.sampling.logprobs)
        if not body.stream:
            return json_response(
                reply.completion(await while_connected(request, self.pipeline.pieces(query)))
            )
        pieces = self.pipeline.stream(query)
        # The status line waits for the first piece, so that a bad request still gets its 4xx.
        first = await while_connected(request, anext(pieces))
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        events = _events(reply, first, pieces, include_usage)
        return StreamingResponse(
            events, media_type="text/event-stream", headers={"Cache-Control": "no-cache"}
        )

    async def check(self, request: Request) -> Response:
        body = await read_body(request, CheckRequest)
        options = with_options(self.pipeline.settings, body.legalrag, self.allowed).options
        sources = checked_documents(body.documents)
        if router := self.pipeline.grounder.router:
            sources += tuple(await asyncio.to_thread(cited_sources, router, body.text, options.as_of))
        judge = self.pipeline.judges.resolve(options.judge)
        sentences = await while_connected(request, check_text(judge, body.text, sources, body.question))
        return json_response({"sentences": sentences})

    async def route(self, request: Request) -> Response:
        body = await read_body(request, RouteRequest)
        if (router := self.pipeline.grounder.router) is None:
            raise InputError("this server was started without --corpus")
        as_of = body.as_of or self.pipeline.settings.options.as_of
        return json_response(await asyncio.to_thread(router.route, body.query, as_of, body.context))

    def _keyed(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            offered = request.headers.get("authorization", "").partition(" ")[2]
            if self.api_key and not secrets.compare_digest(offered.encode("latin-1"), self.api_key.encode()):
                raise HTTPException(401, "the API key is missing or wrong")
            return await endpoint(request)

        return guarded


async def _events(
    reply: Reply, first: Piece, rest: AsyncGenerator[Piece, None], include_usage: bool
) -> AsyncIterator[bytes]:
    piece: Piece | None = first
    async with aclosing(rest):
        try:
            while piece is not None:
                if events := b"".join(map(_event, reply.chunks(piece, include_usage))):
                    yield events
                piece = await anext(rest, None)
        except LegalRagError as error:
            yield _event(describe_error(error)[1])
    yield b"data: [DONE]\n\n"


def _event(value: object) -> bytes:
    return b"data: " + msgspec.json.encode(value) + b"\n\n"
