"""Compares memlint with `memstead health` on damaged workspaces, and with `memstead install` on damaged archives."""

import json
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

import memlint
from differential import workspace_archives, workspace_samples
from memlint.checks import loading
from memlint.checks.table import RULES
from memlint.entity.ids import mem_of
from memlint.errors import UsageError
from memlint.sources.disk import Disk
from memlint.workspace.discovery import LoadOptions, discover
from memlint.workspace.model import Workspace
from memlint.workspace.store import read_store

Json = dict[str, Any]
# The engine loses these for a lazy mount, which memlint checks like any other.
_LOST_WHEN_LAZY = {
    "ENGINE_VERSION_SKEW",
    "SCHEMA_GENERATIONS_BEHIND",
    "SCHEMA_HEADING_ROUNDTRIP_VIOLATION",
    "SCHEMA_PIN_MISMATCH",
}
_DRIFT = set(RULES["schema-drift"].codes)
# memlint keeps these to itself where every mem concerned is read-only.
_FOR_WRITERS = {"ENGINE_VERSION_SKEW", "SCHEMA_GENERATIONS_BEHIND", *_DRIFT}
_WARNINGS = {*_LOST_WHEN_LAZY, *_DRIFT, "MOUNT_UNBACKED", "READ_MEMS_MIGRATED_TO_MOUNTS"}
_MISSING_STORAGE = {"MOUNT_UNBACKED", "MEM_ERROR"}


def run(count: int, seed: int) -> list[str]:
    """A line for each disagreement in `count` samples, of which every other one is an archive."""
    disagreements = []
    for index in range(count):
        with tempfile.TemporaryDirectory() as folder:
            found = compare(index, seed, Path(folder).resolve())
        disagreements += [f"{'archive' if index % 2 else 'workspace'} {index} of seed {seed}: {line}" for line in found]
    return disagreements


def compare(index: int, seed: int, folder: Path) -> list[str]:
    """Build one sample in an empty folder, and compare the two verdicts on it."""
    generator, root = random.Random(f"{seed}/{index}"), folder / "workspace"
    root.mkdir()
    with patch.dict(os.environ, HOME=str(folder), MEMSTEAD_MEM_CACHE=str(folder / "cache")), chdir(root):
        return list((_archive if index % 2 else _workspace)(root, generator))


