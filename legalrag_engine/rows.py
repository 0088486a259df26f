"""One row of JSON Lines, as people and their exports write it."""

import re
from functools import cache
from typing import Any, Literal, TypeVar, get_origin

import msgspec

from legalrag_engine.errors import InputError

Row = TypeVar("Row", bound=msgspec.Struct)


def field_name(written: str) -> str:
    """`In force to`, `inForceTo` and `IN-FORCE-TO` are all `in_force_to`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]+", "_", written.strip()).lower()


def fields_of(line: str) -> dict[str, Any]:
    """A field that was spelt another way would pass for an absent one, such as a repeal date."""
    try:
        fields: dict[str, Any] = msgspec.json.decode(line.strip(), type=dict)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error} (each line must be one whole JSON object)") from None
    odd = {
        field_name(key): value for key, value in fields.items() if not (key.islower() and key.isidentifier())
    }
    return odd | fields if odd else fields


def to_row(fields: dict[str, Any], row_type: type[Row]) -> Row:
    """A null stands for an absent field, and a label's case is free."""
    optional, labels = _kinds(row_type)
    given = {key: value for key, value in fields.items() if value is not None or key not in optional}
    given |= {key: given[key].strip().lower() for key in labels if isinstance(given.get(key), str)}
    try:
        return msgspec.convert(given, row_type)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


@cache
def _kinds(row_type: type[msgspec.Struct]) -> tuple[set[str], set[str]]:
    fields = msgspec.structs.fields(row_type)
    return (
        {field.encode_name for field in fields if not field.required},
        {field.encode_name for field in fields if get_origin(field.type) is Literal},
    )
