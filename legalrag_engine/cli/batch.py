"""JSON Lines in and out, for the commands that take `--batch`."""

import sys
from collections.abc import Iterator
from functools import partial

import msgspec

from legalrag_engine.errors import InputError
from legalrag_engine.rows import Row, fields_of, to_row

MAX_ROW = 32_000_000  # characters


def read_rows(path: str, row_type: type[Row]) -> Iterator[Row]:
    """Yield each row as it arrives; `-` is standard input."""
    name = "standard input" if path == "-" else path
    with open(0 if path == "-" else path, encoding="utf-8-sig", closefd=path != "-") as lines:
        try:
            for number, line in enumerate(iter(partial(lines.readline, MAX_ROW + 1), ""), 1):
                if len(line) > MAX_ROW:
                    raise InputError(f"{name}, line {number}: it is longer than {MAX_ROW:,} characters")
                if line := line.lstrip("\ufeff").strip():  # files that were joined keep their marks
                    try:
                        yield to_row(fields_of(line), row_type)
                    except InputError as error:
                        raise InputError(f"{name}, line {number}: {error}") from None
        except UnicodeDecodeError:
            raise InputError(f"{name} is not UTF-8 text: save it as UTF-8") from None


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()
