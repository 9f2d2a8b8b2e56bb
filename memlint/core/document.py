"""A file's text, and the one place where offsets become lines and columns."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from memlint.core.findings import Edit, Fault, Finding, Fix, Place, Related, Severity, Span
from memlint.core.lazy import lazy


class Document:
    """Only LF ends a line, as for the engine. The text holds no leading BOM."""

    def __init__(self, path: str, text: str, entity: str | None = None) -> None:
        self.path = path
        self.text = text
        self.entity = entity

    @lazy
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @lazy
    def _excerpts(self) -> list[str]:
        """The lines without their ends. All the faults on a long line share one copy of it."""
        return [line.removesuffix("\r") for line in self.lines] if "\r" in self.text else self.lines

    @lazy
    def line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines[:-1]], initial=0))

    def place(self, span: Span) -> Place:
        start, end = span
        starts = self.line_starts
        line, end_line = bisect_right(starts, start), bisect_right(starts, end)
        return Place(self.path, line, start - starts[line - 1] + 1, end_line, end - starts[end_line - 1] + 1)

    def span(self, place: Place) -> Span:
        starts = self.line_starts
        return starts[place.line - 1] + place.column - 1, starts[place.end_line - 1] + place.end_column - 1

    def line_span(self, offset: int) -> Span:
        """The line that holds `offset`, without its line end."""
        index = bisect_right(self.line_starts, offset) - 1
        start, line = self.line_starts[index], self.lines[index]
        return start, start + len(line) - line.endswith("\r")

    def source(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def lines_in(self, span: Span) -> Iterator[tuple[Span, str]]:
        """Each line in the span, without its line end."""
        start = span[0]
        for line in self.source(span).split("\n"):
            text = line.removesuffix("\r")
            yield (start, start + len(text)), text
            start += len(line) + 1

    def shows(self, finding: Finding) -> bool:
        """Whether this is the text that the finding was made on, as far as its line and its edits can tell."""
        edits = finding.fix.edits if finding.fix else ()
        if max(place.end_line for place in (finding.place, *(edit.place for edit in edits))) > len(self.lines):
            return False
        return self.lines[finding.place.line - 1].removesuffix("\r") == finding.excerpt

    def related(self, span: Span, message: str) -> Related:
        return Related(self.place(span), message)

    def edit(self, span: Span, text: str) -> Edit:
        """Replace `span` with `text`. Within a line only what differs is touched; new lines end as their neighbour."""
        old = self.text[span[0] : span[1]]
        if "\n" not in old and "\n" not in text:
            head = shared_start(old, text)
            tail = shared_start(old[head:][::-1], text[head:][::-1])
            span, text = (span[0] + head, span[1] - tail), text[head : len(text) - tail]
        elif "\n" in text and self._ends_in_crlf(span[0]):
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        return Edit(self.place(span), text)

    def _ends_in_crlf(self, offset: int) -> bool:
        """Whether the line at `offset` does, or else the last line that has an end."""
        index = min(bisect_right(self.line_starts, offset), len(self.lines) - 1) - 1
        return index >= 0 and self.lines[index].endswith("\r")

    def fix(self, title: str, *edits: tuple[Span, str], safe: bool = False) -> Fix:
        """Insertions at one offset keep the order they are given in."""
        ordered = sorted(edits, key=lambda edit: edit[0])
        return Fix(title, safe, tuple(self.edit(span, text) for span, text in ordered))

    def fault(
        self,
        span: Span,
        message: str,
        *,
        help: str,
        code: str | None = None,
        details: Mapping[str, Any] | None = None,
        severity: Severity | None = None,
        related: Iterable[Related] = (),
        fix: Fix | None = None,
        dropped: bool = False,
        suggestions: Iterable[Fix] = (),
        stake: str | None = None,
        stands_for: Iterable[str] = (),
    ) -> Fault:
        """A fault at `span`. The text at stake is that of the span, unless more is given."""
        place = self.place(span)
        return Fault(
            place=place,
            severity=severity,
            message=message,
            help=help,
            code=code,
            details=details or {},
            entity=self.entity,
            related=tuple(related),
            fix=fix,
            excerpt=self._excerpts[place.line - 1],
            dropped=dropped,
            suggestions=tuple(suggestions),
            stake=self.text[span[0] : span[1]] if stake is None else stake,
            stands_for=tuple(stands_for),
        )


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """How many items the two have in common at their start."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def undecodable_offset(error: UnicodeDecodeError) -> int:
    """Where in a document's text the bytes are that are not UTF-8."""
    return len(error.object[: error.start].decode("utf-8-sig"))
