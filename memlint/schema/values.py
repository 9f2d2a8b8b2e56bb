"""One field value against its declaration."""

import re
from typing import NamedTuple

from memlint.schema import patterns
from memlint.schema.model import Field

# What Rust trims. Python's own idea of white space also takes in U+001C to U+001F.
WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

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
        for member in [part.strip(WHITESPACE) for part in value.split(",")] if is_list else [value]:
            if not patterns.matches(field.value_pattern, member):
                return ValueFault("INVALID_FIELD_VALUE", member)
    if field.field_type == "date":
        fits = _DATE.fullmatch(value) is not None
    else:
        fits = field.field_type != "number" or re.fullmatch(NUMBER, value) is not None
    return None if fits else ValueFault("INVALID_FIELD_VALUE", value)
