"""The schema format, described once. These classes are what a package loads into, and what it is checked against.

An attribute is a YAML key, and one with no default is required. The marks on a type say what else must hold:
`decode` reads the first five below, and `references` and `bounds` the rest, which are mostly plain words.
"""

# Annotations stay text until a package is decoded, which keeps this import cheap.
from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

# Required in YAML, although it has a default here because the built-ins omit it.
REQUIRED = "required"
# Null is allowed, and means absent.
NULLABLE = "nullable"
# No check of a mem reads it, so the built-ins omit it.
UNUSED = "unused"
# Refused in an authored package, and translated in a sealed one.
RETIRED = "retired"
# An integer of 64 bits instead of 32.
WIDE = "wide"

# A list that needs at least one member.
FILLED = "filled"
RelationName = Annotated[str, "relation"]
TypeName = Annotated[str, "type"]
SectionKey = Annotated[str, "section"]
FieldKey = Annotated[str, "field"]
EnumFieldKey = Annotated[str, "enum field"]
CheckKind = Annotated[str, "check kind"]
CHECK_KIND_PATTERN = "verification|conformance|x-(?!-)[a-z0-9-]+(?<!-)"


class ValueOf:
    """Marks a value of the field that the sibling key names. It must be in that field's enum, if it has one."""

    def __init__(self, key: str) -> None:
        self.key = key


class Needs:
    """Marks a key that is refused without its sibling."""

    def __init__(self, key: str) -> None:
        self.key = key


Prose = Annotated[str, UNUSED, REQUIRED]
Weight = Annotated[float, UNUSED, REQUIRED]
Grade = Literal["warn", "block"]


class Record:
    """A YAML mapping. An instance holds the keys that were given, and its class the defaults."""

    def __init__(self, **keys: Any) -> None:
        self.__dict__ = keys

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


class Relation(Record):
    name: str
    description: Prose = ""
    when_to_use: Annotated[str | None, UNUSED] = None
    default_weight: Weight = 0
    per_edge_description: Literal["forbidden", "optional", "required"] = "forbidden"
    acyclic: bool = False
    derivation: bool = False
    source_types: tuple[TypeName, ...] = ()
    target_types: tuple[TypeName, ...] = ()
    cardinality_per_source: Literal["1", "0..1", "1..N", "0..N"] | None = None
    manual_authoring: Literal["allow", "warn", "forbidden"] = "allow"


class CrossMemRelation(Relation):
    # These are types of the other schema.
    target_types: tuple[str, ...] = ()


class CrossMemEntry(Record):
    to_schema: Annotated[str, "schema name or *"]
    definitions: tuple[CrossMemRelation, ...]


class Support(Record):
    relationships: Annotated[tuple[RelationName, ...], FILLED]
    direction: Literal["out", "in"]
    terminal_types: tuple[TypeName, ...]


class Labelling(Record):
    attack: Annotated[tuple[RelationName, ...], FILLED]
    support: Support | None = None


class Relationships(Record):
    mode: Literal["strict", "open"]
    definitions: tuple[Relation, ...]
    acyclic_sets: tuple[tuple[RelationName, ...], ...] = ()
    labelling: Labelling | None = None


class Community(Record):
    resolution: float
    seed: int


class Guidance(Record):
    avoid: str | None = None
    goal: str | None = None


class Manifest(Record):
    name: Annotated[str, "schema name"]
    version: Annotated[str, "version"]
    description: Prose = ""
    when_to_use: Prose = ""
    system_message: Annotated[str | None, UNUSED] = None
    types: tuple[str, ...]
    relationships: Relationships
    community: Annotated[Community, UNUSED, REQUIRED] = Community(resolution=1, seed=0)
    default_writing_guidance: Annotated[Guidance | None, UNUSED] = None
    cross_mem_relationships: tuple[CrossMemEntry, ...] = ()
    alias_target_rel_type: RelationName | None = None


class Table(Record):
    columns: tuple[str, ...]
    column_patterns: Mapping[str, Annotated[str, "format pattern"]] = {}


