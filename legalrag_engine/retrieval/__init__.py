"""The statute filter, its translation for each store, and search over a corpus.

Importing this package loads no store client and no model.
"""

from legalrag_engine.results.route import Scope
from legalrag_engine.retrieval.fields import StoreFields
from legalrag_engine.retrieval.filter import StatuteFilter
from legalrag_engine.retrieval.hit import Hit
from legalrag_engine.retrieval.preparing import prepare
from legalrag_engine.retrieval.searcher import Searcher

__all__ = ["Hit", "Scope", "Searcher", "StatuteFilter", "StoreFields", "prepare"]
