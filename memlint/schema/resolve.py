"""What the engine works out as it loads: retired keys, which fields are required, and the fields it adds."""

from contextlib import suppress
from typing import Literal

from memlint.core.findings import quote
from memlint.schema import model
from memlint.schema.file import SchemaFile, Use
from memlint.schema.model import EntityType, Manifest, Record
from memlint.schema.partial import UNREAD, Unread, readable

# A package in a folder, and a sealed one with the format marker or without (`load_sealed_package` in loader.rs).
Tier = Literal["authored", "sealed", "legacy"]

# Each retired key, its successor, and the tiers that still read it.
_RETIRED: dict[type[Record], list[tuple[str, str | None, tuple[Tier, ...]]]] = {
    EntityType: [
        ("propagating_relationships", "no_self_loop_relationships", ("sealed", "legacy")),
        ("examples", None, ("sealed", "legacy")),
    ],
    model.Field: [("optional", "required", ("legacy",))],
    model.ExemplarRelation: [("to", "target", ("sealed", "legacy")), ("type", "rel_type", ("sealed", "legacy"))],
}


def resolve_manifest(manifest: Manifest) -> None:
    with suppress(Unread):
        for relation in manifest.relationships.definitions:
            if relation.name == manifest.alias_target_rel_type:
                relation.manual_authoring = "forbidden"


def resolve_type(file: SchemaFile, entity_type: EntityType, tier: Tier) -> None:
    for record in file.origins:
        for kind, retired in _RETIRED.items():
            if isinstance(record, kind):
                for key, successor, tiers in retired:
                    if key in vars(record):
                        _retire(file, record, key, successor, refused=tier not in tiers)
    if tier == "legacy":
        for field in readable(entity_type, "metadata_fields"):
            vars(field).setdefault("required", True)
    with suppress(Unread):
        entity_type.metadata_fields = (*model.LEADING_FIELDS, *entity_type.metadata_fields, *model.TRAILING_FIELDS)


def _retire(file: SchemaFile, record: Record, key: str, successor: str | None, *, refused: bool) -> None:
    """Move a retired key's value to its successor, even where it is refused, so that nothing else seems missing."""
    values = vars(record)
    value = values.pop(key)
    if refused and value is not UNREAD:
        if isinstance(value, bool):
            help = f"write `{successor}: {str(not value).lower()}`"
        else:
            help = f"change it to `{successor}`" if successor else "remove it, and give an `exemplar` if you want one"
        key_node, _ = file.keys(record)[key]
        file.refuse(key_node, quote(key), "the key is no longer supported", f"{help}, or run `memstead schema migrate`")
    if successor and values.get(successor, ()) == ():
        values[successor] = not value if isinstance(value, bool) else value
        if isinstance(value, tuple):
            file.uses += [Use("relation", node.text, node, record, key) for node in file.node(record, key).children]
