"""One entity file under check."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from memlint.core.document import Document
from memlint.core.findings import Span
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.entity.parse import parse
from memlint.schema.model import Schema


class Subject(Document):
    """The text, its parse, and what the checks so far have found out about it.

    Checks run from cause to effect. One that reports a cause claims the text that it explains, and later ones pass
    over claimed text. That is how one fault gives one finding.
    """

    def __init__(self, location: str, text: str, id: str, mem: str, schema: Schema) -> None:
        super().__init__(location, text, id)
        self.id = id
        self.mem = mem
        self.schema = schema
        self.parsed = parse(text, mem, schema)
        self.layout = self.parsed.layout
        # Whether the file gives one type, which the schema declares. If not, all that depends on it is silent.
        self.typed = "type" in self.parsed.values and self.parsed.type == self.layout.name in schema.types
        # The fields and sections that the engine misses because of a fault already reported.
        self.lost_fields: set[str] = set()
        self.lost_sections: set[str] = set()
        # Where an undeclared field that has lines below it ends, by its start.
        self.field_ends: dict[int, int] = {}
        # The (type, target) of each row that the author meant and the engine does not read.
        self.lost_rows: list[tuple[str, str]] = []
        self._claimed = bytearray()

    def claim(self, span: Span) -> None:
        if not self._claimed:
            self._claimed = bytearray(len(self.text) + 1)
        self._claimed[span[0] : span[1]] = b"\1" * (span[1] - span[0])

    def is_claimed(self, offset: int) -> bool:
        return bool(self._claimed and self._claimed[offset])

    def unclaimed(self, span: Span) -> Iterator[Span]:
        start, end = span
        while start < end:
            stop = self._claimed.find(1, start, end)
            if stop != start:
                yield start, end if stop < 0 else stop
            start = -1 if stop < 0 else self._claimed.find(0, stop, end)
            if start < 0:
                return

    def source(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def lines_in(self, span: Span) -> Iterator[tuple[Span, str]]:
        """Each line in the span, without its line end."""
        start = span[0]
        for line in self.source(span).split("\n"):
            text = line.removesuffix("\r")
            yield (start, start + len(text)), text
            start += len(line) + 1

    @property
    def preamble(self) -> Span:
        sections = self.parsed.sections
        return self.parsed.body_start, sections[0].start if sections else len(self.text)

    def stored_sections(self) -> list[Section]:
        """The sections whose text the engine keeps."""
        return [section for section in self.parsed.sections if section.is_prose]

    @cached_property
    def first_sections(self) -> dict[str, Section]:
        """The section that counts for each key."""
        return {section.key: section for section in reversed(self.parsed.sections)}

    @cached_property
    def last_required_section(self) -> Section | None:
        required = {declared.key for declared in self.layout.required_sections}
        return next((section for section in reversed(self.parsed.sections) if section.kept_as in required), None)

    def section_at(self, offset: int) -> Section | None:
        index = bisect_right(self.parsed.sections, offset, key=lambda section: section.start)
        return self.parsed.sections[index - 1] if index else None

    def is_prose(self, offset: int) -> bool:
        """Whether the offset lies in a section whose text the engine keeps."""
        section = self.section_at(offset)
        return section is not None and section.is_prose

    def heading_for(self, key: str) -> str:
        return "Relationships" if key == RELATIONSHIPS else self.layout.sections[key].heading
