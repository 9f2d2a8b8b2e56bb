"""An unmet obligation, worked out from summaries."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from memlint.schema.model import Record


class Breach(NamedTuple):
    # The engine's code for it.
    code: str
    grade: str
    # The field to point at, if not the title.
    field: str | None
    message: str
    help: str
    details: Mapping[str, Any]
    # Other entities, and what each has to do with it.
    others: tuple[tuple[str, str], ...] = ()


def declared_keys(obligation: Record, *keys: str) -> dict[str, Any]:
    """The details that repeat an obligation's own declaration."""
    values = {key: getattr(obligation, key) for key in keys}
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in values.items() if value is not None
    }


def either(names: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)
