"""The path patterns of the settings, which read like the lines of a `.gitignore`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

# A character after a backslash, or a set of characters.
_SPECIAL = r"\\(?P<escaped>.)|\[(?P<negated>[!^]?)(?P<members>\]?[^\]]*)\]"
# What stands for any one of several characters, in an `fnmatch` pattern.
_ONE_OF = r"\?|\[!?\]?[^\]]*\]"


class Glob(NamedTuple):
    # An `fnmatch` pattern for each name of a path, where `**` stands for any number of names.
    names: tuple[str, ...]
    only_folders: bool
    # The stretches without a wildcard, each of which is in one name of every path that matches.
    pieces: tuple[str, ...]
    # The fewest characters that the names of such a path have.
    least_length: int


class Globs:
    """Many patterns. Each is filed under its rarest piece, and tried only on the paths that hold that piece."""

    def __init__(self, patterns: Iterable[str]) -> None:
        globs = {pattern: parse(pattern) for pattern in patterns}
        counts = Counter(piece for glob in globs.values() for piece in glob.pieces)
        self._by_piece: dict[str, dict[str, Glob]] = {}
        for pattern, glob in globs.items():
            rarest = min(glob.pieces, key=counts.__getitem__, default="")
            self._by_piece.setdefault(rarest, {})[pattern] = glob
        self._lengths = set(map(len, self._by_piece))

    @property
    def most_alike(self) -> int:
        """The largest number of patterns that are filed together."""
        return max(map(len, self._by_piece.values()), default=0)

    def matching(self, names: Sequence[str], is_folder: Callable[[], bool]) -> Iterator[str]:
        """The patterns for which `matches` holds."""
        for piece in self._by_piece.keys() & self._pieces_of(names):
            yield from (pattern for pattern, glob in self._by_piece[piece].items() if matches(glob, names, is_folder))

    def _pieces_of(self, names: Sequence[str]) -> Iterator[str]:
        for name in names:
            for length in self._lengths:
                for start in range(len(name) - length + 1):
                    yield name[start : start + length]


def parse(pattern: str) -> Glob:
    """A pattern with no `/` before its end matches at any depth. Any other counts from the top."""
    names = [] if "/" in pattern.rstrip("/") else ["**"]
    for name in pattern.split("/"):
        if name not in ("", ".") and not (name == "**" and names[-1:] == ["**"]):
            names.append(re.sub(_SPECIAL, _for_fnmatch, _with_unclosed_sets_escaped(name)))
    outline = "*".join(re.sub(_ONE_OF, "?", name) for name in names)
    pieces = tuple(re.findall(r"[^*?]+", outline))
    return Glob(tuple(names), pattern.endswith(("/", "/**")), pieces, len(outline) - outline.count("*"))


def matches(glob: Glob, names: Sequence[str], is_folder: Callable[[], bool]) -> bool:
    """Whether the pattern matches the path of these names, or a folder above it. `is_folder` tells of the path itself.

    This goes name by name because one regex for a whole path backtracks without bound on a pattern of many stars.
    """
    # A pattern that is too long for the path is not even compiled.
    if glob.least_length > sum(map(len, names)):
        return False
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


def _with_unclosed_sets_escaped(name: str) -> str:
    """Otherwise each `[` that nothing closes would be followed to the end of the name."""
    head, bracket, tail = name.rpartition("]")
    return head + bracket + re.sub(r"(\\.)|\[", lambda match: match[1] or r"\[", tail)


def _for_fnmatch(special: re.Match[str]) -> str:
    """`fnmatch` knows no backslash, and takes a `^` for a member of its set."""
    if character := special["escaped"]:
        return f"[{character}]" if character in "*?[" else character
    return f"[{'!' if special['negated'] else ''}{special['members']}]"


def _fits(name: str, pattern: str) -> bool:
    """`..` is the way to a mem beside the settings' folder and no name of a folder, so no wildcard matches it."""
    return pattern == name if name == ".." else fnmatchcase(name, pattern)
