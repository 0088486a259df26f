"""The audit log: one hash-chained record for each query."""

from legalrag_engine.audit.reading import find_record, read_records
from legalrag_engine.audit.record import Record

__all__ = ["Record", "find_record", "read_records"]
