"""JSON in and out, event streams, and clients that go away."""

import asyncio
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing, suppress
from typing import Any, TypeVar

import msgspec
import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from legalrag_engine.errors import AbortedError, InputError
from legalrag_engine.server.errors import TooLargeError, TooSlowError, describe_error

MAX_BODY_BYTES = 16 << 20
MAX_BODY_SECONDS = 60
MAX_NESTING = 64

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_DEPTH_STEPS = bytes.maketrans(b'[{]}"', b"\x01\x01\xff\xff\x00")  # as signed bytes
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[{]}"'))
_HUNG_UP = "the client hung up"

T = TypeVar("T")


async def read_body(request: Request, shape: type[T]) -> T:
    body = await _receive(request)
    if _nesting(body) > MAX_NESTING:
        raise InputError(f"the request is nested more than {MAX_NESTING} deep")
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(str(error)) from None


async def _receive(request: Request) -> bytearray:
    body, announced = bytearray(), int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(MAX_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if max(len(body), announced) > MAX_BODY_BYTES:
                    raise TooLargeError(f"the request is larger than {MAX_BODY_BYTES >> 20} MiB")
    except TimeoutError:
        raise TooSlowError(f"the request took more than {MAX_BODY_SECONDS} seconds to arrive") from None
    except ClientDisconnect:
        raise AbortedError(_HUNG_UP) from None
    return body


def _nesting(json: bytearray) -> int:
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    steps = np.frombuffer(unescaped.translate(_DEPTH_STEPS, _NO_STRUCTURE), np.int8)
    in_string = np.logical_xor.accumulate(steps == 0)
    return int(steps[~in_string].cumsum(dtype=np.int32).max(initial=0))


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, {"Cache-Control": "no-store"}, "application/json")


async def error_response(_: Request, error: Exception) -> Response:
    status, body = describe_error(error)
    response = json_response(body, status)
    response.headers.update((isinstance(error, HTTPException) and error.headers) or _HEADERS.get(status, {}))
    return response


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Stop the work, and so free its KV, if the client hangs up first."""
    task = asyncio.create_task(work)
    hung_up = asyncio.ensure_future(request.receive())  # after the body, only a disconnect can come
    try:
        await asyncio.wait([task, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise AbortedError(_HUNG_UP)
        return task.result()
    finally:
        hung_up.cancel()
        if task.cancel():
            await asyncio.wait([task])


class EventStream(StreamingResponse):
    """Server-sent events. However it ends, `events` is closed by the time it returns."""

    def __init__(self, events: AsyncGenerator[bytes, None]) -> None:
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}  # or nginx holds them back
        super().__init__(events, headers=headers, media_type="text/event-stream")
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._events):
            with suppress(AbortedError):
                await while_connected(Request(scope, receive), self.stream_response(send))
