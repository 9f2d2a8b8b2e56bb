"""Custom schemas with random relations and obligations, for the random entities to be checked against."""

import json
from pathlib import Path
from random import Random
from typing import Any

from memlint.schema import package
from memlint.schema.model import Schema
from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from tests.support import write

_RELATIONS = ("PART_OF", "REFERENCES", "NEEDS", "HELPS", "FOLLOWS", "BLOCKS", "VERIFIES")
_TYPES = ("task", "plan", "goal")
_STATES = ("open", "done", "dropped")


def install(root: Path, name: str, random: Random) -> Schema | None:
    prose = {"description": "Text.", "when_to_use": "Text."}
    wildcard = {"to_schema": "*", "definitions": [_relation("REFERENCES", random)]}
    named = {"to_schema": "chores", "definitions": [_relation(one, random) for one in random.sample(_RELATIONS, 4)]}
    manifest = {
        "name": name,
        "version": "1.0.0",
        **prose,
        "types": _TYPES,
        "community": {"resolution": 1, "seed": 1},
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
    return package.load(Folder(str(folder), Disk()), list(files), "authored").schema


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
        "title_weight": 1,
        "hierarchy_relationship": "PART_OF",
        "staleness_threshold_days": 9,
        **{key: [] for key in ("text_fields", "updatable_fields", "health_required_fields", "write_rules")},
        "required_outgoing": few({"relationships": some(), "cardinality": "at_least_one", **pick([{}, when])}),
        "must_reach": few(
            {"relationships": some(), **way, "terminal_types": [pick(_TYPES)], "max_depth": pick([None, 1, 2])}
        ),
        "signals": few(
            {"name": "load", "kind": "edge_load", "relationships": some(), **way, **neighbour, "thresholds": levels}
        ),
        "constraints": few(
            {"kind": "requires_when", "field": pick(["size", "next_steps", "notes"]), **when},
            {"kind": "unique", "fields": pick([["colour"], ["colour", "size"]])},
            {
                "kind": "enum_from_neighbour",
                "field": "colour",
                "rel_type": pick(_RELATIONS),
                "section": pick(["summary", "notes"]),
            },
            {"kind": "status_propagation", **state, "value": "dropped", "rel_types": some()[:2], **long_way},
            {
                "kind": "transition_requires_checks",
                **state,
                "to_value": "done",
                "relationships": some(),
                **long_way,
                "min_related": pick([0, 1]),
            },
            {
                "kind": "transition_requires_self_check",
                **state,
                "to_value": "done",
                "check_kind": pick(["verification", "x-review"]),
            },
        ),
    }
