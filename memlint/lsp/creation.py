"""The entity that a dangling link asks for: where its file goes, the types it may have, and its first text."""

import posixpath
from datetime import UTC, datetime

from memlint.entity import ids
from memlint.entity.front_matter import written
from memlint.entity.layout import Layout, layout_for
from memlint.graph.graph import Node
from memlint.project.project import Project
from memlint.schema.model import is_stamped
from memlint.sources.disk import resolve


def location_for(project: Project, id: str) -> str | None:
    """None unless the entity is missing, and a file that memlint may write would make it."""
    mem, path = project.graph.mems.get(ids.mem_of(id)), ids.path_of(id)
    if not (mem and project.graph.is_missing(id) and ids.is_linkable(path)):
        return None
    location = mem.source.location(f"{path}.md")
    # The engine follows no symlink inside a mem.
    return location if project.writable(location) and resolve(location) == location else None


def layouts_for(project: Project, source: Node, id: str) -> list[Layout]:
    """The types that the source's rows may point at, its own type first."""
    schema = project.graph.mems[ids.mem_of(id)].schema
    names = sorted(schema.types, key=lambda name: name != source.summary.type)
    for rel_type, target, _ in source.summary.rows:
        if target == id and (relation := project.graph.verdict(source, rel_type, id).relation):
            names = [name for name in names if name in (relation.target_types or names)]
    return [layout_for(schema, name) for name in names]


def first_text(id: str, layout: Layout) -> str:
    """What only the author can know is left empty, and the findings on the new file point at it."""
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    lines = ["---"]
    for key, field in layout.fields.items():
        if key == "type":
            lines.append(f"type: {written(layout.name)}")
        elif is_stamped(field):
            lines.append(f"{key}: {now}")
        elif field.required:
            value = field.default_value or ""
            lines.append(f"{key}: {written(value) if value and field.field_type == 'string' else value}")
    lines += ["---", "", f"# {posixpath.basename(ids.path_of(id)).replace('-', ' ').capitalize()}"]
    for section in layout.required_sections:
        lines += ["", f"## {section.heading}"]
    return "\n".join([*lines, ""])
