"""A file's text to an `Entity`, accounting for every character as kept or dropped."""

from operator import attrgetter

from memlint.core.findings import Span
from memlint.core.whitespace import SPACE
from memlint.entity.front_matter import layout_type, parse_front_matter
from memlint.entity.layout import layout_for
from memlint.entity.links import parse_joined_links, parse_links, parse_rows
from memlint.entity.model import RELATIONSHIPS, Entity, Link, Row, Section
from memlint.entity.sections import outline, split_sections
from memlint.markdown.size import refuse_if_too_long, refuse_if_too_much_markup
from memlint.schema.model import Schema


def parse(text: str, mem: str, schema: Schema) -> Entity:
    """Like the engine, this refuses no text for its form. It raises `TooDeepError` past a limit."""
    refuse_if_too_long(text)
    dropped: list[Span] = []
    front_matter, body_start = parse_front_matter(text, dropped)
    fields = front_matter.fields if front_matter else []
    values = {field.key: field.value for field in fields}
    if len(values) < len(fields):
        last = {field.key: field for field in fields}
        dropped += [(field.start, field.value_end) for field in fields if last[field.key] is not field]

    layout = layout_for(schema, layout_type(text, front_matter))
    unfenced, fences, title, headings = outline(text, body_start)
    # Code costs next to nothing, unless its fence is left open and recovery has to read it.
    refuse_if_too_much_markup(text if fences and not fences[-1].closed else unfenced)
    dropped.append((body_start, headings[0][0] if headings else len(text)))
    sections = split_sections(text, headings, layout, dropped)
    catch_all = layout.catch_all.key
    rows: list[Row] = []
    links: list[Link] = []
    for section in sections:
        if section.kept_as == RELATIONSHIPS:
            rows = parse_rows(text, section, mem, dropped)
        elif section.kept_as and section.kept_as != catch_all:
            links += parse_links(text, section, mem)
    if parts := stored_parts(sections, catch_all):
        is_alone = len(parts) == 1 and parts[0].key == catch_all
        links += parse_links(text, parts[0], mem) if is_alone else parse_joined_links(text, parts, mem)
        links.sort(key=attrgetter("start"))

    entity_type = values.get("type", layout.name)
    dropped = trimmed(text, _without(title, dropped) if title else dropped)
    return Entity(
        front_matter, values, entity_type, layout, body_start, unfenced, fences, title, sections, rows, links, dropped
    )


def stored_text(text: str, entity: Entity, key: str) -> str | None:
    """What the engine holds under a section's key, or None if the section is absent."""
    parts = stored_parts(entity.sections, key)
    return "\n\n".join(filter(None, (_stored_part(text, part) for part in parts))) if parts else None


def stored_parts(sections: list[Section], key: str) -> list[Section]:
    """The sections that the engine keeps under a key: the key's own, then those that a catch-all takes in."""
    parts = [section for section in sections if section.kept_as == key]
    return sorted(parts, key=lambda section: section.key != key) if len(parts) > 1 else parts


def trimmed(text: str, spans: list[Span]) -> list[Span]:
    """The spans in order, less white space at their ends, and less those that hold nothing else."""
    found = []
    for start, end in spans:
        if piece := text[start:end].rstrip(SPACE):
            end = start + len(piece)
            found.append((end - len(piece.lstrip(SPACE)), end))
    return sorted(found)


def _without(title: Span, dropped: list[Span]) -> list[Span]:
    """The title is kept wherever it stands."""
    return [
        piece
        for start, end in dropped
        for piece in (((start, title[0]), (title[1], end)) if start <= title[0] < end else ((start, end),))
    ]


def _stored_part(text: str, section: Section) -> str:
    content = text[section.content_start : section.content_end]
    if section.kept_as == section.key:
        return content
    return text[section.start : text.index("\n", section.start) + 1] + content
