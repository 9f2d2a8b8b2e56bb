"""One field value against its declaration."""

import re
from typing import NamedTuple

from memlint.core.whitespace import SPACE
from memlint.schema import patterns
from memlint.schema.model import Field

# The fields that the engine keeps for itself.
RESERVED_KEYS = ("type", "mem", "id")

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?")
# Rust's grammar of a float. Few schemas have a number, so `re` compiles it on first use.
NUMBER = r"(?ai)[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity|nan)"


class ValueFault(NamedTuple):
    # INVALID_ENUM_VALUE or INVALID_FIELD_VALUE.
    code: str
    # The value, or the first member of a comma-separated one that misses the pattern.
    value: str


def value_fault(field: Field, value: str) -> ValueFault | None:
    """The engine's first objection to a value, if it has one."""
    if field.enum_values is not None and value not in field.enum_values:
        return ValueFault("INVALID_ENUM_VALUE", value)
    if field.value_pattern is not None:
        is_list = field.serialization == "csv_array"
        for member in [part.strip(SPACE) for part in value.split(",")] if is_list else [value]:
            if not patterns.matches(field.value_pattern, member):
                return ValueFault("INVALID_FIELD_VALUE", member)
    if field.field_type == "date":
        fits = _DATE.fullmatch(value) is not None
    else:
        fits = field.field_type != "number" or re.fullmatch(NUMBER, value) is not None
    return None if fits else ValueFault("INVALID_FIELD_VALUE", value)


def printed(field: Field, value: str) -> str:
    """A valid value as the engine holds it when it is given in a call, which is how conditions compare it."""
    if field.field_type == "boolean":
        return "true" if value in ("true", "1") else "false"
    if field.field_type != "number":
        return value
    from decimal import Decimal

    number = Decimal(value) if re.fullmatch("[+-]?[0-9]{1,18}", value) else Decimal(repr(float(value)))
    return f"{number:f}".removesuffix(".0").replace("Infinity", "inf")
