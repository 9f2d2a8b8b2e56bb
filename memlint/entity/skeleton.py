"""The first text of a new entity."""

import posixpath
from datetime import UTC, datetime

from memlint.entity.front_matter import written
from memlint.entity.layout import Layout
from memlint.schema.model import Field, is_stamped


def skeleton(layout: Layout, title: str) -> str:
    """A type's required fields and sections.

    What only the author can know is left empty, so that findings point at it. A placeholder could pass for a fact.
    """
    lines = ["---"]
    for key, field in layout.fields.items():
        if field.required or is_stamped(field):
            lines.append(f"{key}: {_first_value(field, layout)}")
    lines += ["---", "", f"# {title}"]
    for section in layout.required_sections:
        lines += ["", f"## {section.heading}"]
    return "\n".join(lines) + "\n"


def title_for(path: str) -> str:
    """The title that an entity's path suggests: `Tea cup` for `shelf/tea-cup`."""
    return posixpath.basename(path).replace("-", " ").capitalize()


def _first_value(field: Field, layout: Layout) -> str:
    if field.key == "type":
        return written(layout.name)
    if is_stamped(field):
        return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if not field.default_value:
        return ""
    return written(field.default_value) if field.field_type == "string" else field.default_value
