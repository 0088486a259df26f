"""Instruments, provisions and their versions; one reader per format; the corpus on disk.

The builder is `legalrag_engine.law.build.build_corpus`. It is not imported here, so that opening
a corpus loads no parser.
"""

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.law.lookup import Finding, instrument_state
from legalrag_engine.law.model import Instrument, Part, Provision

__all__ = ["Corpus", "Finding", "Instrument", "Part", "Provision", "instrument_state"]
