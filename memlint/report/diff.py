"""A change set as a patch that `git apply` takes."""

import io
import os
from collections.abc import Iterable, Iterator
from difflib import Match, SequenceMatcher

from memlint.core.paths import relative
from memlint.core.printable import printable
from memlint.edit.changes import Change
from memlint.merge.matching import matches
from memlint.report.escape import shielded

_COLORS = {"+": "32", "-": "31", "@": "36"}


def render(changes: Iterable[Change], top: str, *, terminal: bool = False, color: bool = False) -> bytes:
    """Exact bytes for a pipe, and printable text for a terminal. Paths count from `top`, the repository's root."""
    lines = [line for change in sorted(changes, key=lambda change: change.path) for line in _patch(change, top)]
    if terminal or color:
        lines = [_for_people(line, color) for line in lines]
    return shielded("".join(lines)).encode(errors="surrogateescape")


def _patch(change: Change, top: str) -> Iterator[str]:
    old, new = relative(change.path, top), relative(change.moved_to or change.path, top)
    # After this header git counts the paths from the root, in whichever folder it is run.
    yield f"diff --git {_quoted(f'a/{old}')} {_quoted(f'b/{new}')}\n"
    if change.before is None:
        yield "new file mode 100644\n"
    elif change.after is None:
        yield "deleted file mode 100644\n"
    elif change.moved_to:
        yield f"rename from {_quoted(old)}\n"
        yield f"rename to {_quoted(new)}\n"
    before, after = _lines(change.before), _lines(change.after)
    if before != after:
        yield f"--- {_side(change.before, f'a/{old}')}\n"
        yield f"+++ {_side(change.after, f'b/{new}')}\n"
        for line in _hunks(before, after):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in _LineMatcher(before, after).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                yield from (f" {line}" for line in before[old_start:old_end])
            else:
                yield from (f"-{line}" for line in before[old_start:old_end])
                yield from (f"+{line}" for line in after[new_start:new_end])


class _LineMatcher(SequenceMatcher[str]):
    """difflib groups the hunks. Its own search for equal lines is cubic at worst, so this replaces it."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        self._matches = [Match(*match) for match in matches(before, after)]

    def get_matching_blocks(self) -> list[Match]:
        return self._matches


def _range(start: int, end: int) -> str:
    if end == start:
        return f"{start},0"
    return str(start + 1) if end == start + 1 else f"{start + 1},{end - start}"


def _lines(content: bytes | None) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in io.BytesIO(content or b"")]


def _side(content: bytes | None, path: str) -> str:
    if content is None:
        return "/dev/null"
    return f"{_quoted(path)}\t" if " " in path else _quoted(path)


def _quoted(path: str) -> str:
    """A file name as git writes it: in quotes, with octal escapes, if it holds anything unusual."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path
    spelt = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'"{"".join(spelt)}"'


def _for_people(text: str, color: bool) -> str:
    line, _, marker = text.partition("\n")
    line = "\t".join(map(printable, line.removesuffix("\r").split("\t")))
    if color and line[0] in _COLORS:
        line = f"\x1b[{_COLORS[line[0]]}m{line}\x1b[0m"
    return f"{line}\n{marker}"
