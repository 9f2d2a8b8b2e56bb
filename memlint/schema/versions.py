"""Versions and pins, as the engine reads them: `Version::parse` of the semver crate, and `SchemaRef::from_str`."""

import re

_NUMBER = r"(0|[1-9][0-9]{0,19})"
_LABEL = r"(?:0|[1-9][0-9]*+|[0-9]*+[A-Za-z-][0-9A-Za-z-]*+)(?![0-9A-Za-z-])"
_PRERELEASE = rf"-{_LABEL}(?:\.{_LABEL})*"
_BUILD = r"\+[0-9A-Za-z-]++(?:\.[0-9A-Za-z-]++)*"
_VERSION = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:{_PRERELEASE})?(?:{_BUILD})?"


def is_version(text: str) -> bool:
    match = re.fullmatch(_VERSION, text)
    return match is not None and all(int(number) < 2**64 for number in match.groups())


def is_pin(text: str) -> bool:
    name, _, version = text.strip().partition("@")
    return bool(name) and is_version(version)


def precedence(version: str) -> tuple[int, ...]:
    """Orders a valid version against a release: build metadata does not count, and a pre-release comes first."""
    numbers, _, label = version.partition("+")[0].partition("-")
    return *map(int, numbers.split(".")), not label