def _engine(root: Path, *arguments: str) -> Json:
    command = ["memstead", "--json", "--quiet", "--workspace", str(root), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    # A malformed pin in mounts.json crashes the engine.
    return {"code": "WORKSPACE_STORE_PARSE", "message": ""} if result.returncode == 101 else json.loads(result.stdout)


def _archive(root: Path, generator: random.Random) -> Iterator[str]:
    mount: Json = {"mem": "kb", "schema": "default@1.3.0", "storage": {"type": "in-memory"}}
    mount |= {"capability": "write", "lifecycle": "eager", "cross_linkable": True}
    files = {
        ".memstead/workspace.toml": b'format = "memstead-git-branch-2"',
        ".memstead/state/mounts.json": json.dumps({"format": "memstead-mounts-3", "mounts": [mount]}).encode(),
        "sample.mem": workspace_archives.build(generator),
    }
    workspace_samples.write(root, files)
    errors = [finding for finding in memlint.check(["sample.mem"]) if finding.severity == "error"]
    refusals = [finding for finding in errors if finding.rule in ("invalid-archive", "unloadable-mem")]
    answer = _engine(root, "install", str(root / "sample.mem"))
    codes = {finding.code for finding in refusals}
    # memlint reads no entity without a schema, while `install` names a faulty entity before a missing schema.
    codes |= {"ARCHIVE_VALIDATION_FAILED"} if "SCHEMA_NOT_FOUND" in codes else set()
    if "code" in answer and answer["code"] not in codes:
        yield f"missed {answer['code']}: {answer['message'][:300]}"
    elif "code" not in answer and refusals:
        yield f"false alarm: {refusals[0].message}"


def _workspace(root: Path, generator: random.Random) -> Iterator[str]:
    workspace_samples.build(root, generator)
    mounts = {mount.name: mount for mount in read_store(str(root), Disk()).mounts}
    try:
        workspace = discover([str(root)], Disk(), LoadOptions())[0].workspace
    except UsageError:
        return
    report = _engine(root, "health", "--include", "integrity")
    if "code" in report or not mounts:
        if report.get("code") not in {finding.code for finding in loading.findings(workspace)} or mounts:
            messages = [finding.message for finding in loading.findings(workspace)]
            yield f"refusal: engine {report.get('message')!r}, memlint {messages}"
        return
    yield from _quarantines(report, workspace)
    loaded = {mem.name for mem in workspace.mems}

    def comparable(code: str | None, details: Json) -> bool:
        concerned = [mounts[name] for name in details.get("mems", [details.get("mem")]) if name in mounts]
        if code not in _WARNINGS or not concerned or (code == "MOUNT_UNBACKED" and details.get("reason") != "empty"):
            return False
        if code in _LOST_WHEN_LAZY | {"MOUNT_UNBACKED"} and (concerned[0].lazy or concerned[0].name not in loaded):
            return False
        return code not in _FOR_WRITERS or any(mount.name in loaded and not mount.read_only for mount in concerned)

    def keyed(code: str | None, details: Json) -> str:
        kept = {key: value for key, value in details.items() if key != "detail"}
        if code in _DRIFT:
            kept["mems"] = [name for name in kept["mems"] if name in loaded]
        return f"{code} {json.dumps(kept, sort_keys=True)}"

    theirs = [(warning["code"], warning.get("details") or {}) for warning in report.get("warnings", [])]
    ours = [(finding.code, dict(finding.details)) for finding in loading.findings(workspace)]
    yield from _differences(*({keyed(*one) for one in side if comparable(*one)} for side in (theirs, ours)))
    # The engine tests no grant for a row that it has dropped, as it does between two schemas.
    dropped = {
        f"no grant from {mem_of(details['entity_id'])} to {mem_of(details['target'])}"
        for code, details in theirs
        if code == "PARSED_RELATION_INVALID"
    }
    yield from _differences(set(_integrity(report, loaded)), set(_predicted_integrity(workspace)) - dropped)


def _quarantines(report: Json, workspace: Workspace) -> Iterator[str]:
    theirs = {mem["mem"]: mem["reason_code"] for mem in report.get("quarantined", [])}
    for warning in report.get("warnings", []):
        if warning["code"] == "MOUNT_UNBACKED" and warning["details"]["reason"] != "empty":
            theirs.setdefault(warning["details"]["mem"], "MOUNT_UNBACKED")
    unloadable = (finding for finding in loading.findings(workspace) if finding.rule == "unloadable-mem")
    ours = {one.details["mem"]: one.code for one in unloadable if one.details["mem"] in workspace.absent}
    for mem in sorted(theirs | ours):
        # Where both the storage and the pin fail, memlint names the storage and the engine the pin.
        if theirs.get(mem) != ours.get(mem) and not (mem in theirs and ours.get(mem) in _MISSING_STORAGE):
            yield f"quarantine of {mem}: engine {theirs.get(mem)}, memlint {ours.get(mem)}"


def _integrity(report: Json, loaded: set[str]) -> Iterator[str]:
    for finding in report.get("findings", []):
        detail = finding["detail"]
        if finding["code"] == "ANCHORS_SIDECAR_UNREADABLE" and detail["mem"] in loaded:
            yield f"unreadable anchors in {detail['mem']}"
        elif finding["code"] == "CROSS_MEM_EDGE_UNGRANTED" and detail["to_mem"] in loaded:
            yield f"no grant from {detail['from_mem']} to {detail['to_mem']}"


def _predicted_integrity(workspace: Workspace) -> Iterator[str]:
    for finding in loading.findings(workspace):
        if finding.code == "ANCHORS_SIDECAR_UNREADABLE":
            yield f"unreadable anchors in {finding.details['mem']}"
    for mem in workspace.mems:
        if mem.paths and not mem.read_only and mem.grants is not None and mem.name in workspace_samples.MEMS:
            others = {other.name for other in workspace.mems} & set(workspace_samples.MEMS)
            yield from (f"no grant from {mem.name} to {other}" for other in others - mem.grants - {mem.name})


def _differences(theirs: set[str], ours: set[str]) -> list[str]:
    return [f"missed {one}" for one in sorted(theirs - ours)] + [f"false alarm {one}" for one in sorted(ours - theirs)]
