"""Records as a table for a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TextIO

import msgspec

from legalrag_engine.audit.record import Record, Routing, Step, Subspan, Summary

Rows = Literal["query", "sentence"]

_IDENTITY = ("sequence", "query_id", "timestamp")
_NESTED = ("policy", "routing", "retrieval_context", "sentence_audit_trail", "summary", "salt")
_COLUMNS = {
    "query": [
        *(name for name in Record.__struct_fields__ if name not in _NESTED),
        *Routing.__struct_fields__,
        "source_ids",
        "total_tokens",
        *Summary.__struct_fields__,
    ],
    "sentence": [
        *_IDENTITY,
        *(name for name in Step.__struct_fields__ if name != "source_subspan"),
        *Subspan.__struct_fields__,
    ],
}
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(records: Iterable[Record], rows: Rows, output: TextIO) -> None:
    output.write("\ufeff")  # without it, Excel misreads accents
    table = csv.writer(output)
    table.writerow(_COLUMNS[rows])
    for record in records:
        for row in _rows(msgspec.to_builtins(record), rows):
            table.writerow(_cell(row.get(name)) for name in _COLUMNS[rows])


def _rows(record: dict[str, Any], rows: Rows) -> Iterator[dict[str, Any]]:
    if rows == "query":
        yield record | (record["routing"] or {}) | record["retrieval_context"] | record["summary"]
        return
    for step in record["sentence_audit_trail"]:
        yield {name: record[name] for name in _IDENTITY} | step | (step["source_subspan"] or {})


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else msgspec.json.encode(value).decode()
    # A spreadsheet runs a cell that starts like a formula, and shows one that starts with an apostrophe.
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\r") else value
