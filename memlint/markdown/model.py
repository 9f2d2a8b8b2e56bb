"""What the markdown layer hands to those above it."""

from typing import NamedTuple


class TooDeepError(Exception):
    """The markdown is nested past the limit, so where its code lies cannot be told."""


class Fence(NamedTuple):
    start: int
    end: int
    marker: str
    closed: bool
