"""A file's text as an editor counts it, which differs from how findings do."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from memlint.core.document import Document
from memlint.core.findings import Place, Span

_BOM = "\ufeff"
_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")


class Text:
    """To an editor a lone CR ends a line too, and a BOM that it sent takes room. Offsets leave the BOM out."""

    def __init__(self, path: str, text: str, encoding: str) -> None:
        self.document = Document(path, text.removeprefix(_BOM))
        self._codec = PositionCodec(encoding)
        self._indent = self._codec.client_num_units(_BOM) if text.startswith(_BOM) else 0
        self._known_columns: dict[int, Sequence[int]] = {}

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, counts as that end."""
        if position.line >= len(self._lines):
            return len(self.document.text)
        index = bisect_right(self._columns(position.line), position.character) - 1
        return self._starts[position.line] + max(0, index)

    def range(self, span: Span) -> types.Range:
        return types.Range(self._position(span[0]), self._position(span[1]))

    def range_of(self, place: Place) -> types.Range:
        if place.end_line <= len(self.document.lines):
            span = self.document.span(place)
            if span[1] <= len(self.document.text):
                return self.range(span)
        # The file lies on a branch or in an archive, or has just changed on disk.
        start, end = (place.line - 1, place.column - 1), (place.end_line - 1, place.end_column - 1)
        return types.Range(types.Position(*start), types.Position(*end))

    def edits_to(self, after: str) -> list[types.TextEdit]:
        """Small edits that turn this text into another, so that cursors, marks and folds stay where they are."""
        from rapidfuzz.distance import Levenshtein

        lines = _LINE_END.split(after)
        edits = []
        for step in Levenshtein.opcodes(self._lines, lines):
            if step.tag != "equal":
                first, last = step.src_start, step.src_end
                old = "".join(self._lines[first:last])
                new = "".join(lines[step.dest_start : step.dest_end])
                head, tail = _shared_ends(old, new)
                span = self._starts[first] + head, self._starts[last] - tail
                edits.append(types.TextEdit(self.range(span), new[head : len(new) - tail]))
        return edits

    @cached_property
    def _lines(self) -> list[str]:
        """With their line ends."""
        return _LINE_END.split(self.document.text)

    @cached_property
    def _starts(self) -> list[int]:
        """Of each line, and then the text's end."""
        return list(accumulate(map(len, self._lines), initial=0))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset, hi=len(self._lines)) - 1
        columns = self._columns(line)
        return types.Position(line, columns[min(offset - self._starts[line], len(columns) - 1)])

    def _columns(self, line: int) -> Sequence[int]:
        """The editor's column of each of the line's characters, and then of its end."""
        if line not in self._known_columns:
            text = self._lines[line].rstrip("\r\n")
            first = self._indent if line == 0 else 0
            if text.isascii():
                self._known_columns[line] = range(first, first + len(text) + 1)
            else:
                self._known_columns[line] = list(accumulate(map(self._codec.client_num_units, text), initial=first))
        return self._known_columns[line]


def _shared_ends(old: str, new: str) -> tuple[int, int]:
    """How much two texts share at the start and at the end. No position lies between a CR and its LF."""
    from rapidfuzz.distance import Postfix, Prefix

    head = Prefix.similarity(old, new)
    if old.endswith("\r", 0, head):
        head -= 1
    tail = Postfix.similarity(old[head:], new[head:])
    follows_cr = any(text.endswith("\r", 0, len(text) - tail) for text in (old, new))
    if tail and follows_cr and old[-tail] == "\n":
        tail -= 1
    return head, tail
