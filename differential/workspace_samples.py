"""Seeded damaged workspaces: mounts, pins, grants, configs, anchors and installed schemas."""

import copy
import io
import json
import random
import subprocess
import warnings
import zipfile
from pathlib import Path
from typing import Any

Files = dict[str, bytes]

MANIFEST = """name: jot
version: 0.1.0
description: Short notes.
when_to_use: For short notes.
types: [note]
relationships:
  mode: open
  definitions:
    - {name: PART_OF, description: Belongs to a larger note., default_weight: 1.0}
    - {name: _default, description: Any other link., default_weight: 1.0}
community: {resolution: 1.0, seed: 42}
"""
NOTE = """name: note
description: One short note.
when_to_use: Always.
sections:
  - {key: claim, heading: Claim, required: true, search_weight: 1.0}
  - {key: context, heading: Context, search_weight: 1.0, catch_all: true}
metadata_fields:
  - {key: status, description: How it stands., field_type: string, enum_values: [active, closed]}
  - {key: size, description: How large., field_type: number, required: false}
  - {key: done, description: Whether done., field_type: boolean, required: false}
  - {key: owner, description: Whose., field_type: string, required: false}
title_weight: 1.0
text_fields: [claim]
hierarchy_relationship: PART_OF
updatable_fields: [title, claim]
health_required_fields: []
staleness_threshold_days: 36500
write_rules: []
"""
ANCHOR = {
    "artifact": "a.txt",
    "grain": "file",
    "class": "anchored",
    "hash_stability": "stable",
    "at_version": {"kind": "commit", "value": "1"},
    "derived_from": ["b.txt"],
    "last_observed": {"at": "2026-01-05", "state": "resolves"},
}
MEMS = ("garden", "shed", "plans/north")

_PINS = [
    "default@1.3.0",
    "default@1.0.0",
    "jot@0.1.0",
    "jot@0.1.0",
    " jot@0.1.0 ",
    "jot@0.2.0",
    "default@1.3.0+a",
    None,
]
_JUNK = [
    None,
    True,
    0,
    1,
    3,
    -1,
    1.0,
    2**32,
    "",
    " ",
    "x",
    "1.2.3",
    "01.2.3",
    "1.2.3-01",
    "a@1.0.0",
    "a@1",
    [],
    ["x"],
    {},
]
_GLOBS = ["*", "**", "plans/*", "**/north", "pl**", "{shed,garden}", "g?rden", "[!g]*", "[a-h]*", "[z-a]", "{a", "a}"]
_GLOBS += ["plans/**", "*/*", "plans/**/north", "[", "\\shed", "shed{,s}", "{s{h,x}ed,a}", "", "***", "[]s]hed", "s\\"]
_GRANTS = ['"*"', '["*"]', '["shed"]', '["garden", "plans/north"]', "[]"] * 6
_GRANTS += ['"shed"', '["*", "shed"]', '["*", "*"]', '[""]', "[1]", "true"]
_SETTINGS = [
    "[memlint]",
    "[plugin.memlint]\nx = 1",
    "[plugin]\nx = 1",
    "[mcp]\ntoken_budget = 10",
    "[mcp]\ntoken_budget = -1",
    "[mcp]\nother = 1",
    "[mutations]\nrequire_notes = true",
    '[mutations]\nrequire_notes = "yes"',
    "[persistence_adapter]",
    '[persistence_adapter]\nname = "any"\nother = 1',
    "[[mem_management.delete]]",
    "[mem_management.other]",
    "[plugin.a]\nb = {\n  c = 1,\n}",
    "[plugin.a]\nb = 1\nb = 2",
]


def entity(type: str = "memo", rows: str = "") -> str:
    dates = "created_date: 2026-01-05\nlast_modified: 2026-01-05"
    body = "# Pot\n\n## Claim\nIt pours.\n\n## Context\nA kitchen note.\n"
    return f"---\ntype: {type}\n{dates}\nstatus: active\n---\n{body}" + (rows and f"\n## Relationships\n{rows}")


