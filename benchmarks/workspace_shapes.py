"""The awkward shapes of all but entities: mounts, schemas, ledgers, anchors, archives and settings."""

import io
import json
import zipfile
from collections.abc import Callable, Sequence

from memlint.core import limits
from tests.support import PIN, memo, mount

Files = dict[str, str | bytes]
_TEXT = {"key": "text", "heading": "Text", "search_weight": 1.0, "catch_all": True}
_HEAT = {"key": "heat", "description": "d", "field_type": "string"}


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


def _schema(types: list[str], relations: Sequence[str] = (), **more: object) -> Files:
    """A package whose types are alike, pinned by a mem in `kb/`. JSON is YAML too."""
    names = ["PART_OF", "_default", *relations]
    definitions = [{"name": name, "description": "d", "default_weight": 1.0} for name in names]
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
        "sections": [_TEXT],
        "metadata_fields": [_HEAT],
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


def stale_acknowledgements(size: int) -> Files:
    check = {"ts": 1, "verdict": "failed", "entity_hash": "0", "actor": "cli", "role": "checker"}
    finding = {"code": "SIGNAL_WARN", "message": "Known"}
    lines = (json.dumps({"entity": f"kb--e{n}", "finding": finding, **check}) + "\n" for n in range(size))
    return {".memstead/state/checks/checks.jsonl": "".join(lines)}


def anchors(size: int, grain: str = "file") -> Files:
    anchor = {"artifact": "src/pot.rs", "grain": grain, "class": "anchored", "hash_stability": "stable", "hash": "0"}
    entities = {f"kb--e{n}": [anchor] for n in range(size)}
    return {".memstead/anchors.json": json.dumps({"version": 1, "entities": entities}, indent=2)}


def misspelt_sections(size: int, declared: int = limits.SCHEMA_NAMES) -> Files:
    more = [{"key": f"p{n}", "heading": f"P{n}", "search_weight": 1.0, "required": True} for n in range(1, declared)]
    headings = "".join(f"\n## Q{n}\nText." for n in range(size))
    return _schema(["note"], sections=[_TEXT, *more]) | {"kb/pot.md": _note(text=f"Text.{headings}")}


def misspelt_fields(size: int, declared: int = limits.SCHEMA_NAMES) -> Files:
    more = [{**_HEAT, "key": f"key{n}", "required": True} for n in range(1, declared)]
    fields = "".join(f"kye{n}: a\n" for n in range(size))
    return _schema(["note"], metadata_fields=[_HEAT, *more]) | {"kb/pot.md": _note(fields)}


def misspelt_relations(size: int, declared: int = limits.SCHEMA_NAMES) -> Files:
    files = _schema(["note"], [f"REL_{n}" for n in range(2, declared)])
    rows = "".join(f"\n- **RLE_{n}**: [[pot]]" for n in range(size))
    return files | {"kb/pot.md": _note(text=f"Text.\n\n## Relationships{rows}")}


def archive(entities: Sequence[str]) -> bytes:
    """The mem `tea`, whose entities are `e0` and so on."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as container:
        config = {"format": 4, "name": "tea", "version": "0.1.0", "schema": PIN}
        container.writestr(".memstead/config.json", json.dumps(config))
        for n, entity in enumerate(entities):
            container.writestr(f"e{n}.md", entity)
    return buffer.getvalue()


def mounted_archive(entities: Sequence[str]) -> Files:
    tea = mount("tea", storage={"type": "archive", "path": "tea.mem"}, capability="read-only")
    return _mounted([mount("kb"), tea]) | {"tea.mem": archive(entities)}


def _settings(text: str, entities: int = 0) -> Files:
    return {f"e{n}.md": memo(claim="[[gone]]") for n in range(entities)} | {"memlint.toml": text}


def _excluded(size: int) -> Files:
    return _settings(f"exclude = {json.dumps([f'x{n}*' for n in range(4 * size)])}", size // 20)


def _ignored(size: int) -> Files:
    return _settings("[per-file-ignores]\n" + "".join(f'"x{n}*" = ["signal"]\n' for n in range(size)), size // 20)


WORKSPACE_SHAPES: dict[str, Callable[[int], Files]] = {
    "misspelt values of `enum_from_neighbour`": _misspelt_values,
    "mounts": lambda n: _many_mounts(n // 4),
    "ledgers": _ledgers,
    "stale acknowledgements": stale_acknowledgements,
    "anchors": anchors,
    "bad anchors": lambda n: anchors(5 * n, grain="fiel"),
    "misspelt sections": misspelt_sections,
    "misspelt fields": misspelt_fields,
    "misspelt relation types": misspelt_relations,
    "an archive of entities": lambda n: mounted_archive([memo(rows="- **USES**: [[e0]]")] * (n // 4)),
    "an archive of malformed rows": lambda n: mounted_archive([memo(rows="* **USES**: [[e0]]\n" * 100)] * (n // 20)),
    "an archive of junk fields": lambda n: mounted_archive([memo(fields="a b: c\n" * 1000)] * (n // 20)),
    "excluded patterns": _excluded,
    "per-file ignores": _ignored,
    "a pattern of unclosed brackets": lambda n: _settings(f'exclude = ["{"[" * 10 * n}"]'),
    "a dotted TOML key": lambda n: {
        ".memstead/workspace.toml": 'format = "memstead-git-branch-2"\n' + "a." * n + "a=1"
    },
    "a schema package": _large_package,
}
# These lie in a folder that is no workspace.
BARE_SHAPES: dict[str, Callable[[int], Files]] = {"bare mems": lambda n: _bare_mems(n // 4)}
