"""Markdown that lies in the mem's folder and was never meant as an entity."""

from typing import NamedTuple

from memlint.entity import ids
from memlint.entity.recovery.front_matter import mentions_type
from memlint.entity.recovery.recovery import Recovery


class StrayFile(NamedTuple):
    pass


def stray_file(recovery: Recovery) -> bool:
    reading = recovery.reading
    if "type" in reading.parsed.values or mentions_type(reading):
        return False
    path = ids.path_of(reading.id)
    declared = {section.key for entity_type in reading.schema.types.values() for section in entity_type.sections}
    is_hidden = any(part.startswith(".") for part in path.split("/"))
    has_section = any(section.key in declared for section in reading.parsed.sections)
    if has_section and not is_hidden and not path.rpartition("/")[2].isupper():
        return False
    recovery.add(StrayFile(), "misread", (0, len(reading.text)), state="stray")
    return True
