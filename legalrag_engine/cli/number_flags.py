"""A flag for each numeric field of a struct, with the field's own limits, default and description."""

import math
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

import msgspec


def number(kind: Any) -> Callable[[str], Any]:
    """An argparse type. `kind` is a number type, with its limits. A rate may be written as `5%`."""

    def parse(text: str) -> Any:
        digits = text.strip().removesuffix("%")
        try:
            value = float(digits) / (100 if "%" in text else 1)
        except ValueError:
            value = math.nan
        if not abs(value) < 1e15:
            raise ArgumentTypeError(f"{text!r} is not a number such as 1500, 0.05 or 5%")
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise ArgumentTypeError(f"{text}: {error}".replace("`", "")) from None

    return parse


def add_number_flags(parser: ArgumentParser, title: str, struct: type[msgspec.Struct]) -> None:
    group = parser.add_argument_group(title)
    for field in msgspec.structs.fields(struct):
        description = msgspec.json.schema(field.type)["description"]
        group.add_argument(
            f"--{field.name.replace('_', '-')}",
            type=number(field.type),
            default=SUPPRESS,
            metavar="N",
            help=f"{description} (default: {field.default:g})",
        )


def given_numbers(args: Namespace, struct: type[msgspec.Struct]) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in struct.__struct_fields__}
