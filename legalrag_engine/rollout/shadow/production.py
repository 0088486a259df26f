"""The endpoint that is in use today. Requests and replies pass as they are."""

from collections.abc import AsyncIterator

import aiohttp
import msgspec
from aiohttp import ClientResponse, ClientSession, web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from legalrag_engine.rollout.shadow.completions import EVENT_STREAM, Recording, event, payload_of, whole_lines

CONNECT_SECONDS = 10
MAX_HEADER_BYTES = 64 << 10  # signed tokens and cookies outgrow aiohttp's 8 KiB
_OF_ONE_HOP = (
    *("connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection"),
    *("te", "trailer", "transfer-encoding", "upgrade", "host", "expect"),
)
_RULE = {"index": 0, "delta": {"content": "\n\n---\n\n"}, "finish_reason": None}


def error_body(message: str) -> bytes:
    error = {"message": message, "type": "proxy_error", "param": None, "code": None}
    return msgspec.json.encode({"error": error})


def plain_session() -> ClientSession:
    """It adds no header, keeps no cookie, decodes nothing, and makes no request wait for another."""
    return ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),  # most servers wait 5 s or more
        timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        auto_decompress=False,
        max_field_size=MAX_HEADER_BYTES,
    )


class Production:
    def __init__(self, base_url: URL, session: ClientSession) -> None:
        base = str(base_url).rstrip("/")
        self._root = base.removesuffix("/v1")
        self._v1 = base if base_url.path.strip("/") else f"{base}/v1"
        self._session = session

    async def ask(
        self, request: web.BaseRequest, body: bytes | AsyncIterator[bytes], uncompressed: bool = False
    ) -> ClientResponse:
        """The proxy's `/v1` stands for the base URL that clients had before."""
        target = request.rel_url.raw_path_qs
        url = self._v1 + target.removeprefix("/v1") if target.startswith("/v1/") else self._root + target
        headers = _end_to_end(request.headers)
        if uncompressed:
            headers["Accept-Encoding"] = "identity"
        return await self._session.request(
            request.method, URL(url, encoded=True), headers=headers, data=body or None, allow_redirects=False
        )


async def relay(
    request: web.BaseRequest,
    response: web.StreamResponse,
    upstream: ClientResponse,
    recording: Recording | None = None,
) -> None:
    response.set_status(upstream.status, upstream.reason)
    response.headers.extend(_end_to_end(upstream.headers))
    await response.prepare(request)
    async for received in upstream.content.iter_any():
        if recording:
            recording.add(received)
        await response.write(received)


async def resume(response: web.StreamResponse, upstream: ClientResponse, recording: Recording) -> None:
    """Our stream broke off, and what it sent cannot be taken back. Production's answer follows a rule."""
    if upstream.status != 200 or upstream.content_type != EVENT_STREAM:
        await response.write(
            event(error_body(f"our answer broke off, and production gave {upstream.status}"))
        )
        return
    ruled = False
    async for line in whole_lines(upstream.content):
        recording.add(line + b"\n")
        if payload := payload_of(line):
            chunk = msgspec.json.decode(payload)
            for choice in chunk.get("choices") or ():
                (choice.get("delta") or {}).pop("role", None)  # clients would join it to ours
            if not ruled and (ruled := bool(chunk.get("choices"))):
                await response.write(event(msgspec.json.encode({**chunk, "choices": [_RULE]})))
            await response.write(event(msgspec.json.encode(chunk)))
    await response.write(event(b"[DONE]"))


def _end_to_end(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    dropped = {*_OF_ONE_HOP, *map(str.strip, headers.get("Connection", "").lower().split(","))}
    return CIMultiDict(item for item in headers.items() if item[0].lower() not in dropped)
