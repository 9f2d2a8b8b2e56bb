"""A random workspace of many entities: built-in and custom schemas, several mems, and ledgers."""

import hashlib
import json
from pathlib import Path
from random import Random
from typing import Any

from differential.entity_mutations import PROSE, Mutator
from memlint.ledgers import CHANGES, CHECKS, CONDITIONS
from memlint.schema import builtin, package
from memlint.schema.model import EntityType, Field, Schema
from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from tests.support import mount, workspace, write

MEMS = ("kb", "shed", "tool-shed", "home-garden", "yard", "library")
_RELATIONS = ("PART_OF", "REFERENCES", "NEEDS", "HELPS", "FOLLOWS", "BLOCKS", "VERIFIES")
_TYPES = ("task", "plan", "goal")
_STATES = ("open", "done", "dropped")
_PEOPLE = ("first", "second", "third", None)


def build(root: Path, random: Random, size: int, pins: list[str], damage: float) -> set[str]:
    """Write about `size` entities. `pins` are for the first three mems. Returns the ids of the undamaged."""
    schemas = [*map(builtin.load, pins), *(_custom(root, name, random) for name in ("chores", "errands"))]
    schemas.append(random.choice(schemas))
    mounts = [
        mount(name, name, schema.pin, capability="read-only" if name == "library" else "write")
        for name, schema in zip(MEMS, schemas, strict=True)
        if schema
    ]
    grants = "".join(f"{name} = {json.dumps(random.choice(['*', '*', random.sample(MEMS, 3)]))}\n" for name in MEMS)
    workspace(root, {}, random.sample(mounts, len(mounts)), grants)
    paths = [
        random.choice(["e{}", "e{}", "e{}", "deep/e{}", "é{}", "a--e{}"]).format(n) for n in range(size // len(MEMS))
    ]
    mutator, texts, undamaged = Mutator(random), {}, set()
    for name, schema in zip(MEMS, schemas, strict=True):
        assert schema
        for index, path in enumerate(paths):
            # Near targets make cycles and chains likely.
            near = paths[max(0, index - 4) : index + 3]
            mutator.targets = [
                *(f"{name}:{one}" if "--" in one else one for one in near),
                f"{random.choice(MEMS)}:{path}",
            ]
            text = _entity(random.choice(list(schema.types.values())), schema, mutator)
            if random.random() < damage:
                text = mutator.damage(text)
            else:
                undamaged.add(f"{name}--{path}")
            texts[name, path] = text
    write(root, {f"{name}/{path}.md": text for (name, path), text in texts.items()})
    write(root, _ledgers(texts, random))
    return undamaged


def _entity(declared: EntityType, schema: Schema, mutator: Mutator) -> str:
    random = mutator.random
    mutator.relations = random.choices([name for name in schema.relations if name != "_default"], k=3)
    mutator.headings = [section.heading for section in declared.sections]
    given = [field for field in declared.metadata_fields[1:-1] if field.required or random.random() < 0.6]
    lines = ["---", f"type: {declared.name}", *(f"{field.key}: {_value(field, mutator)}" for field in given), "---"]
    lines += ["", mutator.fill("# Title @")]
    rows = [mutator.fill("- **$**: [[%]]") for _ in range(random.randint(0, 3))]
    for section in declared.sections:
        if section.required or random.random() < 0.4:
            blocks = [
                mutator.sample([*PROSE, *["- red\n- green", "Plain @."] * 8]) for _ in range(random.randint(1, 2))
            ]
            if schema.manifest.alias_target_rel_type and random.random() < 0.2:
                target = mutator.fill("[[%]]")
                blocks.insert(0, f"See {target}.")
                rows.append(f"- **{schema.manifest.alias_target_rel_type}**: {target}")
            lines += ["", f"## {section.heading}", "\n\nText.\n\n".join(blocks)]
    return "\n".join([*lines, *(["", "## Relationships", *rows] if rows else []), ""])


def _value(field: Field, mutator: Mutator) -> str:
    if field.enum_values:
        return mutator.random.choice(field.enum_values)
    samples = {
        "date": ["2026-03-01", "2026-03-01T09:00:00Z"],
        "number": ["1", "02", "2.50", "1e3", "-4"],
        "boolean": ["true", "false"],
        "string": ["red", "green", "blue", "@", "@: @", "[@] @"],
    }
    return mutator.sample(samples[field.field_type])


def _custom(root: Path, name: str, random: Random) -> Schema | None:
    """Install a schema with random relations and obligations."""
    prose = {"description": "Text.", "when_to_use": "Text."}
    wildcard = {"to_schema": "*", "definitions": [_relation("REFERENCES", random)]}
    named = {"to_schema": "chores", "definitions": [_relation(one, random) for one in random.sample(_RELATIONS, 4)]}
    manifest = {
        **{"name": name, "version": "1.0.0", **prose, "types": _TYPES, "community": {"resolution": 1, "seed": 1}},
        "alias_target_rel_type": "REFERENCES",
        "cross_mem_relationships": random.sample([wildcard, named], random.randint(0, 2)),
        "relationships": {
            "mode": random.choice(["strict", "open"]),
            "definitions": [_relation(one, random) for one in (*_RELATIONS, "_default")],
            "acyclic_sets": random.choice([[], [["FOLLOWS", "BLOCKS"]]]),
        },
    }
    files = {
        "schema.yaml": manifest,
        **{f"types/{one}.yaml": {"name": one, **prose, **_type(random)} for one in _TYPES},
    }
    folder = write(
        root / ".memstead/schemas" / f"{name}@1.0.0", {path: json.dumps(data) for path, data in files.items()}
    )
    return package.load(Folder(str(folder), Disk()), list(files), "installed").schema


def _relation(name: str, random: Random) -> dict[str, Any]:
    ends = {key: random.sample(_TYPES, 2) for key in ("source_types", "target_types") if random.random() < 0.15}
    posture = random.choice(["forbidden", "optional", "optional", "optional", "required"])
    usual = {"name": name, "description": "Text.", "default_weight": 1}
    return {**usual, **ends, "per_edge_description": posture, "acyclic": random.random() < 0.3}


def _type(random: Random) -> dict[str, Any]:
    def some() -> list[str]:
        return random.sample(_RELATIONS, random.randint(1, 4))

    def few(*options: dict[str, Any]) -> list[dict[str, Any]]:
        return [option for option in options if random.random() < 0.5]

    pick, state = random.choice, {"field": "state"}
    when = {"when_field": "state", "when_value": pick(_STATES)}
    way, long_way = {"direction": pick(["in", "out"])}, {"direction": pick(["incoming", "outgoing"])}
    neighbour = pick([{}, {"neighbour_field": "state", "neighbour_value": "open"}])
    levels = [{"at_least": 1, "level": "notice"}, {"at_least": 2, "level": "warn"}]
    content = pick([{}, {"content": "(paragraph | list)+"}, {"content": "list(bullet)", "item_pattern": r"[a-z]+"}])
    sections = [
        {"key": "summary", "heading": "Summary", "required": True},
        {"key": "next_steps", "heading": "Next Steps", **content},
        {"key": "notes", "heading": "Notes", "catch_all": True, **pick([{}, {}, {"content": "paragraph*"}])},
    ]
    fields = [
        {"key": "state", "field_type": "string", "enum_values": _STATES, "required": True},
        {
            "key": "colour",
            "field_type": "string",
            **pick([{}, {"value_pattern": r"\w+", "serialization": "csv_array"}]),
        },
        {"key": "size", "field_type": "number"},
        {"key": "urgent", "field_type": "boolean"},
    ]
    return {
        "sections": [{**section, "search_weight": 1} for section in sections],
        "metadata_fields": [{**field, "description": "Text."} for field in fields],
        **{"title_weight": 1, "hierarchy_relationship": "PART_OF", "staleness_threshold_days": 9},
        **{key: [] for key in ("text_fields", "updatable_fields", "health_required_fields", "write_rules")},
        "required_outgoing": few({"relationships": some(), "cardinality": "at_least_one", **pick([{}, when])}),
        "must_reach": few({"relationships": some(), **way, "terminal_types": [pick(_TYPES)], "max_depth": pick([None, 1, 2])}),
        "signals": few({"name": "load", "kind": "edge_load", "relationships": some(), **way, **neighbour, "thresholds": levels}),
        "constraints": few(
            {"kind": "requires_when", "field": pick(["size", "next_steps", "notes"]), **when},
            {"kind": "unique", "fields": pick([["colour"], ["colour", "size"]])},
            {"kind": "enum_from_neighbour", "field": "colour", "rel_type": pick(_RELATIONS), "section": pick(["summary", "notes"])},
            {"kind": "status_propagation", **state, "value": "dropped", "rel_types": some()[:2], **long_way},
            {"kind": "transition_requires_checks", **state, "to_value": "done", "relationships": some(), **long_way, "min_related": pick([0, 1])},
            {"kind": "transition_requires_self_check", **state, "to_value": "done", "check_kind": pick(["verification", "x-review"])},
        ),
    }  # fmt: skip


def _ledgers(texts: dict[tuple[str, str], str], random: Random) -> dict[str, str]:
    lines: dict[str, list[dict[str, Any]]] = {}
    for (mem, path), text in texts.items():
        entity, pick = {"entity": f"{mem}--{path}"}, random.choice
        for _ in range(random.randint(0, 2)):
            change = {
                "ts": f"2026-03-0{random.randint(1, 4)}T09:00:00.000Z",
                "kind": "update",
                "identity": pick(_PEOPLE),
            }
            lines.setdefault(f"{mem}/{CHANGES}", []).append({**entity, **change})
            digest = hashlib.sha256(text.encode()).hexdigest()[:16]
            check = {
                **{"ts": 1, "actor": "cli", "identity": pick(_PEOPLE), "entity_hash": pick([digest] * 5 + ["0"])},
                "verdict": pick(["ok", "ok", "ok", "failed"]),
                "role": pick(["checker", "checker", "verifier", "author", "unspecified"]),
                "kind": pick([None, None, "verification", "conformance", "x-review", "other"]),
                "finding": pick([None] * 5 + [{"code": pick(CONDITIONS), "message": "Known."}]),
            }
            lines.setdefault(CHECKS, []).append({**entity, **check})
    return {path: "".join(json.dumps(record) + "\n" for record in records) for path, records in lines.items()}
