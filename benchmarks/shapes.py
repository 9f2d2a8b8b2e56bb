"""Awkward input at two sizes, to show that time and memory grow in step with it: `python -m benchmarks.shapes`."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import Command, measure, memlint
from tests.support import PIN, memo, mount, workspace, write

Files = dict[str, str]
# A fence that is not at the margin sends the whole text through the markdown parser.
_PARSED = "\n\n ```\n ```\n[[kettle]]"
_ROW = "- **USES**: [[kettle]]\n"


def _one(**parts: str) -> Files:
    return {"pot.md": memo(**parts)}


def _chain(size: int, closed: bool) -> Files:
    files = {f"e{n}.md": memo(rows=f"- **PART_OF**: [[e{n + 1}]]") for n in range(size)}
    files[f"e{size}.md"] = memo(rows="- **PART_OF**: [[e0]]" if closed else "")
    return files


def _formatted(size: int) -> Files:
    """A mem after a formatter has escaped every link."""
    files = {}
    for n in range(size):
        link = f"\\[[e{(n + 1) % size}]\\]"
        files[f"e{n}.md"] = memo(claim=f"See {link}.", rows=f"- **REFERENCES**: {link}")
    return files


def _one_harmful_repair(size: int) -> Files:
    """To mend the first row would close a cycle."""
    rows = "* **PART_OF**: [[lid]]\n" + "".join(f"* **USES**: [[e{n}]]\n" for n in range(size))
    return _one(rows=rows) | {"lid.md": memo(rows="- **PART_OF**: [[pot]]")}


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


SHAPES: dict[str, Callable[[int], Files]] = {
    "table rows": lambda n: _one(claim="| a | b |\n|---|---|\n" + "| `a` | b |\n" * n + _PARSED),
    "list items": lambda n: _one(claim="- `a` b\n" * n + _PARSED),
    "tables with short rows": lambda n: _one(claim="|a" * n + "|\n" + "|-" * n + "|\n" + "x\n" * n + _PARSED),
    "tiny list items": lambda n: _one(claim="- a\n" * n + _PARSED),
    "quoted fences": lambda n: _one(claim="> ```\ntext\n" * n + _PARSED),
    "a link title of many lines": lambda n: _one(claim='[a]: b "' + "more of the title\n" * n + _PARSED),
    "unclosed links": lambda n: _one(claim="`a` " + "[a](" * n + _PARSED),
    "lists nested 40 deep": lambda n: _one(claim="".join("  " * (i % 40) + "- a\n" for i in range(n)) + _PARSED),
    "one long line": lambda n: _one(claim="some `words` and more of them, " * n + _PARSED),
    "unclosed `[[`": lambda n: _one(claim="[[ " * n + _PARSED),
    "backticks": lambda n: _one(claim="a " + "` `` " * n + _PARSED),
    "fences": lambda n: _one(claim="```\n## Claim\n```\n" * n + "[[kettle]]"),
    "comments": lambda n: _one(claim="<!--\n" * n),
    "blank lines among rows": lambda n: _one(rows=_ROW + "\n" * n + "text"),
    "spaces in a row": lambda n: _one(rows="* " + " " * n + "a" + " *" * n + "\n" + _ROW[:-1] + " " * n + "x"),
    "malformed rows": lambda n: _one(rows="".join(f"* **USES**: [[e{i}]]\n" for i in range(n))),
    "misplaced rows": lambda n: _one(claim="".join(f"- **USES**: [[e{i}]]\n" for i in range(n))),
    "dropped passages": lambda n: _one(rows=f"{_ROW}\ntext\n\n" * n),
    "repeated headings": lambda n: _one(end="## Claim\ntext\n" * n),
    "near-miss headings": lambda n: _one(end="##Claim\ntext\n" * n),
    "unknown headings": lambda n: _one(end="".join(f"## Part {i}\ntext\n" for i in range(n))),
    "fields": lambda n: _one(fields="".join(f"key{i}: a\ntags: a{i}\n" for i in range(n))),
    "a repeated key": lambda n: _one(fields="".join(f"tags: a{i}\n" for i in range(n))),
    "YAML aliases": lambda n: _one(fields=f"tags:\n  - &a {'x' * 7 * n}\n" + "  - *a\n" * n),
    "list members": lambda n: _one(fields="tags:\n" + "  - a\n" * n),
    "conflicts": lambda n: _one(claim="<<<<<<< a\nx\n=======\nx\n>>>>>>> b\n" * n),
    "escaped links": lambda n: _one(claim="\\[[kettle]\\] " * n),
    "a much-changed file": lambda n: _one(claim="".join(f"\\[[kettle]\\] {i % 50}\n{i % 70}\n" for i in range(n))),
    "one harmful repair among many": _one_harmful_repair,
    "files after a formatter": _formatted,
    "broken links, each with a suggestion": lambda n: (
        _one(claim=" ".join(f"[[entiy-{i}]]" for i in range(n))) | {f"entity-{i}.md": memo() for i in range(n)}
    ),
    "links without rows": lambda n: (
        _one(claim=" ".join(f"[[e{i}]]" for i in range(n))) | {f"e{i}.md": memo() for i in range(n)}
    ),
    "chain of `PART_OF`": lambda n: _chain(5 * n, closed=False),
    "cycle of `PART_OF`": lambda n: _chain(n, closed=True),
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


def build(root: Path, name: str, size: int) -> Path:
    if name in BARE_SHAPES:
        return write(root, BARE_SHAPES[name](size))
    return workspace(root, {"kettle.md": memo(), **SHAPES[name](size)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shapes", description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="the smaller size; the larger is ten times that")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the shapes whose name holds TEXT")
    arguments = parser.parse_args()
    sizes = (arguments.size, arguments.size * 10)
    print(
        f"| Shape | `check`, {sizes[0]:,} | `check`, {sizes[1]:,} | `--diff`, {sizes[0]:,} | `--diff`, {sizes[1]:,} |"
    )
    print("|---|--:|--:|--:|--:|")
    for name in SHAPES | BARE_SHAPES:
        if arguments.k not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            roots = [build(Path(folder, str(size)), name, size) for size in sizes]
            options = ([], ["--diff", "--unsafe-fixes"])
            commands = [Command(memlint("--no-cache", *one), root, capped=True) for one in options for root in roots]
            samples = measure(1, *commands)
        print(f"| {name} |", *(f"{one.seconds:.2f} s, {one.mebibytes:.0f} MiB |" for one in samples), flush=True)


if __name__ == "__main__":
    main()
