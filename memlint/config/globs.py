"""The path patterns of the settings, which read like the lines of a `.gitignore`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

# A pattern for each name of a path, where `**` stands for any number of names.
Glob = tuple[str, ...]


def parse(pattern: str) -> Glob:
    """A pattern with no `/` before its end matches at any depth. Any other counts from the top."""
    names = tuple(name for name in pattern.split("/") if name not in ("", "."))
    return names if "/" in pattern.rstrip("/") else ("**", *names)


def matches(glob: Glob, names: Sequence[str]) -> bool:
    """Whether the pattern matches the path of these names, or a folder above it.

    This goes name by name because one regex for a whole path backtracks without bound on a pattern of many stars.
    """
    # The numbers of leading names that the pattern so far can have matched, in ascending order.
    matched: Sequence[int] = (0,)
    for pattern in glob:
        if pattern == "**":
            matched = range(matched[0], len(names) + 1)
        else:
            matched = [count + 1 for count in matched if count < len(names) and _fits(names[count], pattern)]
        if not matched:
            return False
    return True


def _fits(name: str, pattern: str) -> bool:
    """`..` is the way to a mem beside the settings' folder and no name of a folder, so no wildcard matches it."""
    return pattern == name if name == ".." else fnmatchcase(name, pattern)
