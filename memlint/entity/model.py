"""The parts of a parsed entity. Every number is an offset into the file's text."""

from typing import Literal, NamedTuple

from memlint.core.findings import Span
from memlint.entity.layout import Layout
from memlint.markdown.model import Fence

# Makes a named tuple in half the time of its class, for the parts that every file has many of.
make = tuple.__new__

RELATIONSHIPS = "relationships"
# What stands between a row's link and its description.
DELIMITER = " — "


# What the engine does with a piece of text. Misread text stays, but not as the thing that the author meant.
Fate = Literal["kept", "dropped", "misread"]

# What the engine makes of a whole file.
State = Literal[
    # It loads these: with a type that the schema declares, without one, or by mistake.
    "typed",
    "untyped",
    "stray",
    # This is a link target whose content memlint does not know, because of a setting or a limit.
    "unread",
    # It leaves these out: with a load error, or without a word.
    "refused",
    "blank",
]


class Damage(NamedTuple):
    """One thing that is wrong with a file, and what the author meant."""

    # A record from `recovery`, whose class names the cause.
    cause: object
    fate: Fate
    # The text that this cause explains.
    spans: tuple[Span, ...] = ()
    # What the engine misses because of it: each row's type and target, and the keys of sections and fields.
    rows: tuple[tuple[str, str], ...] = ()
    sections: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    # What it makes of the whole file, if that changes.
    state: State | None = None


class Field(NamedTuple):
    """One `key: value` line of the front matter."""

    key: str
    # As the engine prints it again: without quotes or comment, and `007` as `7`.
    value: str
    start: int
    value_start: int
    value_end: int
    # Past the comment, if there is one.
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def key_span(self) -> Span:
        return self.start, self.start + len(self.key)

    @property
    def value_span(self) -> Span:
        return self.value_start, self.value_end


class FrontMatter(NamedTuple):
    # The lines between the fences.
    start: int
    end: int
    fields: list[Field]
    # Whether every line is `key: value`, with nothing that YAML or the engine could read another way.
    plain: bool


class Section(NamedTuple):
    key: str
    heading: str
    start: int
    heading_end: int
    # The text below the heading, less blank lines around it. Both are `heading_end` if there is none.
    content_start: int
    content_end: int
    # The key that the engine keeps the content under: its own, the catch-all's, or None if it is dropped.
    kept_as: str | None

    @property
    def heading_span(self) -> Span:
        return self.start, self.heading_end

    @property
    def content_span(self) -> Span:
        return self.content_start, self.content_end

    @property
    def span(self) -> Span:
        return self.start, self.content_end

    @property
    def is_empty(self) -> bool:
        return self.content_start == self.content_end

    @property
    def is_prose(self) -> bool:
        """Whether the engine keeps the content as text, and not as rows."""
        return self.kept_as not in (None, RELATIONSHIPS)


class Row(NamedTuple):
    """`- **TYPE**: [[target]]`, and whatever follows on its line."""

    type: str
    target: str
    tail: str
    start: int
    type_start: int
    type_end: int
    link_start: int
    link_end: int

    @property
    def end(self) -> int:
        return self.link_end + len(self.tail)

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def type_span(self) -> Span:
        return self.type_start, self.type_end

    @property
    def link_span(self) -> Span:
        return self.link_start, self.link_end

    @property
    def description(self) -> str | None:
        return self.tail.removeprefix(DELIMITER) if self.tail.startswith(DELIMITER) else None

    @property
    def has_stray_tail(self) -> bool:
        """Whether text follows the link without the dash that would make it a description."""
        return bool(self.tail) and self.description is None


class Link(NamedTuple):
    """A `[[link]]` in a kept section. An empty one has no target."""

    target: str
    start: int
    end: int
    section: str

    @property
    def span(self) -> Span:
        return self.start, self.end


class Entity(NamedTuple):
    front_matter: FrontMatter | None
    # The last value of each key.
    values: dict[str, str]
    type: str
    # What the engine sorts the sections by. It is another type's if `type` is unknown or given twice.
    layout: Layout
    body_start: int
    # The whole text, with the code in fences blanked.
    unfenced: str
    fences: list[Fence]
    # The title's line.
    title: Span | None
    sections: list[Section]
    rows: list[Row]
    links: list[Link]
    # All that the file's form makes the engine drop, in order. A row's tail is judged with the row instead.
    dropped: list[Span]

    def section(self, key: str) -> Section | None:
        """The section that counts for a key: the first."""
        return next((section for section in self.sections if section.key == key), None)

    def field(self, key: str) -> Field | None:
        """The field that counts for a key: the last."""
        fields = self.front_matter.fields if self.front_matter else []
        return next((field for field in reversed(fields) if field.key == key), None)
