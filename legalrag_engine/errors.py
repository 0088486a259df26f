"""Errors whose message is meant for the user, as one line."""


class LegalRagError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(LegalRagError, ValueError):
    """A request, file or setting that cannot be used as given."""


class ContextLengthError(InputError):
    """The prompt, with room for its answer, is longer than the model's context."""


class EngineError(LegalRagError, RuntimeError):
    """The engine could not start, or could not serve a valid request."""


class OverloadedError(EngineError):
    """The engine's queue is full. The same request may succeed later."""


class AuditError(EngineError):
    """The audit log cannot be opened or written, so nothing is answered."""


class AbortedError(LegalRagError):
    """The caller went away before the reply was complete."""
