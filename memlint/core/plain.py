"""Findings as built-in types and back, for the cache and for passing them between processes."""

from typing import Any

from memlint.core.findings import Edit, Finding, Fix, Place, Related

Plain = tuple[Any, ...]


def plain(value: tuple[Any, ...]) -> Plain:
    """The same value, with ordinary tuples in place of named ones. The two compare as equal."""
    return tuple([plain(part) if isinstance(part, tuple) else part for part in value])


def finding_from(fields: Plain) -> Finding:
    place, *text, related, fix, excerpt, dropped, suggestions, stake, stands_for = fields
    related = related and tuple([Related(Place(*place), message) for place, message in related])
    fix = fix and _fix_from(fix)
    suggestions = suggestions and tuple(map(_fix_from, suggestions))
    return Finding._make((Place(*place), *text, related, fix, excerpt, dropped, suggestions, stake, stands_for))


def _fix_from(fields: Plain) -> Fix:
    title, safe, edits, *evidence = fields
    return Fix(title, safe, tuple([Edit(Place(*place), text) for place, text in edits]), *evidence)
