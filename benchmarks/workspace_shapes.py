"""The awkward shapes of all but entities: mounts, schemas, ledgers, anchors, archives and settings."""

import json
from collections.abc import Callable

from tests.support import PIN, memo, mount

Files = dict[str, str]


def _mounted(mounts: list[dict[str, object]]) -> Files:
    return {".memstead/state/mounts.json": json.dumps({"format": "memstead-mounts-3", "mounts": mounts})}


def _many_mounts(size: int) -> Files:
    entities = {f"m{n}/pot.md": memo() for n in range(size)}
    return entities | _mounted([mount(f"m{n}", f"m{n}") for n in range(size)])


def _bare_mems(size: int) -> Files:
    files = {}
    for n in range(size):
        files[f"m{n}/.memstead/config.json"] = json.dumps({"format": 1, "schema": PIN})
        files[f"m{n}/pot.md"] = memo()
    return files


def _schema(types: list[str], **more: object) -> Files:
    """A package whose types are alike, pinned by a mem in `kb/`. JSON is YAML too."""
    definitions = [{"name": name, "description": "d", "default_weight": 1.0} for name in ("PART_OF", "_default")]
    manifest = {
        "name": "kit",
        "version": "0.1.0",
        "description": "d",
        "when_to_use": "w",
        "types": types,
        "relationships": {"mode": "strict", "definitions": definitions},
        "community": {"resolution": 1.0, "seed": 7},
    }
    definition = {
        "description": "d",
        "when_to_use": "w",
        "sections": [{"key": "text", "heading": "Text", "search_weight": 1.0, "catch_all": True}],
        "metadata_fields": [{"key": "heat", "description": "d", "field_type": "string"}],
        "title_weight": 1.0,
        "text_fields": ["text"],
        "hierarchy_relationship": "PART_OF",
        "updatable_fields": ["title", "text", "heat"],
        "health_required_fields": [],
        "staleness_threshold_days": 365,
        "write_rules": [],
    }
    folder = ".memstead/schemas/kit@0.1.0"
    files = {f"{folder}/types/{name}.yaml": json.dumps({"name": name, **definition, **more}) for name in types}
    files[f"{folder}/schema.yaml"] = json.dumps(manifest)
    return files | _mounted([mount("kb", "kb", "kit@0.1.0")])


def _note(fields: str = "", text: str = "Text.") -> str:
    dates = "created_date: 2026-03-01T09:00:00Z\nlast_modified: 2026-03-02T09:00:00Z\n"
    return f"---\ntype: note\n{dates}{fields}---\n\n# Note\n\n## Text\n{text}\n"


def _misspelt_values(size: int) -> Files:
    constraint = {"kind": "enum_from_neighbour", "field": "heat", "rel_type": "PART_OF", "section": "text"}
    files = _schema(["note"], constraints=[constraint])
    files["kb/scale.md"] = _note(text="\n".join(f"- level {n}" for n in range(size)))
    for n in range(size):
        files[f"kb/e{n}.md"] = _note(f"heat: levl {n}\n", "Text.\n\n## Relationships\n- **PART_OF**: [[scale]]")
    return files


def _large_package(size: int) -> Files:
    types = ["note", *(f"type{n}" for n in range(size // 40))]
    return _schema(types, write_rules=["A rule."] * 200) | {"kb/pot.md": _note()}


def _ledgers(size: int) -> Files:
    lines = "".join(json.dumps({"entity": f"kb--e{n}"}) + "\n" for n in range(10 * size))
    return {".memstead/changes.jsonl": lines, ".memstead/state/checks/checks.jsonl": lines}


def _anchors(size: int) -> Files:
    anchor = {"artifact": "src/pot.rs", "grain": "file", "class": "anchored", "hash_stability": "stable", "hash": "0"}
    entities = {f"kb--e{n}": [anchor] for n in range(size)}
    return {".memstead/anchors.json": json.dumps({"version": 1, "entities": entities})}


WORKSPACE_SHAPES: dict[str, Callable[[int], Files]] = {
    "misspelt values of `enum_from_neighbour`": _misspelt_values,
    "mounts": lambda n: _many_mounts(n // 4),
    "ledgers": _ledgers,
    "anchors": _anchors,
    "a dotted TOML key": lambda n: {
        ".memstead/workspace.toml": 'format = "memstead-git-branch-2"\n' + "a." * n + "a=1"
    },
    "a schema package": _large_package,
}
# These lie in a folder that is no workspace.
BARE_SHAPES: dict[str, Callable[[int], Files]] = {"bare mems": lambda n: _bare_mems(n // 4)}
