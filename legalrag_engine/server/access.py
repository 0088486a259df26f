"""Who may call: the two keys, and the browsers that are kept out of a server with no key."""

import ipaddress
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from legalrag_engine.errors import InputError
from legalrag_engine.server.errors import ForbiddenError, UnauthorizedError


@dataclass(frozen=True)
class Access:
    api_key: str | None = field(default=None, repr=False)
    admin_key: str | None = field(default=None, repr=False)  # it also passes wherever the API key does
    origins: Collection[str] = ()  # of the web pages elsewhere that may call
    host: str = "localhost"

    def __post_init__(self) -> None:
        if self.api_key and self.api_key == self.admin_key:
            raise InputError("--admin-key must differ from --api-key")
        for origin in self.origins:
            if origin == "*" and not self.api_key:
                raise InputError("--cors-origin '*' lets every web page in, so it needs --api-key")
            scheme, _, place = origin.partition("://")
            if origin != "*" and not (scheme and place and "/" not in place):
                raise InputError(f"--cors-origin takes an origin such as https://example.org, not {origin}")

    def is_admin(self, headers: Headers) -> bool:
        return _presents(headers, self.admin_key)

    def require_user(self, headers: Headers) -> None:
        if self.api_key and not (_presents(headers, self.api_key) or self.is_admin(headers)):
            raise UnauthorizedError("the API key is missing or wrong")

    def require_admin(self, headers: Headers) -> None:
        if self.is_admin(headers):
            return
        self.require_user(headers)
        absent = "" if self.admin_key else ", and the server was started without --admin-key"
        raise ForbiddenError(f"this route needs the admin key{absent}", code="admin_key_required")

    def refuse_foreign_pages(self, headers: Headers) -> None:
        """Any page that the operator opens can send to loopback, and with no key nothing else stops it."""
        if self.api_key:
            return
        host = headers.get("host", "localhost")
        # A page can point its own name at this machine, and is then of the same origin as the server.
        if not self._is_own_name(host):
            raise ForbiddenError(f"to be called as {host}, the server needs --api-key", code="foreign_host")
        origin = headers.get("origin")
        if origin and origin not in self.origins and origin.partition("://")[2] != host:
            raise ForbiddenError(
                f"a page from {origin} may call only with --cors-origin", code="foreign_origin"
            )

    def cors(self) -> list[Middleware]:
        middleware = Middleware(
            CORSMiddleware,
            allow_origins=list(self.origins),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["X-Request-Id", "Retry-After"],
        )
        return [middleware] if self.origins else []

    def _is_own_name(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self.host.lower()) or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def _presents(headers: Headers, key: str | None) -> bool:
    offered = headers.get("authorization", "").partition(" ")[2]
    return bool(key and secrets.compare_digest(offered.encode("latin-1"), key.encode()))
