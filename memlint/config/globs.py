"""The path patterns of the settings, which read like the lines of a `.gitignore`."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

# A character after a backslash, or a set of characters.
_SPECIAL = r"\\(?P<escaped>.)|\[(?P<negated>[!^]?)(?P<members>\]?[^\]]*)\]"


class Glob(NamedTuple):
    # An `fnmatch` pattern for each name of a path, where `**` stands for any number of names.
    names: tuple[str, ...]
    only_folders: bool


def parse(pattern: str) -> Glob:
    """A pattern with no `/` before its end matches at any depth. Any other counts from the top."""
    names = [re.sub(_SPECIAL, _for_fnmatch, name) for name in pattern.split("/") if name not in ("", ".")]
    if "/" not in pattern.rstrip("/"):
        names.insert(0, "**")
    return Glob(tuple(names), only_folders=pattern.endswith(("/", "/**")))


def matches(glob: Glob, names: Sequence[str], is_folder: Callable[[], bool]) -> bool:
    """Whether the pattern matches the path of these names, or a folder above it. `is_folder` tells of the path itself.

    This goes name by name because one regex for a whole path backtracks without bound on a pattern of many stars.
    """
    # The numbers of leading names that the pattern so far can have matched, in ascending order.
    matched: Sequence[int] = (0,)
    for pattern in glob.names:
        if pattern == "**":
            matched = range(matched[0], len(names) + 1)
        else:
            matched = [count + 1 for count in matched if count < len(names) and _fits(names[count], pattern)]
        if not matched:
            return False
    return not glob.only_folders or matched[0] < len(names) or is_folder()


def _for_fnmatch(special: re.Match[str]) -> str:
    """`fnmatch` knows no backslash, and takes a `^` for a member of its set."""
    if character := special["escaped"]:
        return f"[{character}]" if character in "*?[" else character
    return f"[{'!' if special['negated'] else ''}{special['members']}]"


def _fits(name: str, pattern: str) -> bool:
    """`..` is the way to a mem beside the settings' folder and no name of a folder, so no wildcard matches it."""
    return pattern == name if name == ".." else fnmatchcase(name, pattern)
