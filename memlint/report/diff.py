"""`--diff`: the repairs as a patch that `git apply` takes."""

import io
import os
from collections.abc import Iterator
from difflib import unified_diff

from memlint.core.paths import relative
from memlint.report.escape import for_log, printable
from memlint.session.result import Result
from memlint.sources.disk import resolve

_COLORS = {"+": "32", "-": "31", "@": "36"}


def render(result: Result, terminal: bool, color: bool) -> bytes:
    """Exact bytes for a pipe, and printable text for a terminal."""
    folder = resolve(os.curdir)
    lines = [
        line
        for change in sorted(result.changes)
        for line in _diff(relative(change.path, folder), change.before, change.after)
    ]
    if terminal or color:
        lines = [_for_people(line, color) for line in lines]
    return for_log("".join(lines)).encode(errors="surrogateescape")


def _diff(path: str, before: bytes, after: bytes) -> Iterator[str]:
    for line in unified_diff(_lines(before), _lines(after), _name(f"a/{path}"), _name(f"b/{path}")):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in io.BytesIO(content)]


def _name(path: str) -> str:
    """A file name as git writes it: in quotes, with octal escapes, if it holds anything unusual."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return f"{path}\t" if " " in path else path
    spelt = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'"{"".join(spelt)}"'


def _for_people(text: str, color: bool) -> str:
    line, _, marker = text.partition("\n")
    line = "\t".join(map(printable, line.removesuffix("\r").split("\t")))
    if color and line[0] in _COLORS:
        line = f"\x1b[{_COLORS[line[0]]}m{line}\x1b[0m"
    return f"{line}\n{marker}"
