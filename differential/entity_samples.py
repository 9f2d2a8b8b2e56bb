"""A random workspace of many entities: built-in and custom schemas, several mems, and ledgers."""

import hashlib
import json
from pathlib import Path
from random import Random
from typing import Any

from differential.entity_mutations import PROSE, Mutator
from differential.entity_schemas import install
from memlint.schema import builtin
from memlint.schema.model import EntityType, Field, Schema
from memlint.workspace.ledgers import CHANGES, CHECKS, CONDITIONS
from tests.support import mount, workspace, write

MEMS = ("kb", "shed", "tool-shed", "home-garden", "yard", "library")
_PEOPLE = ("first", "second", "third", None)


def build(root: Path, random: Random, size: int, pins: list[str], damage: float) -> set[str]:
    """Write about `size` entities. `pins` are for the first three mems. Returns the ids of the undamaged."""
    schemas = [*map(builtin.load, pins), *(install(root, name, random) for name in ("chores", "errands"))]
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
                "ts": 1,
                "actor": "cli",
                "identity": pick(_PEOPLE),
                "entity_hash": pick([digest] * 5 + ["0"]),
                "verdict": pick(["ok", "ok", "ok", "failed"]),
                "role": pick(["checker", "checker", "verifier", "author", "unspecified"]),
                "kind": pick([None, None, "verification", "conformance", "x-review", "other"]),
                "finding": pick([None] * 5 + [{"code": pick(CONDITIONS), "message": "Known."}]),
            }
            lines.setdefault(CHECKS, []).append({**entity, **check})
    return {path: "".join(json.dumps(record) + "\n" for record in records) for path, records in lines.items()}
