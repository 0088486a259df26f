"""Binds the statute, the provision and the date that a question cites. No model is involved."""

from legalrag_engine.routing.index import prepare
from legalrag_engine.routing.labels import label
from legalrag_engine.routing.mentions import Mention, language_of, mentions
from legalrag_engine.routing.router import Router

__all__ = ["Mention", "Router", "label", "language_of", "mentions", "prepare"]
