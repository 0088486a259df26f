"""HTTP with the patience that publishers ask for, and errors that name the cause."""

import time
from collections.abc import Mapping
from typing import Any

import httpx

from legalrag_engine.errors import LegalRagError

ATTEMPTS = 5
LONGEST_WAIT = 120
_BUSY = (429, 502, 503, 504)


class FetchError(LegalRagError):
    """A publisher could not be reached, or did not send the instrument."""


class Session:
    def __init__(self, addresses: Mapping[str, str], pause: float = 2.0) -> None:
        self.addresses = addresses  # by publisher
        self.pause = pause
        self._client = httpx.Client(headers={"User-Agent": "legalrag-engine"}, timeout=120)

    def request(
        self, publisher: str, method: str, path: str, *, follow: bool = True, **options: Any
    ) -> httpx.Response:
        url = self.addresses[publisher].rstrip("/") + path
        for attempt in range(1, ATTEMPTS + 1):
            try:
                response = self._client.request(method, url, follow_redirects=follow, **options)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise FetchError(f"no answer from {url}: {error or type(error).__name__}") from None
            # legislation.gov.uk answers 202 while it generates a large document.
            if response.status_code not in _BUSY and (method, response.status_code) != ("GET", 202):
                break
            if attempt == ATTEMPTS:
                raise FetchError(f"{url} is still busy after {ATTEMPTS} tries (HTTP {response.status_code})")
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else self.pause * 2**attempt, LONGEST_WAIT))
        if response.status_code == 404:
            raise FetchError(f"the publisher has no such text ({url})")
        if response.is_error:
            raise FetchError(f"{url} answered HTTP {response.status_code}")
        return response

    def close(self) -> None:
        self._client.close()
