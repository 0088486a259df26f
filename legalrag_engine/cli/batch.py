"""JSON Lines in and out, for the commands that take `--batch`."""

import sys
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from legalrag_engine.errors import InputError

Row = TypeVar("Row")


def read_rows(path: str, row_type: type[Row]) -> Iterator[Row]:
    """Yield each row as it arrives; `-` is standard input."""
    decoder = msgspec.json.Decoder(row_type)
    name = "standard input" if path == "-" else path
    with open(0 if path == "-" else path, encoding="utf-8-sig", closefd=path != "-") as lines:
        try:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    try:
                        yield decoder.decode(line)
                    except msgspec.DecodeError as error:
                        raise InputError(f"{name}, line {number}: {error}") from None
        except UnicodeDecodeError:
            raise InputError(f"{name} is not UTF-8 text") from None


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()
