"""Bounds on the work of merging or comparing one file. An entity's is counted in the markdown parser's steps."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memlint.core import limits
from memlint.markdown.budget import OneFile, current
from memlint.markdown.model import TooDeepError
from memlint.merge.outcome import TooLargeError

_STEPS_PER_LINE = 20
_CHARACTERS_PER_STEP = 8


def fits(text: str, separator: str = "\n") -> bool:
    """Whether the text of a ledger or a JSON file is small enough to merge. `separator` ends each of its entries."""
    # One emoji makes every character of a text take four bytes.
    return sys.getsizeof(text) <= limits.MERGED_BYTES and text.count(separator) <= limits.MERGED_ENTRIES


@contextmanager
def bounded(texts: Iterable[str] = ()) -> Iterator[None]:
    """Raises TooLargeError once the block has taken too many steps, and at once if its texts are too large."""
    try:
        with OneFile():
            for text in texts:
                spend_on(text)
            yield
    except (TooDeepError, RecursionError):
        raise TooLargeError("it is too large or too deeply nested to compare passage by passage") from None


def spend(steps: int) -> None:
    current().spend(steps)


def spend_on(text: str) -> None:
    """Pay for cutting a text into blocks, and for all that is then done once for each."""
    spend(_STEPS_PER_LINE * text.count("\n") + len(text) // _CHARACTERS_PER_STEP)
