"""HTTP with the patience that publishers ask for, and errors that name the cause."""

import time
from collections.abc import Mapping
from typing import Any

import httpx

from legalrag_engine.errors import LegalRagError

ATTEMPTS = 5
LONGEST_WAIT = 120
# In seconds, as legislation.gov.uk's documentation asks. No other publisher asks for more.
BETWEEN_REQUESTS = 0.5
WHILE_GENERATING = 10
WHILE_OVERLOADED = 300
_BUSY = (429, 502, 503, 504)
_CAUSES = {
    300: "the publisher has several texts under this identifier: download the right one, and index it",
    403: "the publisher refuses requests from this address, as it does past its rate limit: try later",
    404: "the publisher has no such text, or no consolidation of it, or none in this language",
}


class FetchError(LegalRagError):
    """A publisher could not be reached, or did not send the instrument."""


class Session:
    def __init__(self, addresses: Mapping[str, str]) -> None:
        self.addresses = addresses  # by publisher
        self._next_request = 0.0
        self._client = httpx.Client(headers={"User-Agent": "legalrag-engine"}, timeout=120)

    def request(
        self, publisher: str, method: str, path: str, *, follow: bool = True, **options: Any
    ) -> httpx.Response:
        url = self.addresses[publisher].rstrip("/") + path
        for attempt in range(1, ATTEMPTS + 1):
            response = self._send(method, url, follow_redirects=follow, **options)
            status = response.status_code
            # legislation.gov.uk answers 202 while it generates a large document.
            if status not in _BUSY and (method, status) != ("GET", 202):
                break
            asked = response.headers.get("Retry-After", "")
            wait = WHILE_OVERLOADED if publisher == "uk" and status > 502 else WHILE_GENERATING * attempt
            wait = int(asked) if asked.isdecimal() else wait
            if attempt == ATTEMPTS or wait > LONGEST_WAIT:
                raise FetchError(f"{url} is still busy (HTTP {status}): try again in {max(wait, 60)} seconds")
            time.sleep(wait)
        if status in _CAUSES:
            raise FetchError(f"{_CAUSES[status]} ({url})")
        if response.is_error:
            raise FetchError(f"{url} answered HTTP {status}")
        return response

    def _send(self, method: str, url: str, **options: Any) -> httpx.Response:
        time.sleep(max(self._next_request - time.monotonic(), 0))
        self._next_request = time.monotonic() + BETWEEN_REQUESTS
        try:
            return self._client.request(method, url, **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise FetchError(f"no answer from {url}: {error or type(error).__name__}") from None

    def close(self) -> None:
        self._client.close()