def package(generator: random.Random, prefix: str, damage: float) -> Files:
    manifest, note = MANIFEST, NOTE
    if generator.random() < damage:
        old, new = generator.choice(
            [
                ("heading: Claim", "heading: The Claim"),
                ("Short notes.", "Brief notes."),
                ("types:", "# A comment.\ntypes:"),
                ("types:", "colour: red\ntypes:"),
                ("version: 0.1.0\n", ""),
                ("version: 0.1.0", "version: 0.2.0"),
                ("name: jot\nversion: 0.1.0", "name: default\nversion: 1.3.0"),
                ("write_rules: []", "write_rules: []\npropagating_relationships: []"),
                ("required: false", "optional: true"),
            ]
        )
        manifest, note = manifest.replace(old, new), note.replace(old, new)
    files = {"schema.yaml": manifest, "types/note.yaml": note}
    if generator.random() < 0.7 and "source" not in prefix:
        files["schema-format.json"] = '{"metadata_polarity": "required-opt-in"}'
    return {prefix + name: text.encode() for name, text in files.items()}


def damaged_json(value: Any, generator: random.Random, chance: float) -> bytes:
    """A value as JSON, and now and then with one fault in a value or in the text."""
    if generator.random() >= chance:
        return json.dumps(value, indent=2).encode()
    if generator.random() < 0.25:
        text = json.dumps(value, indent=2)
        lines = text.split("\n")
        at = generator.randrange(len(lines))
        variants = ["\ufeff" + text, text[:-1], text + ",", "", text.replace("\n", "\r\n"), text.replace("\n", "\r")]
        variants += ["\n".join(lines[: at + 1] + lines[at:])] * 3
        extras = ("NaN", '"\\ud800"', "1e999", "[" * 126 + "]" * 126, "[" * 127 + "]" * 127)
        variants += [text.replace("{", f'{{"other": {extra},', 1) for extra in extras]
        return generator.choice(variants).encode()
    value = copy.deepcopy(value)
    parent, key = generator.choice(_slots(value))
    action = generator.randrange(5)
    if action == 0:
        del parent[key]
    elif action == 1 and isinstance(parent, dict):
        parent["other"] = 1
    else:
        parent[key] = generator.choice(_JUNK)
    return json.dumps(value, indent=2).encode()


