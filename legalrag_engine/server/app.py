"""The routes, and the key that each needs."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec.structs import asdict
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.decoding.messages import Flush
from legalrag_engine.errors import LegalRagError
from legalrag_engine.server.discovery import Discovery
from legalrag_engine.server.errors import ForbiddenError, NotFoundError
from legalrag_engine.server.metrics import Metrics
from legalrag_engine.server.page import page_routes
from legalrag_engine.server.policy import Policy
from legalrag_engine.server.queries import Queries, QueryEndpoint
from legalrag_engine.server.replies import ID_PREFIX
from legalrag_engine.server.transport import error_response, json_response

Endpoint = Callable[[Request], Awaitable[Response]]


class Server:
    def __init__(self, pipeline: Pipeline, policy: Policy) -> None:
        self._pipeline, self._policy = pipeline, policy
        self._metrics = Metrics(pipeline.model.metrics_folder, lambda: policy.limits.under_way)
        pipeline.auditor.listeners.append(self._metrics.count)

    def app(self) -> Starlette:
        discovery, queries = Discovery(self._pipeline.model), Queries(self._pipeline, self._policy)
        access = self._policy.access
        user, admin = access.require_user, access.require_admin
        routes = [
            Route("/v1/chat/completions", QueryEndpoint(queries, "answer", queries.chat), methods=["POST"]),
            Route("/v1/check", QueryEndpoint(queries, "check", queries.check), methods=["POST"]),
            Route("/v1/route", QueryEndpoint(queries, "route", queries.route), methods=["POST"]),
            Route("/v1/models", _behind(user, discovery.models)),
            Route("/v1/models/{name:path}", _behind(user, discovery.one_model)),
            Route("/server_info", _behind(user, discovery.info)),
            Route("/model_info", _behind(user, discovery.info)),
            Route("/metrics", _behind(user, self._prometheus)),
            Route("/v1/audit/{id}", _behind(admin, self._record)),
            Route("/flush_cache", _behind(admin, self._flush_cache), methods=["POST"]),
            Route("/health", discovery.health),
            *page_routes(),
        ]
        return Starlette(
            routes=routes,
            middleware=[*access.cors(), Middleware(self._without_foreign_pages)],
            exception_handlers=dict.fromkeys((LegalRagError, HTTPException, Exception), self._error),
        )

    async def _prometheus(self, _: Request) -> Response:
        return Response(await asyncio.to_thread(self._metrics.render), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def _record(self, request: Request) -> Response:
        record = await self._pipeline.auditor.find(request.path_params["id"].removeprefix(ID_PREFIX))
        if record is None:
            raise NotFoundError("this server's log has no record with that id", "record_not_found")
        return json_response(record)

    async def _flush_cache(self, _: Request) -> Response:
        state = await self._pipeline.model.channel.pool_state(Flush)
        return json_response({k: v for k, v in asdict(state).items() if k != "request"})

    async def _error(self, request: Request, error: Exception) -> Response:
        response = await error_response(request, error)
        self._metrics.http_errors.labels(response.status_code).inc()
        if query_id := getattr(request.state, "query_id", None):
            response.headers["X-Request-Id"] = query_id
        return response

    def _without_foreign_pages(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            respond = app
            try:
                self._policy.access.refuse_foreign_pages(Headers(scope=scope))
            except ForbiddenError as error:
                respond = await self._error(Request(scope), error)
            await respond(scope, receive, send)

        return guarded


def _behind(require: Callable[[Headers], None], endpoint: Endpoint) -> Endpoint:
    async def guarded(request: Request) -> Response:
        require(request.headers)
        return await endpoint(request)

    return guarded