class Section(Record):
    key: str
    heading: str
    required: bool = False
    load_bearing: Annotated[bool | None, UNUSED] = None
    search_weight: Weight = 0
    catch_all: bool = False
    write_rules: Annotated[tuple[str, ...], UNUSED] = ()
    description: Annotated[str | None, UNUSED] = None
    content: Annotated[str, "expression"] | None = None
    item_pattern: Annotated[str, "format pattern"] | None = None
    table: Table | None = None
    example: Annotated[str | None, UNUSED] = None
    format_severity: Grade = "block"


class Field(Record):
    key: str
    description: Prose = ""
    field_type: Literal["string", "number", "date", "boolean"]
    default_value: Annotated[str | None, "in own enum"] = None
    enum_values: tuple[str, ...] | None = None
    required: Annotated[bool, NULLABLE] = False
    optional: Annotated[bool | None, RETIRED] = None
    init_timestamp: bool = False
    auto_timestamp: bool = False
    serialization: Literal["default", "csv_array", "omit_when_falsy"] = "default"
    filterable: Annotated[Literal["none", "equality", "range"], UNUSED] = "none"
    value_pattern: Annotated[str, "pattern"] | None = None


class RequiredOutgoing(Record):
    relationships: tuple[RelationName, ...]
    cardinality: Literal["at_least_one"]
    severity: Grade = "warn"
    when_field: Annotated[EnumFieldKey | None, Needs("when_value")] = None
    when_value: Annotated[str | None, Needs("when_field"), ValueOf("when_field")] = None


class MustReach(Record):
    relationships: Annotated[tuple[RelationName, ...], FILLED]
    direction: Literal["out", "in"]
    terminal_types: Annotated[tuple[TypeName, ...], FILLED]
    max_depth: Annotated[int, "depth"] | None = None
    severity: Annotated[Grade, "warn only"] = "warn"


class Threshold(Record):
    at_least: Annotated[int, WIDE]
    level: Literal["notice", "warn"]


class Signal(Record):
    name: Annotated[str, "signal name"]
    kind: Literal["edge_load"]
    relationships: Annotated[tuple[RelationName, ...], FILLED]
    direction: Literal["out", "in"]
    neighbour_field: Annotated[str | None, Needs("neighbour_value")] = None
    neighbour_value: Annotated[str | None, Needs("neighbour_field")] = None
    thresholds: Annotated[tuple[Threshold, ...], FILLED]


class RequiresWhen(Record):
    kind: Literal["requires_when"]
    field: Annotated[str, "section or field"]
    when_field: FieldKey
    when_value: Annotated[str, ValueOf("when_field")]
    severity: Grade = "warn"


class Unique(Record):
    kind: Literal["unique"]
    fields: Annotated[tuple[FieldKey, ...], FILLED]
    severity: Grade = "block"


class EnumFromNeighbour(Record):
    kind: Literal["enum_from_neighbour"]
    field: FieldKey
    rel_type: RelationName
    section: Annotated[str, "section of any type"]
    severity: Grade = "warn"


class StatusPropagation(Record):
    kind: Literal["status_propagation"]
    field: FieldKey
    value: Annotated[str, ValueOf("field")]
    rel_type: RelationName | None = None
    rel_types: Annotated[tuple[RelationName, ...], FILLED] | None = None
    direction: Literal["incoming", "outgoing"]
    severity: Annotated[Grade, "warn only"] = "warn"


class TransitionRequiresChecks(Record):
    kind: Literal["transition_requires_checks"]
    field: FieldKey
    to_value: Annotated[str, ValueOf("field")]
    relationships: Annotated[tuple[RelationName, ...], FILLED]
    direction: Literal["incoming", "outgoing"]
    min_related: Annotated[int, WIDE] = 0
    severity: Grade = "block"


class TransitionRequiresSelfCheck(Record):
    kind: Literal["transition_requires_self_check"]
    field: FieldKey
    to_value: Annotated[str, ValueOf("field")]
    check_kind: CheckKind
    severity: Grade = "block"


Constraint = (
    RequiresWhen
    | Unique
    | EnumFromNeighbour
    | StatusPropagation
    | TransitionRequiresChecks
    | TransitionRequiresSelfCheck
)


