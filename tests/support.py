"""Builders for the files that tests lint."""

import base64
import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
PIN = "default@1.3.0"


def memo(title="Pot", claim="It pours.", rows="", fields="", end=""):
    """A healthy entity. `fields`, `rows` and `end` are whole lines, added where they belong.

    With no `fields`, the claim is on line 11 and the first row on line 17.
    """
    front_matter = (
        "type: memo\ncreated_date: 2026-03-01T09:00:00Z\nlast_modified: 2026-03-02T09:00:00Z\n"
        f"status: active\n{_lines(fields)}"
    )
    relationships = f"\n## Relationships\n{_lines(rows)}" if rows else ""
    body = f"# {title}\n\n## Claim\n{claim}\n\n## Context\nA kitchen note.\n{relationships}"
    return f"---\n{front_matter}---\n\n{body}" + (f"\n{_lines(end)}" if end else "")


def _lines(text):
    return text if not text or text.endswith("\n") else text + "\n"


def write(root, files):
    """Write text, bytes or a recorded case's `{"base64": …}` under `root`, with no line ends translated."""
    for name, content in files.items():
        if isinstance(content, dict):
            content = base64.b64decode(content["base64"])
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def mount(mem, path="", pin=PIN, **keys):
    storage = {"type": "folder", "path": path}
    usual = {"capability": "write", "lifecycle": "eager", "cross_linkable": True}
    return {"mem": mem, "schema": pin, "storage": storage, **usual, **keys}


def workspace(root, files, mounts=None, grants=""):
    """A workspace at `root`. By default it mounts its own folder as the mem `kb`."""
    mounts = [mount("kb")] if mounts is None else mounts
    store = {
        ".memstead/workspace.toml": f'format = "memstead-git-branch-2"\n\n[cross_mem_links]\n{grants}',
        ".memstead/state/mounts.json": json.dumps({"format": "memstead-mounts-3", "mounts": mounts}, indent=2),
    }
    return write(root, {**store, **files})


def recorded(pack):
    """The cases of one pack in `fixtures/`, each with the engine's answers."""
    return [json.loads(line) for line in (FIXTURES / f"{pack}.jsonl").read_bytes().splitlines()]
