"""Markdown that lies in the mem's folder and was never made an entity."""

from typing import NamedTuple

from memlint.entity import ids
from memlint.entity.recovery.front_matter import mentions_type
from memlint.entity.recovery.recovery import Recovery
from memlint.schema.model import LEADING_FIELDS


class StrayFile(NamedTuple):
    # Whether its name makes it a part of the repository, such as `AGENTS.md`, and not somebody's note.
    is_furniture: bool


def stray_file(recovery: Recovery) -> bool:
    reading = recovery.reading
    if mentions_type(reading) or any(field.key in reading.parsed.values for field in LEADING_FIELDS):
        return False
    *folders, name = ids.path_of(reading.id).split("/")
    is_hidden = any(part.startswith(".") for part in (*folders, name))
    is_furniture = is_hidden or (name.isupper() and not any(map(str.isdigit, name)))
    declared = {section.key for entity_type in reading.schema.types.values() for section in entity_type.sections}
    if not is_furniture and not declared.isdisjoint(reading.first_sections):
        return False
    recovery.add(StrayFile(is_furniture), "misread", (0, len(reading.text)), state="stray")
    return True
