"""Talk to a running `legalrag serve`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import httpx
import msgspec

from legalrag_engine.errors import EngineError
from legalrag_engine.results.answer import Answer, Piece
from legalrag_engine.results.document import Document
from legalrag_engine.settings import FINGERPRINT


@contextmanager
def post(url: str, path: str, body: Mapping[str, Any]) -> Iterator[httpx.Response]:
    """The reply as it arrives. The key, if the server has one, comes from LEGALRAG_API_KEY."""
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("LEGALRAG_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    address = url.rstrip("/").removesuffix("/v1") + path
    content, timeout = msgspec.json.encode(body), httpx.Timeout(None, connect=10)
    try:
        with httpx.stream("POST", address, content=content, headers=headers, timeout=timeout) as response:
            if not response.is_success:
                raise EngineError(f"{url} answered {response.status_code}: {_complaint(response)}")
            yield response
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise EngineError(f"cannot reach {url}: {error}") from None


def stream_answer(
    url: str, question: str, documents: Sequence[Document], options: Mapping[str, Any]
) -> Iterator[Piece]:
    legalrag = dict(options)
    body: dict[str, Any] = {
        "messages": [{"role": "user", "content": question}],
        "max_tokens": legalrag.pop("max_tokens", None),
        "stream": True,
    }
    extensions = {"documents": documents, "legalrag": legalrag}
    body |= {**extensions, "chat_template_kwargs": extensions}  # only the second passes through sglang-router
    with post(url, "/v1/chat/completions", body) as response:
        # Split on bytes: httpx would also end a line at a separator inside the text, such as U+2028.
        unread = b""
        for received in response.iter_bytes():
            *events, unread = (unread + received).split(b"\n\n")
            for event in events:
                chunk = (
                    {} if event.endswith(b"[DONE]") else msgspec.json.decode(event.removeprefix(b"data: "))
                )
                if "error" in chunk:
                    raise EngineError(chunk["error"]["message"])
                if "legalrag" in chunk:
                    yield Piece(answer=msgspec.convert(chunk["legalrag"], Answer))
                    return
                # Text from any other server has not been judged.
                if chunk.get("system_fingerprint") != FINGERPRINT:
                    raise EngineError(f"{url} is not a legalrag server")
                yield Piece(chunk["choices"][0]["delta"].get("content", ""))
    raise EngineError(f"{url} ended the reply before the answer was complete")


def _complaint(response: httpx.Response) -> str:
    try:
        return str(msgspec.json.decode(response.read())["error"]["message"])
    except (msgspec.DecodeError, LookupError, TypeError):
        return response.reason_phrase
