"""The tree's first layer: a file's text with the engine's reading of it, and ways to find a place in both."""

import re
from bisect import bisect_right

from memlint.core.document import Document
from memlint.core.findings import Span
from memlint.core.lazy import lazy
from memlint.entity.model import RELATIONSHIPS, Link, Row, Section
from memlint.entity.parse import parse
from memlint.markdown.model import Fence
from memlint.schema.model import Schema, section_key


class Reading(Document):
    def __init__(self, location: str, text: str, id: str, mem: str, schema: Schema) -> None:
        super().__init__(location, text, id)
        self.id = id
        self.mem = mem
        self.schema = schema
        self.parsed = parse(text, mem, schema)
        self.layout = self.parsed.layout

    @property
    def names_its_type(self) -> bool:
        """Whether the file gives a type that the schema declares, and the engine sorts its sections by that type."""
        return "type" in self.parsed.values and self.parsed.type == self.layout.name in self.schema.types

    @property
    def preamble(self) -> Span:
        """The body above the first section."""
        sections = self.parsed.sections
        return self.parsed.body_start, sections[0].start if sections else len(self.text)

    def stored_sections(self) -> list[Section]:
        """The sections whose text the engine keeps."""
        return [section for section in self.parsed.sections if section.is_prose]

    @lazy
    def first_sections(self) -> dict[str, Section]:
        """The section that counts for each key."""
        return {section.key: section for section in reversed(self.parsed.sections)}

    @lazy
    def last_required_section(self) -> Section | None:
        required = {declared.key for declared in self.layout.required_sections}
        return next((section for section in reversed(self.parsed.sections) if section.kept_as in required), None)

    @lazy
    def references(self) -> dict[str, tuple[list[Link], list[Row]]]:
        """The links and the rows that name each target."""
        found: dict[str, tuple[list[Link], list[Row]]] = {}
        for link in self.parsed.links:
            found.setdefault(link.target, ([], []))[0].append(link)
        for row in self.parsed.rows:
            found.setdefault(row.target, ([], []))[1].append(row)
        return found

    def section_at(self, offset: int) -> Section | None:
        index = bisect_right(self.parsed.sections, offset, key=lambda section: section.start)
        return self.parsed.sections[index - 1] if index else None

    def is_prose(self, offset: int) -> bool:
        """Whether the offset lies in a section whose text the engine keeps."""
        section = self.section_at(offset)
        return section is not None and section.is_prose

    def headings_in(self, fence: Fence) -> list[tuple[int, str]]:
        """Where each line in the fence that would start a known section is, and that section's key."""
        lines = re.compile(r"\n## (.+)").finditer(self.text, fence.start, fence.end)
        keys = ((line.start() + 1, section_key(line[1].strip())) for line in lines)
        return [(start, key) for start, key in keys if key in self.layout.sections or key == RELATIONSHIPS]

    def heading_for(self, key: str) -> str:
        return "Relationships" if key == RELATIONSHIPS else self.layout.sections[key].heading
