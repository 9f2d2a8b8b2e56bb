"""The names that seem to have changed between two schemas: wherever one has gone and one has come."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from memlint.schema.model import EntityType, Schema


class Renamed(NamedTuple):
    """What one `memlint rename` is to do."""

    kind: str
    old: str
    new: str
    # For a value, its field's key in the new schema.
    field: str | None = None
    # Only entities of this type, by its new name, change.
    type: str | None = None


@lru_cache(maxsize=64)
def renamed_between(old: Schema, new: Schema) -> list[Renamed]:
    """In an order in which the renames can be made. Only the schema's author knows whether they are renames."""
    types = _swap(old.types, new.types)
    pairs = [(before, new.types.get(types.get(name, name))) for name, before in old.types.items()]
    by_type = {after.name: list(_within(before, after)) for before, after in pairs if after}
    found = [Renamed("type", *pair) for pair in types.items()]
    for name, changes in by_type.items():
        for change in changes:
            others = (after for before, after in pairs if after and _has(before, change))
            is_general = all(change in by_type[other.name] for other in others)
            found.append(change if is_general else change._replace(type=name))
    found += [Renamed("relation", *pair) for pair in _swap(old.relations, new.relations).items()]
    return list(dict.fromkeys(found))


def _within(old: EntityType, new: EntityType) -> Iterator[Renamed]:
    old_headings, new_headings = ({one.key: one.heading for one in side.sections} for side in (old, new))
    for gone, come in _swap(old_headings, new_headings).items():
        yield Renamed("section", old_headings[gone], new_headings[come])
    old_fields, new_fields = ({one.key: one for one in side.metadata_fields} for side in (old, new))
    keys = _swap(old_fields, new_fields)
    for gone, come in keys.items():
        yield Renamed("field", gone, come)
    for key, before in old_fields.items():
        if after := new_fields.get(keys.get(key, key)):
            for gone, come in _swap(before.enum_values or (), after.enum_values or ()).items():
                yield Renamed("value", gone, come, after.key)


def _has(entity_type: EntityType, change: Renamed) -> bool:
    """Whether a type of the old schema has the name that changes."""
    if change.kind == "section":
        return any(section.heading == change.old for section in entity_type.sections)
    if change.kind == "field":
        return any(field.key == change.old for field in entity_type.metadata_fields)
    return any(field.key == change.field for field in entity_type.metadata_fields)


def _swap(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """The name that has gone and the one that has come, if there is just one of each."""
    gone, come = set(old) - set(new), set(new) - set(old)
    return {gone.pop(): come.pop()} if len(gone) == len(come) == 1 else {}
