"""The callers whom production has lately accepted. The proxy cannot check their credentials itself."""

import hashlib
import re

from aiohttp import web
from cachetools import TTLCache

from legalrag_engine.rollout.shadow.chat import Chat

TRUST_SECONDS = 600
MAX_CALLERS = 100_000
# Any other header may be a credential.
_VARIES_BY_REQUEST = re.compile(
    r"^(content-length|accept|baggage|x-forwarded-for|x-real-ip|x-stainless-.*|x-b3-.*|x-datadog-.*)$"
    r"|trace|idempotency|(request|correlation|conversation)-id",
    re.IGNORECASE,
)


def caller_of(request: web.BaseRequest, chat: Chat) -> bytes:
    headers = sorted(item for item in request.headers.items() if not _VARIES_BY_REQUEST.search(item[0]))
    return hashlib.sha256(ascii((request.raw_path, chat.fields.get("model"), headers)).encode()).digest()


class Callers:
    def __init__(self) -> None:
        self._accepted: TTLCache[bytes, bool] = TTLCache(MAX_CALLERS, TRUST_SECONDS)

    def __contains__(self, caller: bytes) -> bool:
        return caller in self._accepted

    def note(self, caller: bytes, status: int) -> None:
        if status == 200:
            self._accepted[caller] = True
        elif status in (401, 403):
            self._accepted.pop(caller, None)
