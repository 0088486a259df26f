"""The infix form that SQL and Milvus share."""

from collections.abc import Callable

from legalrag_engine.retrieval.conditions import (
    AllOf,
    AnyOf,
    AtMost,
    Condition,
    Missing,
    NoneOf,
    OneOf,
    Value,
)


def render(
    condition: Condition,
    field: Callable[[str, Value | None], str],
    literal: Callable[[Value], str],
    member: Callable[[str, list[str]], str] = lambda name, values: f"{name} in ({', '.join(values)})",
) -> str:
    """`field` is also given a value that the field is compared with, for stores that must cast."""
    if isinstance(condition, AllOf | AnyOf):
        parts = [render(part, field, literal, member) for part in condition.parts]
        joiner = " and " if isinstance(condition, AllOf) else " or "
        return parts[0] if len(parts) == 1 else f"({joiner.join(parts)})"
    if isinstance(condition, Missing):
        return f"{field(condition.field, None)} is null"
    if isinstance(condition, OneOf | NoneOf):
        name = field(condition.field, condition.values[0])
        test = member(name, [literal(value) for value in condition.values])
        return test if isinstance(condition, OneOf) else f"({name} is not null and not ({test}))"
    operator = "<=" if isinstance(condition, AtMost) else ">"
    return f"{field(condition.field, condition.value)} {operator} {literal(condition.value)}"
