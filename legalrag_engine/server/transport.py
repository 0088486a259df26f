"""JSON in and out, errors in OpenAI's shape, and clients that go away."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from legalrag_engine.errors import ContextLengthError, EngineError, InputError, OverloadedError
from legalrag_engine.server.requests import ForbiddenError

MAX_BODY_BYTES = 16 << 20

_STATUSES: tuple[tuple[type[Exception], int, str | None], ...] = (
    (ContextLengthError, 400, "context_length_exceeded"),
    (ForbiddenError, 403, "option_not_allowed"),
    (InputError, 400, None),
    (OverloadedError, 429, "overloaded"),
    (EngineError, 503, "engine_unavailable"),
    (ClientDisconnect, 499, None),
)

T = TypeVar("T")


async def read_body(request: Request, shape: type[T]) -> T:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the request is larger than {MAX_BODY_BYTES >> 20} MiB")
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(str(error)) from None


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def describe_error(error: Exception) -> tuple[int, dict[str, Any]]:
    if isinstance(error, HTTPException):
        status, code, message = error.status_code, None, error.detail
    else:
        status, code = next((status, code) for kind, status, code in _STATUSES if isinstance(error, kind))
        message = str(error)
    kind = "invalid_request_error" if status < 500 else "server_error"
    return status, {"error": {"message": message, "type": kind, "param": None, "code": code}}


async def error_response(_: Request, error: Exception) -> Response:
    status, body = describe_error(error)
    return json_response(body, status)


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Stop the work, and so free its KV, if the client hangs up first."""
    task = asyncio.create_task(work)
    hung_up = asyncio.ensure_future(request.receive())  # after the body, only a disconnect can come
    try:
        await asyncio.wait([task, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise ClientDisconnect
        return task.result()
    finally:
        task.cancel()
        hung_up.cancel()
