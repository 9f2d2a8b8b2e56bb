"""The spelling under which a file system holds a path, where it ignores case or Unicode form."""

import os
from functools import lru_cache
from unicodedata import normalize

from memlint.core.paths import upward


def as_stored(path: str) -> str:
    """An absolute path with each name as its folder lists it. Paths are compared as text, so each needs one form."""
    *below, stored = upward(path)
    for written in reversed(below):
        stored = stored_member(stored, os.path.basename(written))
    return stored


def stored_member(folder: str, name: str) -> str:
    """The path of a name in a folder whose own path is as stored."""
    path = os.path.join(folder, name)
    # Where a name in the other case leads nowhere, the folder tells cases apart and need not be listed.
    if name.isascii() and not os.path.lexists(os.path.join(folder, name.swapcase())):
        return path
    try:
        spellings = _listing(folder, os.stat(folder).st_mtime_ns).get(_folded(name), [])
    except (OSError, ValueError):
        return path
    if name in spellings or not spellings or not os.path.lexists(path):
        return path
    return os.path.join(folder, spellings[0])


@lru_cache(maxsize=64)
def _listing(folder: str, changed: int) -> dict[str, list[str]]:
    """A folder's names, by their folded form. The time of its last change keeps the cache true."""
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder):
        names.setdefault(_folded(name), []).append(name)
    return names


def _folded(name: str) -> str:
    return normalize("NFC", normalize("NFD", name).casefold())