class DueGate(Record):
    relationships: Annotated[tuple[RelationName, ...], FILLED]
    direction: Literal["out", "in"]
    status_field: Annotated[str, "not blank"]
    open_values: Annotated[tuple[str, ...], FILLED]


class Due(Record):
    date_field: Annotated[str, "date field"]
    offset_days: int = 0
    status_field: EnumFieldKey
    open_values: Annotated[tuple[Annotated[str, ValueOf("status_field")], ...], FILLED]
    lead_section: SectionKey | None = None
    unless_open_via: DueGate | None = None


class Resolution(Record):
    condition_section: SectionKey
    status_field: Annotated[EnumFieldKey | None, Needs("open_values")] = None
    open_values: Annotated[tuple[Annotated[str, ValueOf("status_field")], ...], Needs("status_field")] = ()
    check_kind: CheckKind | None = None


class ExemplarRelation(Record):
    target: str | None = None
    rel_type: str | None = None
    to: Annotated[str | None, RETIRED] = None
    type: Annotated[str | None, RETIRED] = None
    description: str | None = None


class Exemplar(Record):
    title: str
    metadata: Mapping[str, str] = {}
    sections: Mapping[str, str] = {}
    relations: tuple[ExemplarRelation, ...] = ()


class EntityType(Record):
    name: str
    description: Prose = ""
    when_to_use: Prose = ""
    boundaries: Annotated[tuple[str, ...], UNUSED] = ()
    exemplar: Annotated[Exemplar | None, UNUSED] = None
    examples: Annotated[object, NULLABLE, RETIRED] = None
    system_message: Annotated[str | None, UNUSED] = None
    sections: tuple[Section, ...]
    # Once loaded, these include the fields that the engine injects.
    metadata_fields: tuple[Field, ...]
    title_weight: Weight = 0
    text_fields: Annotated[tuple[SectionKey, ...], UNUSED, REQUIRED] = ()
    hierarchy_relationship: RelationName
    last_resort: bool = False
    edge_weight_overrides: Annotated[Mapping[RelationName, float], UNUSED] = {}
    no_self_loop_relationships: tuple[RelationName, ...] = ()
    propagating_relationships: Annotated[tuple[str, ...] | None, RETIRED] = None
    leaf: bool = False
    updatable_fields: tuple[Annotated[str, "section, field or title"], ...]
    health_required_fields: tuple[Annotated[str, "section or field"], ...]
    staleness_threshold_days: int
    write_rules: Annotated[tuple[str, ...], UNUSED, REQUIRED] = ()
    required_outgoing: tuple[RequiredOutgoing, ...] = ()
    must_reach: tuple[MustReach, ...] = ()
    signals: tuple[Signal, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    due: Due | None = None
    resolution: Resolution | None = None


LEADING_FIELDS = (
    Field(key="type", field_type="string", required=True),
    Field(key="created_date", field_type="date", required=True, init_timestamp=True),
    Field(key="last_modified", field_type="date", required=True, auto_timestamp=True),
)
TRAILING_FIELDS = (Field(key="tags", field_type="string", serialization="csv_array"),)


class Schema:
    """A package that loaded."""

    def __init__(self, manifest: Manifest, types: Mapping[str, EntityType], fingerprint: str) -> None:
        self.name = manifest.name
        self.pin = f"{manifest.name}@{manifest.version}"
        self.manifest = manifest
        self.types = dict(sorted(types.items()))
        self.relations = {relation.name: relation for relation in manifest.relationships.definitions}
        self.fingerprint = fingerprint


def is_stamped(field: Field) -> bool:
    """Whether the engine fills in the time by itself."""
    return field.init_timestamp or field.auto_timestamp


def must_be_given(field: Field) -> bool:
    """Whether the field is required, and the engine has neither a default nor a time to fill in."""
    return field.required and field.default_value is None and not is_stamped(field)


def section_key(heading: str) -> str:
    """The key under which the engine files a heading."""
    return heading.lower().replace(" ", "_")
