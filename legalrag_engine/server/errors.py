"""The refusals that only HTTP has, and every error in OpenAI's shape."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from legalrag_engine.errors import (
    AbortedError,
    AuditError,
    ContextLengthError,
    EngineError,
    InputError,
    OverloadedError,
)


class RefusalError(InputError):
    status = 400
    code: str | None = None

    def __init__(self, message: str, code: str | None = None, param: str | None = None) -> None:
        super().__init__(message)
        self.code, self.param = code or self.code, param


class UnsupportedError(RefusalError):
    code = "unsupported_parameter"


class UnauthorizedError(RefusalError):
    status, code = 401, "invalid_api_key"


class ForbiddenError(RefusalError):
    status, code = 403, "option_not_allowed"


class NotFoundError(RefusalError):
    status = 404


class TooSlowError(RefusalError):
    status = 408


class TooLargeError(RefusalError):
    status = 413


class RateLimitError(OverloadedError):
    """One address has sent too many requests."""


_STATUSES: tuple[tuple[type[Exception] | tuple[type[Exception], ...], int, str | None], ...] = (
    (ContextLengthError, 400, "context_length_exceeded"),
    (InputError, 400, None),
    (RateLimitError, 429, "rate_limit_exceeded"),
    (OverloadedError, 429, "overloaded"),
    (AuditError, 503, "audit_unavailable"),
    (EngineError, 503, "engine_unavailable"),
    ((AbortedError, ClientDisconnect), 499, None),
    (Exception, 500, None),
)


def describe_error(error: Exception) -> tuple[int, dict[str, Any]]:
    message, param = str(error), None
    if isinstance(error, HTTPException):
        status, code, message = error.status_code, None, error.detail
    elif isinstance(error, RefusalError):
        status, code, param = error.status, error.code, error.param
    else:
        status, code = next((status, code) for kind, status, code in _STATUSES if isinstance(error, kind))
        if status == 500:
            message = "the server failed: its log has the cause"
    kind = "invalid_request_error" if status < 500 else "server_error"
    return status, {"error": {"message": message, "type": kind, "param": param, "code": code}}
