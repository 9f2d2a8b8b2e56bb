"""What the markdown layer hands to those above it."""

from typing import NamedTuple


class TooDeepError(Exception):
    """The markdown is past one of the parser's limits, so where its code lies cannot be told."""

    def __init__(self, reason: str, help: str) -> None:
        super().__init__(reason, help)
        # A clause that can follow "as", such as "it nests lists too deeply".
        self.reason = reason
        self.help = help


class Fence(NamedTuple):
    start: int
    end: int
    marker: str
    closed: bool
