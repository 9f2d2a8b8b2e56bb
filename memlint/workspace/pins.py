"""Versions and pins, as the engine reads them."""

import re

_NUMBER = r"(?:0|[1-9][0-9]{0,18})"
_LABEL = r"(?:0|[1-9][0-9]*+|[0-9]*+[A-Za-z-][0-9A-Za-z-]*+)(?![0-9A-Za-z-])"
_VERSION = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_LABEL}(?:\.{_LABEL})*)?(?:\+[0-9A-Za-z-]++(?:\.[0-9A-Za-z-]++)*)?"


def is_version(text: str) -> bool:
    return re.fullmatch(_VERSION, text) is not None


def is_pin(text: str) -> bool:
    name, _, version = text.strip().partition("@")
    return bool(name) and is_version(version)


def precedence(version: str) -> tuple[int, ...]:
    """Orders a valid version against a release: build metadata does not count, and a pre-release comes first."""
    numbers, _, label = version.partition("+")[0].partition("-")
    return *map(int, numbers.split(".")), not label