def zipped(members: list[tuple[str | zipfile.ZipInfo, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as container, warnings.catch_warnings(action="ignore"):
        for name, content in members:
            container.writestr(name, content)
    return buffer.getvalue()


def write(root: Path, files: Files) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def build(root: Path, generator: random.Random) -> None:
    files: Files = {".memstead/workspace.toml": _settings(generator)}
    branches: dict[str, Files] = {}
    mounts = [_mount(mem, generator, files, branches) for mem in MEMS]
    if generator.random() < 0.03:
        mounts.append(mounts[0])
    version = generator.choice([3] * 20 + [4] * 20 + [2, 5])
    roster = {"format": f"memstead-mounts-{version}", "mounts": mounts}
    files[".memstead/state/mounts.json"] = damaged_json(roster, generator, 0.15)
    if generator.random() < 0.8:
        in_git = branches and generator.random() < 0.6
        place = branches.setdefault("__MEMSTEAD", {}) if in_git else files
        prefix = "schemas/jot@0.1.0/" if in_git else f".memstead/schemas/{generator.choice(['jot@0.1.0'] * 4 + ['x'])}/"
        place |= package(generator, prefix, 0.35)
        if generator.random() < 0.6:
            place[f"{prefix}install-provenance.json"] = damaged_json({"authoring_path": "source"}, generator, 0.1)
            files |= package(generator, "source/", 0.4) if generator.random() < 0.8 else {}
    write(root, files)
    if branches:
        _commit(root / "mem-repo", branches)


def _slots(value: Any) -> list[tuple[Any, Any]]:
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *_slots(value[key])]]


def _settings(generator: random.Random) -> bytes:
    version = generator.choice([2] * 50 + [1, 3])
    lines = [f'format = "memstead-git-branch-{version}"', "[cross_mem_links]"]
    lines += [f'"{mem}" = {generator.choice(_GRANTS)}' for mem in MEMS if generator.random() < 0.2]
    for _ in range(generator.randrange(3)):
        lines += ["[[mem_management.create]]", f"pattern = {json.dumps(generator.choice(_GLOBS))}"]
        lines += [f"default_cross_links = {generator.choice(_GRANTS[:5])}"] * (generator.random() < 0.8)
    lines += [generator.choice(_SETTINGS)] * (generator.random() < 0.15)
    text = generator.choice(["\n"] * 30 + ["\r\n", "\r"]).join(lines)
    return text.encode(generator.choice(["utf-8"] * 40 + ["utf-8-sig", "utf-16"]))


def _config(pin: str | None, generator: random.Random) -> bytes:
    # The stamp is old, so the engine's warning about it shows whether it kept the config.
    config = {
        "format": 1,
        "version": "0.1.0",
        "schema": pin,
        "mutationStamp": {"engineVersion": generator.choice(["0.9.0", "0.25.0-rc.1", "1.0.0+b"]), "schema": "a"},
        "authors": ["A"],
        "title": "T",
        "subject": {"scope": "s", "exclusions": ["e"]},
        "forkedFrom": {"mem": "m", "sha": "1"},
        "publish": {"roles": {"r": {"include": ["i"]}}},
        "community": {"resolution": 1.5, "seed": 1},
        "vcs": {"gitdir": "g"},
        "writeGuidance": {"a": 1},
        "syncState": {"a": "b"},
        "readMems": {generator.choice(["shed", "other"]): {"source": {"type": "url", "url": "u"}}},
    }
    return damaged_json(config, generator, 0.4)


def _mount(mem: str, generator: random.Random, files: Files, branches: dict[str, Files]) -> dict[str, Any]:
    pin = generator.choice(_PINS)
    rows = "".join(f"- **SUPPORTS**: [[{other}:pot]]\n" for other in MEMS if other != mem)
    content = {"pot.md": entity(rows=rows).encode()} if generator.random() < 0.9 else {}
    if generator.random() < 0.3:
        anchors = {"version": 2, "entities": {f"{mem}--pot": [ANCHOR]}}
        content[".memstead/anchors.json"] = damaged_json(anchors, generator, 0.7)
    config = _config(pin if generator.random() < 0.8 else generator.choice(_PINS), generator)
    kind = generator.choice(["folder"] * 6 + ["git-branch"] * 3 + ["archive"] * 2 + ["cached-archive", "in-memory"])
    present = generator.random() < 0.9
    storage = {"type": kind, "path": mem, "gitdir": "mem-repo/.git", "branch": mem, "file": "a-0123456789abcdef.mem"}
    if kind == "git-branch" and present:
        branches[mem] = content
        branches.setdefault("__MEMSTEAD", {})[f"mems/{mem}/config.json"] = config
    elif kind == "folder" and present:
        files |= {f"{mem}/{name}": data for name, data in {**content, ".memstead/config.json": config}.items()}
    elif kind == "archive" and present:
        content |= {".memstead/config.json": config, **package(generator, ".memstead/schema/", 0.3)}
        extra = generator.choice([{}] * 6 + [{"a.txt": b""}, {"../a.md": b""}, {"big.md": b"a" * (2**20 + 1)}])
        files[mem] = zipped([*content.items(), *extra.items()])[: generator.choice([None] * 15 + [50])]
    mount = {"mem": mem, "schema": pin, "storage": storage, "cross_linkable": True}
    mount["capability"] = "read-only" if "archive" in kind or generator.random() < 0.1 else "write"
    mount["lifecycle"] = "lazy" if generator.random() < 0.1 else "eager"
    return mount | ({"migration_target": generator.choice(_PINS)} if generator.random() < 0.1 else {})


def _commit(folder: Path, branches: dict[str, Files]) -> None:
    stream = b""
    for branch, files in branches.items():
        stream += f"commit refs/heads/{branch}\ncommitter T <t@example.invalid> 0 +0000\ndata 0\n".encode()
        for name, content in files.items():
            stream += f"M 100644 inline {name}\ndata {len(content)}\n".encode() + content + b"\n"
    subprocess.run(["git", "init", "-q", "--template=", str(folder)], check=True)
    subprocess.run(["git", "-C", str(folder), "fast-import", "--quiet"], input=stream, check=True)
