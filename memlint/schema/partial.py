"""Records that were read only in part, so that one run finds every fault and none of their consequences.

Reading a key that could not be decoded raises `Unread`. A check runs under `suppress(Unread)`, and so gives up
exactly when its answer would rest on something that has already been reported.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from memlint.schema.model import Record

AnyRecord = TypeVar("AnyRecord", bound=Record)
Item = TypeVar("Item")

# What stands in for a value that could not be decoded.
UNREAD: Any = object()


class Unread(Exception):
    """A check asked for a value that could not be decoded."""


def build(record: type[AnyRecord], values: dict[str, Any]) -> AnyRecord:
    if all(value is not UNREAD for value in values.values()):
        return record(**values)
    kind: type = record
    guarded: AnyRecord = _guarded(kind)(**values)
    return guarded


def readable(record: Record, key: str) -> tuple[Any, ...]:
    """The members of a list key; none if it is unread."""
    members: tuple[Any, ...] = vars(record).get(key, ())
    return () if members is UNREAD else members


def each(check: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Run a check on each item, as far as the item is readable."""
    for item in items:
        with suppress(Unread):
            check(item)


def repeats(records: Iterable[AnyRecord], key: str) -> Iterator[tuple[AnyRecord, AnyRecord]]:
    """Each record whose value under the key an earlier record has, with the first such record."""
    firsts: dict[str, AnyRecord] = {}
    for record in records:
        value = vars(record)[key]
        if value is not UNREAD and firsts.setdefault(value, record) is not record:
            yield record, firsts[value]


@cache
def _guarded(record: type) -> Any:
    def read(self: Record, key: str) -> Any:
        value = object.__getattribute__(self, key)
        if value is UNREAD:
            raise Unread
        return value

    return type(record.__name__, (record,), {"__getattribute__": read})
