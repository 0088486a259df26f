"""Download instruments from their official publishers."""

from legalrag_engine.law.fetch.download import download
from legalrag_engine.law.fetch.publishers import PUBLISHERS, resolve
from legalrag_engine.law.fetch.session import Session

__all__ = ["PUBLISHERS", "Session", "download", "resolve"]
