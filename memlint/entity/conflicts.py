"""The grammar of merge conflict markers, in entities and in the engine's other files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlint.core.findings import Span

# The last two are what a formatter makes of the first and the fourth.
_MARKER = r"(?m)^(?:<{7} .*|\|{7}(?: .*)?|={7}[^\S\n]*|>{7} .*|(?:#+ )?(?:\\?<){7} .*|(?:> ){7}[^\s>].*)$"


class Conflict(NamedTuple):
    # From the first marker to the end of the last.
    span: Span
    ours: list[str]
    theirs: list[str]
    # The markers, and the common ancestor's lines if git wrote them.
    scaffolding: str

    def union(self) -> list[str]:
        ours = set(self.ours)
        return self.ours + [line for line in self.theirs if line not in ours]


def find_markers(text: str) -> list[re.Match[str]]:
    if ("<" in text or ">" in text or "|" in text or "=" in text) and re.search(r"[<>|=](?:[<>|=]{6}|[ \\][<>])", text):
        return list(re.finditer(_MARKER, text))
    return []


def find_conflicts(text: str, found: list[re.Match[str]]) -> Iterator[Conflict]:
    """The whole conflicts among the markers found: an opening, a separator and an end, in that order."""
    opening = base = separator = None
    for marker in found:
        line = marker[0]
        if line.startswith("<<<<<<< "):
            opening, base, separator = marker, None, None
        elif opening and not separator and line.startswith("|"):
            base = base or marker
        elif opening and line.startswith("="):
            separator = separator or marker
        elif opening and separator and line.startswith(">>>>>>> "):
            ours_end = (base or separator).start()
            yield Conflict(
                (opening.start(), marker.end() - line.endswith("\r")),
                _lines(text[opening.end() + 1 : ours_end]),
                _lines(text[separator.end() + 1 : marker.start()]),
                f"{opening[0]}\n{text[ours_end : separator.end()]}\n{line}",
            )
            opening = base = separator = None


def later_modification(*lines: str) -> str | None:
    """Of `last_modified` lines, the latest. None if one is anything else."""
    pattern = r"last_modified: \d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?"
    return max(lines) if all(re.fullmatch(pattern, line) for line in lines) else None


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.split("\n")[:-1]]
