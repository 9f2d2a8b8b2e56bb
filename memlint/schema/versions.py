"""Versions and pins, as the engine reads them: `Version::parse` of the semver crate, and `SchemaRef::from_str`."""

import re


def is_version(text: str) -> bool:
    text, plus, build = text.partition("+")
    release, hyphen, prerelease = text.partition("-")
    numbers = release.split(".")
    if len(numbers) != 3 or not all(map(_is_number, numbers)):
        return False
    if hyphen and not all(_is_label(label) and not _has_leading_zero(label) for label in prerelease.split(".")):
        return False
    return not plus or all(map(_is_label, build.split(".")))


def is_pin(text: str) -> bool:
    name, _, version = text.strip().partition("@")
    return bool(name) and is_version(version)


def precedence(version: str) -> tuple[int, ...]:
    """Orders a valid version against a release: build metadata does not count, and a pre-release comes first."""
    numbers, _, label = version.partition("+")[0].partition("-")
    return *map(int, numbers.split(".")), not label


def _is_number(text: str) -> bool:
    is_short_decimal = text.isascii() and text.isdigit() and len(text) <= 20
    return is_short_decimal and not _has_leading_zero(text) and int(text) < 2**64


def _is_label(text: str) -> bool:
    return re.fullmatch("[0-9A-Za-z-]+", text) is not None


def _has_leading_zero(text: str) -> bool:
    return text.isdigit() and text.startswith("0") and text != "0"
