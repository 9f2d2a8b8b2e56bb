"""One entity file as a lossless tree: the engine's reading, the damage in it, and the nodes that hold both.

Each layer is built when it is first asked for, so a healthy file pays only for the reading.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from memlint.core import limits
from memlint.core.lazy import lazy
from memlint.core.whitespace import SPACE
from memlint.entity.model import Damage, State
from memlint.entity.plain import is_plain
from memlint.entity.reading import Reading
from memlint.markdown.model import TooDeepError
from memlint.schema.model import Schema

if TYPE_CHECKING:
    from memlint.entity.nodes import Node
    from memlint.entity.recovery.headings import Heading

BOM = "\ufeff"

Cause = TypeVar("Cause")


class Tree(Reading):
    def __init__(
        self, location: str, text: str, id: str, mem: str, schema: Schema, unread: Damage | None = None
    ) -> None:
        """`unread` is the reason why the file has no text to parse. A leading BOM is no part of `self.text`."""
        self.has_bom = text.startswith(BOM)
        super().__init__(location, "" if unread else text.removeprefix(BOM), id, mem, schema)
        self._unread = unread
        if unread:
            self.text = text

    @lazy
    def damage(self) -> list[Damage]:
        """In order from cause to effect."""
        if self._unread:
            return [self._unread]
        if is_plain(self):
            return []
        from memlint.entity.recovery.passes import recover

        return recover(self, has_bom=self.has_bom)

    @lazy
    def root(self) -> "Node":
        from memlint.entity.nodes import build

        return build(self, self.damage)

    @lazy
    def subheadings(self) -> "list[Heading]":
        from memlint.entity.recovery.headings import subheadings

        return subheadings(self)

    def of(self, kind: type[Cause]) -> Iterator[Cause]:
        """The causes of one kind."""
        if kind not in self._by_kind:
            self._by_kind[kind] = [damage.cause for damage in self.damage if isinstance(damage.cause, kind)]
        return iter(self._by_kind[kind])

    @lazy
    def _by_kind(self) -> dict[type, list[Any]]:
        return {}

    def is_damaged(self, offset: int) -> bool:
        starts, ends = self._damage_edges
        return bisect_right(starts, offset) > bisect_right(ends, offset)

    @lazy
    def _damage_edges(self) -> tuple[list[int], list[int]]:
        spans = [span for damage in self.damage for span in damage.spans]
        return sorted(start for start, _ in spans), sorted(end for _, end in spans)

    def damage_of(self, cause: object) -> Damage:
        return self._by_cause[id(cause)]

    @lazy
    def _by_cause(self) -> dict[int, Damage]:
        return {id(damage.cause): damage for damage in self.damage}

    @lazy
    def state(self) -> State:
        for damage in self.damage:
            if damage.state:
                return damage.state
        return "typed" if self.names_its_type else "untyped"

    @property
    def typed(self) -> bool:
        """Whether the type is beyond doubt. If it is not, all that depends on it is silent."""
        return self.state == "typed"

    @property
    def is_garbled(self) -> bool:
        """Whether one cause explains the whole file, so that anything else to be said of it would be noise."""
        return any((0, len(self.text)) in damage.spans and damage.state for damage in self.damage)

    @property
    def content(self) -> bytes:
        return (BOM * self.has_bom + self.text).encode()

    @property
    def meant_rows(self) -> list[tuple[str, str]]:
        """The type and target of each row that the author meant and the engine does not read."""
        return [row for damage in self.damage for row in damage.rows]

    @lazy
    def meant_sections(self) -> set[str]:
        return {key for damage in self.damage for key in damage.sections}

    @lazy
    def meant_fields(self) -> set[str]:
        return {key for damage in self.damage for key in damage.fields}


def read_tree(content: bytes | OSError, location: str, id: str, mem: str, schema: Schema) -> Tree:
    """The tree of any file. One that cannot be read has that as its only damage."""
    if isinstance(content, OSError) or len(content) > limits.ENTITY_BYTES:
        return unread_tree(content, None, location, id, mem, schema)
    try:
        text = content.decode()
        # The engine skips a blank file without a word.
        blank = None if text.lstrip(SPACE) else Damage(None, "kept", state="blank")
        return Tree(location, text, id, mem, schema, blank)
    except (UnicodeDecodeError, TooDeepError) as error:
        return unread_tree(content, error, location, id, mem, schema)


def unread_tree(
    content: bytes | OSError, failure: Exception | None, location: str, id: str, mem: str, schema: Schema
) -> Tree:
    from memlint.entity.recovery.unreadable import unread

    text, damage = unread(content, failure)
    return Tree(location, text, id, mem, schema, damage)
