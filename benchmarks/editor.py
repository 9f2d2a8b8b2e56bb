"""How long an editor waits for the real server process.

python -m benchmarks.editor [--entities 10000] [--edits 300] [--seed 1]
"""

import argparse
import json
import random
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import quantiles

from benchmarks.make_mem import RELATIONS, TYPES, make
from tests.lsp_client import Client
from tests.support import PIN, write

# A person stays in a file for a while.
_EDITS_PER_FILE = 20
_ROW = "- **PART_OF**: [[{}]]\n"
# Obligations of each kind that looks beyond its own entity. Nearly all the generated entities meet them.
_OBLIGATIONS = {
    "required_outgoing": [{"relationships": ["REFERENCES"], "cardinality": "at_least_one"}],
    "must_reach": [{"relationships": ["REFERENCES"], "direction": "out", "terminal_types": ["concept"]}],
    "signals": [
        {
            "name": "users",
            "kind": "edge_load",
            "relationships": ["USES"],
            "direction": "in",
            "thresholds": [{"at_least": 8, "level": "warn"}],
        }
    ],
    "constraints": [
        {"kind": "unique", "fields": ["tags", "created_date"]},
        {"kind": "requires_when", "field": "tags", "when_field": "stage", "when_value": "dropped"},
        {
            "kind": "status_propagation",
            "field": "stage",
            "value": "dropped",
            "rel_type": "PART_OF",
            "direction": "incoming",
        },
    ],
}


def measure(workspace: Path, edits: int, seed: int) -> dict[str, float]:
    """Milliseconds. The first diagnostics count from the process's launch, with the cache as the caller left it.

    The workspace's schema must have the default one's types. Its files are not changed.
    """
    random_source = random.Random(seed)
    workspace = workspace.resolve()
    names = sorted(path.relative_to(workspace).as_posix() for path in workspace.rglob("*.md"))
    name = random_source.choice(names)
    text = (workspace / name).read_bytes().decode()
    launched = time.perf_counter()
    with Client(workspace) as client:
        figures = {"server_start": _since(launched)}
        _edit(client, name, text)
        figures["first_diagnostics"] = _since(launched)
        client.settled()
        figures["all_diagnostics"] = _since(launched)
        waits: dict[str, list[float]] = {"edit": [], "completion": []}
        for number in range(1, edits + 1):
            if number % _EDITS_PER_FILE == 0:
                client.close(name)
                name = random_source.choice(names)
                client.open(name)
                text = client.texts[name]
                client.settled()
            target = Path(random_source.choice(names)).stem
            waits["edit"].append(_timed(partial(_edit, client, name, _edited(text, target, random_source))))
            # The keystroke and the request come together, as they do from an editor.
            typed = f"{text}\nSee [[{target[: random_source.randrange(6)]}"
            waits["completion"].append(_timed(partial(_complete, client, name, typed)))
            client.settled()
    for kind, times in waits.items():
        percentiles = quantiles(times, n=100, method="inclusive")
        figures |= {f"{kind}_p50": percentiles[49], f"{kind}_p95": percentiles[94]}
    return figures


def with_constraints(workspace: Path, copy: Path) -> Path:
    """A copy of a generated workspace, under a schema that gives each type obligations."""
    shutil.copytree(workspace, copy)
    for path in copy.glob("**/.memstead/**/*.json"):
        path.write_bytes(path.read_bytes().replace(PIN.encode(), b"strict@1.0.0"))
    definitions = [
        {"name": name, "description": "d", "default_weight": 1, "acyclic": name == "PART_OF"}
        for name in [*RELATIONS, "REFERENCES", "_default"]
    ]
    manifest = {
        "name": "strict",
        "version": "1.0.0",
        "description": "d",
        "when_to_use": "w",
        "types": list(TYPES),
        "relationships": {"mode": "strict", "definitions": definitions},
        "alias_target_rel_type": "REFERENCES",
        "community": {"resolution": 1, "seed": 7},
    }
    # JSON is YAML too.
    package = {f"types/{name}.yaml": json.dumps(_constrained_type(name)) for name in TYPES}
    write(copy / ".memstead/schemas/strict@1.0.0", {"schema.yaml": json.dumps(manifest), **package})
    return copy


def _constrained_type(name: str) -> dict[str, object]:
    front_matter, required, optional = TYPES[name]
    keys = [line.partition(":")[0] for line in front_matter.splitlines()]
    fields = [{"key": key, "description": "d", "field_type": "string"} for key in [*keys, "stage"]]
    sections = [
        {"key": heading.lower(), "heading": heading, "search_weight": 1, "catch_all": heading == optional[-1]}
        for heading in [*required, *optional]
    ]
    return {
        "name": name,
        "description": "d",
        "when_to_use": "w",
        "sections": sections,
        "metadata_fields": fields,
        "title_weight": 1,
        "text_fields": [],
        "hierarchy_relationship": "PART_OF",
        "updatable_fields": ["title"],
        "health_required_fields": [],
        "staleness_threshold_days": 365,
        "write_rules": [],
        **_OBLIGATIONS,
    }


def _edited(text: str, target: str, random_source: random.Random) -> str:
    """Prose, a half-typed link, a row of a type that may close no cycle, or the entity's type."""
    kind = random_source.choices(["prose", "link", "row", "type"], [4, 2, 2, 2])[0]
    if kind == "type":
        return re.sub(r"^type: .*", f"type: {random_source.choice(['memo', 'spec', 'spe'])}", text, flags=re.MULTILINE)
    if kind == "row":
        heading = "## Relationships\n"
        if heading not in text:
            text += f"\n{heading}"
        return text.replace(heading, heading + _ROW.format(target), 1)
    if kind == "link":
        return f"{text}\nSee [[{target[:-1]}]].\n"
    return f"{text}\nA word on {target}.\n"


def _edit(client: Client, name: str, text: str) -> None:
    client.published.clear()
    client.change(name, text)
    wanted = client.uri(name), client.versions[name]
    client.until(lambda: any((one["uri"], one.get("version")) == wanted for one in client.published[-1:]))


def _complete(client: Client, name: str, text: str) -> None:
    client.change(name, text)
    client.ask("completion", name, len(text))


def _timed(action: Callable[[], None]) -> float:
    started = time.perf_counter()
    action()
    return _since(started)


def _since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


def _main(entities: int, edits: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make(folder / "healthy", entities, seed=seed)
        make(folder / "damaged", entities, seed=seed, damage=0.1)
        with_constraints(folder / "healthy", folder / "constraints")
        for shape in ("healthy", "damaged", "constraints"):
            figures = measure(folder / shape, edits, seed)
            print(f"{shape}:", ", ".join(f"{key} {value:.0f} ms" for key, value in figures.items()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entities", type=int, default=10_000)
    parser.add_argument("--edits", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    _main(**vars(parser.parse_args()))
