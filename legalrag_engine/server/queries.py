"""The routes that take a query. Whatever becomes of one, it leaves an audit record."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.answering.provisions import beside
from legalrag_engine.answering.query import checked_documents
from legalrag_engine.audit.entry import Entry
from legalrag_engine.audit.record import Kind
from legalrag_engine.errors import InputError, LegalRagError
from legalrag_engine.judging.check import check_text, cited_articles
from legalrag_engine.results.answer import Piece
from legalrag_engine.results.document import cited_source
from legalrag_engine.server.errors import describe_error
from legalrag_engine.server.messages import read_conversation
from legalrag_engine.server.policy import Policy
from legalrag_engine.server.replies import Reply
from legalrag_engine.server.requests import ChatRequest, CheckRequest, RouteRequest, with_options
from legalrag_engine.server.transport import EventStream, json_response, read_body, while_connected


@dataclass
class Queries:
    pipeline: Pipeline
    policy: Policy

    async def chat(self, request: Request, entry: Entry) -> Response:
        body = await read_body(request, ChatRequest)
        if body.metadata and body.metadata.session_id is not None:
            entry.facts.session_id = str(body.metadata.session_id)
        conversation = read_conversation(body.messages, self.policy.prompt_forms)
        entry.asked(conversation.question)
        # Rejected text is no secret from whoever may read the audit log.
        for_admin = ["trace"] if self.policy.access.is_admin(request.headers) else []
        query = body.query(conversation, self.pipeline.settings, [*self.policy.allowed, *for_admin])
        reply = Reply(entry.id, self.pipeline.model.info.name, query.settings.sampling.logprobs)
        if not body.stream:
            pieces = await while_connected(request, self.pipeline.pieces(query, entry))
            return json_response(reply.completion(pieces))
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        events = _events(reply, self.pipeline.stream(query, entry), include_usage)
        # The status line waits for the first piece, so that a bad request still gets its 4xx.
        await while_connected(request, anext(events))
        return EventStream(events)

    async def check(self, request: Request, entry: Entry) -> Response:
        async with entry:
            body = await read_body(request, CheckRequest)
            entry.asked(body.question)
            settings = with_options(self.pipeline.settings, body.legalrag, self.policy.allowed)
            entry.facts.settings = settings
            judge = self.pipeline.judges.resolve(settings.options.judge)
            entry.judged_by(judge)
            documents, router = checked_documents(body.documents), self.pipeline.grounder.router
            as_of = settings.options.as_of
            cited = await asyncio.to_thread(cited_articles, router, body.text, as_of) if router else []
            sources, versions = beside(documents, [cited_source(c, c.text or "") for c in cited], cited)
            entry.given(sources, versions)
            sentences = await while_connected(request, check_text(judge, body.text, sources, body.question))
            entry.facts.checked = tuple(sentences)
        return json_response({"sentences": sentences})

    async def route(self, request: Request, entry: Entry) -> Response:
        async with entry:
            body = await read_body(request, RouteRequest)
            entry.asked(body.query)
            route = await asyncio.to_thread(self._route, body, entry)
        return json_response(route)

    def _route(self, body: RouteRequest, entry: Entry) -> object:
        if (router := self.pipeline.grounder.router) is None:
            raise InputError("this server was started without --corpus")
        started = time.perf_counter()
        route = router.route(body.query, body.as_of or self.pipeline.settings.options.as_of, body.context)
        entry.routed(route, 1000 * (time.perf_counter() - started))
        return route


@dataclass
class QueryEndpoint:
    """An ASGI application, and no plain handler, so that a stream keeps its place until it ends."""

    queries: Queries
    kind: Kind
    handle: Callable[[Request, Entry], Awaitable[Response]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, policy = Request(scope, receive), self.queries.policy
        policy.access.require_user(request.headers)  # first, so that a stranger cannot fill the log
        entry = self.queries.pipeline.auditor.entry(self.kind)
        request.state.query_id = entry.id
        async with entry.failures():
            with policy.limits.admit(request.client.host if request.client else ""):
                response = await self.handle(request, entry)
                response.headers["X-Request-Id"] = entry.id
                await response(scope, receive, send)


async def _events(
    reply: Reply, pieces: AsyncGenerator[Piece, None], include_usage: bool
) -> AsyncGenerator[bytes, None]:
    """The first is empty, and says that the answer has begun. An error after it becomes an event."""
    async with aclosing(pieces):
        piece: Piece | None = await anext(pieces)
        yield b""
        try:
            while piece is not None:
                if events := b"".join(map(_event, reply.chunks(piece, include_usage))):
                    yield events
                piece = await anext(pieces, None)
        except LegalRagError as error:
            yield _event(describe_error(error)[1])
    yield b"data: [DONE]\n\n"


def _event(value: object) -> bytes:
    return b"data: " + msgspec.json.encode(value) + b"\n\n"
