"""A package as far as it could be decoded, and the names that it declares."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

from memlint.data.yaml_nodes import Node
from memlint.schema.file import SchemaFile
from memlint.schema.model import EntityType, Field, Manifest, Relation, Section
from memlint.schema.partial import UNREAD, Unread, readable

Table = TypeVar("Table")
_UNDECLARED = "undeclared"


def _table(make: Callable[[Any], Table]) -> Callable[[Any], Table]:
    """Remember a method's result, or that it is unread: either way every reference asks for it."""

    @wraps(make)
    def remembered(self: Any) -> Table:
        if make not in self.tables:
            self.tables[make] = UNREAD
            self.tables[make] = make(self)
        if self.tables[make] is UNREAD:
            raise Unread
        table: Table = self.tables[make]
        return table

    return remembered


class Draft:
    def __init__(self, file: SchemaFile, manifest: Manifest) -> None:
        self.file = file
        self.manifest = manifest
        self.pin: str | None = None
        with suppress(Unread):
            self.pin = f"{manifest.name}@{manifest.version}"
        # By file stem, sorted.
        self.types: dict[str, TypeDraft] = {}
        self.tables: dict[object, Any] = {}

    def files(self) -> list[SchemaFile]:
        return [self.file, *(draft.file for draft in self.types.values())]

    def sections(self) -> list[tuple["TypeDraft", Section]]:
        return [(draft, section) for draft in self.types.values() for section in readable(draft.type, "sections")]

    @_table
    def relations(self) -> dict[str, Relation]:
        return {relation.name: relation for relation in self.manifest.relationships.definitions}

    @_table
    def listed_types(self) -> Collection[str]:
        return set(self.manifest.types)

    @_table
    def type_names(self) -> Collection[str]:
        return dict.fromkeys([*self.manifest.types, *self.types])

    @_table
    def all_types(self) -> list["TypeDraft"]:
        if any(name not in self.types for name in self.manifest.types):
            raise Unread
        return list(self.types.values())

    @_table
    def section_keys(self) -> Collection[str]:
        return {key: None for draft in self.all_types() for key in draft.section_keys()}

    @_table
    def enums(self) -> dict[str, dict[str, None]]:
        """For each key, the values that any type's enum field of that key allows."""
        enums: dict[str, dict[str, None]] = {}
        for draft in self.all_types():
            for field in draft.type.metadata_fields:
                if field.enum_values is not None:
                    enums.setdefault(field.key, {}).update(dict.fromkeys(field.enum_values))
        return enums


class TypeDraft:
    def __init__(self, package: Draft, stem: str, file: SchemaFile, entity_type: EntityType) -> None:
        self.package = package
        self.stem = stem
        self.file = file
        self.type = entity_type
        self.tables: dict[object, Any] = {}

    def refuse_key(self, at: Node, key: str, reason: str, known: Collection[str]) -> None:
        """Report a key that names nothing, or the wrong kind of thing. Only the first is one fault in all its uses."""
        group = _UNDECLARED
        with suppress(Unread):
            group = reason if key in self.all_keys() else _UNDECLARED
        self.file.refuse_name(at, key, reason, known, group)

    def lacks(self, key: str) -> bool:
        """Whether a use of the key has been reported because the type does not declare it."""
        return (_UNDECLARED, key) in self.file.unknown

    def is_listed(self) -> bool:
        return self.stem in self.package.listed_types()

    @_table
    def section_keys(self) -> Collection[str]:
        return {section.key: None for section in self.type.sections}

    @_table
    def fields(self) -> dict[str, Field]:
        """Of two fields with one key, the engine reads the first."""
        fields: dict[str, Field] = {}
        for field in self.type.metadata_fields:
            fields.setdefault(field.key, field)
        return fields

    @_table
    def all_keys(self) -> Collection[str]:
        return dict.fromkeys([*self.section_keys(), *self.fields()])

    @_table
    def updatable_keys(self) -> Collection[str]:
        return dict.fromkeys(["title", *self.all_keys()])

    @_table
    def enum_keys(self) -> Collection[str]:
        return {key: None for key, field in self.fields().items() if field.enum_values is not None}

    @_table
    def date_keys(self) -> Collection[str]:
        return {key: None for key, field in self.fields().items() if field.field_type == "date"}
