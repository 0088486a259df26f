"""Legal answers in which every sentence passed a judge before the reader saw it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from legalrag_engine.answering.corrections import Prefix, Rejection, UserTurn
    from legalrag_engine.engine import Engine
    from legalrag_engine.errors import EngineError, InputError
    from legalrag_engine.judging.protocol import Claim, Judgement
    from legalrag_engine.law import Corpus
    from legalrag_engine.results.answer import Answer
    from legalrag_engine.results.document import Document
    from legalrag_engine.results.sentence import Evidence, Sentence
    from legalrag_engine.retrieval import StatuteFilter
    from legalrag_engine.routing import Router

# Each name is imported on first use, so that the router does not pay for the engine.
_MODULES = {
    "answering.corrections": ("Prefix", "Rejection", "UserTurn"),
    "engine": ("Engine",),
    "errors": ("EngineError", "InputError"),
    "judging.protocol": ("Claim", "Judgement"),
    "law": ("Corpus",),
    "results.answer": ("Answer",),
    "results.document": ("Document",),
    "results.sentence": ("Evidence", "Sentence"),
    "retrieval": ("StatuteFilter",),
    "routing": ("Router",),
}

__all__ = [
    "Answer",
    "Claim",
    "Corpus",
    "Document",
    "Engine",
    "EngineError",
    "Evidence",
    "InputError",
    "Judgement",
    "Prefix",
    "Rejection",
    "Router",
    "Sentence",
    "StatuteFilter",
    "UserTurn",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
