"""The statute filter, its translation for each store, and search over a corpus.

Importing this package loads no store client and no model.
"""

from legalrag_engine.results.route import Scope
from legalrag_engine.retrieval.fields import StoreFields
from legalrag_engine.retrieval.filter import StatuteFilter

__all__ = ["Scope", "StatuteFilter", "StoreFields"]
