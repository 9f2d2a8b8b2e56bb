"""What an entity says, as a list of facts that do not depend on how the file is laid out."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from memlint.core.findings import quote
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.entity.parse import parse
from memlint.markdown.code import without_code
from memlint.merge.blocks import Block, passages
from memlint.merge.fields import members
from memlint.merge.files import BOM
from memlint.merge.outline import PREAMBLE, ROWS, Outline, Part, outline
from memlint.schema.model import Schema, is_stamped

FactKind = Literal["title", "field", "tag", "relation", "section", "passage"]


class Context(NamedTuple):
    """What it takes to read an entity."""

    mem: str
    schema: Schema
    # The present id of each entity that was renamed. A link counts as the same under either id.
    renames: Mapping[str, str] = {}

    def target(self, id: str) -> str:
        return self.renames.get(id, id)


class Fact(NamedTuple):
    kind: FactKind
    # The field's key, the relation's type, or the heading of the section.
    name: str
    # As it is written: a value, a member of a list, a row's link and description, or a passage.
    text: str
    # Equal for facts that say the same. A passage keeps it when it moves to another section.
    key: tuple[str, ...]

    def in_words(self) -> str:
        if self.kind == "field":
            return f"the field {quote(f'{self.name}: {self.text}', 120)}"
        if self.kind == "tag" and self.name != "tags":
            return f"the value {quote(self.text)} of {quote(self.name)}"
        if self.kind == "relation":
            return f"the row {quote(f'{self.name} {self.text}', 120)}"
        if self.kind == "section":
            return f"the section {quote(self.name)}"
        return f"the {self.kind} {quote(self.text, 120)}"


def read(text: str, context: Context) -> Outline:
    """May raise TooDeepError."""
    text = text.removeprefix(BOM).replace("\r\n", "\n").removesuffix("\n") + "\n"
    return outline(text, parse(text, context.mem, context.schema))


def facts(version: Outline, context: Context) -> list[Fact]:
    found = [*field_facts(version), *relation_facts(version, context)]
    for key, part in version.parts.items():
        if key not in (PREAMBLE, ROWS):
            found.append(Fact("section", part.heading, part.prose.text.strip(), ("section", key[0])))
        if key != ROWS:
            found += [passage_fact(block, part, context) for block in passages(part.prose.blocks)]
    return found


def field_facts(version: Outline) -> Iterator[Fact]:
    """The times that the engine stamps say nothing, and are left out."""
    for (name, _), entry in version.fields.items():
        declared = version.entity.layout.fields.get(name)
        if name not in version.entity.values or (declared and is_stamped(declared)):
            continue
        value = entry.meaning.partition(":")[2].strip() if entry.value is None else entry.value
        if declared and declared.serialization == "csv_array":
            yield from (Fact("tag", name, tag, ("tag", name, tag)) for tag in dict.fromkeys(members(value)))
        else:
            yield Fact("field", name, value, ("field", name, value))


def relation_facts(version: Outline, context: Context) -> list[Fact]:
    found = {}
    for row in version.entity.rows:
        key = "relation", row.type, context.target(row.target), " ".join(row.tail.split())
        found[key] = Fact("relation", row.type, f"[[{ids.link_to(row.target, context.mem)}]]{row.tail}", key)
    return list(found.values())


def passage_fact(block: Block, part: Part, context: Context) -> Fact:
    key = with_present_links(block.key, context)
    if not part.heading and block.key.startswith("# "):
        return Fact("title", "", block.key.removeprefix("# "), ("title", key))
    return Fact("passage", part.heading, block.text.strip(), ("passage", key))


def with_present_links(text: str, context: Context) -> str:
    """With each link to a renamed entity under its new name, and its label kept. Code stays as it is."""
    if not context.renames:
        return text
    outside_code = {link.start() for link in LINK.finditer(without_code(text)) if link[2]}

    def followed(link: re.Match[str]) -> str:
        target = ids.resolve(link[1], context.mem)
        if link.start() not in outside_code or target not in context.renames:
            return link[0]
        label = link[1].removeprefix(ids.unlabelled(link[1]))
        return f"[[{ids.link_to(context.target(target), context.mem)}{label}]]"

    return LINK.sub(followed, text)
