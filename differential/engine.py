"""Running the real engine. Even reading can write, so it only ever gets throwaway files and a throwaway home."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HEALTH = ("health", "--include", "integrity,conformance,constraints,missing_required_outgoing,signals")


def run(workspace: Path, *arguments: str) -> Json:
    command = ["memstead", "--json", "--quiet", "--workspace", str(workspace), *arguments]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "HOME": str(workspace.parent)})
    # A strict run that fails prints an error after the report.
    answer: Json = json.JSONDecoder().raw_decode(done.stdout.decode().lstrip())[0]
    return answer


def health(workspace: Path) -> Iterator[tuple[str, str | None, Json]]:
    """Each finding of a strict run: its code, its entity if it has one, and its details."""
    report = run(workspace, *HEALTH, "--strict")
    for warning in report.get("warnings", []):
        details = warning.get("details") or {}
        yield warning["code"], details.get("entity_id") or details.get("from"), details
    yield from (("LOAD_ERROR", None, error) for error in report.get("load_errors", []))
    yield from ((mem["reason_code"], None, mem) for mem in report.get("quarantined", []))
    for finding in report["findings"] + report.get("body_observations", []):
        yield finding["code"], finding["id"], finding["detail"]
    for entity in report["missing_required_outgoing"]:
        yield from (("MISSING_REQUIRED_OUTGOING", entity["id"], block) for block in entity["missing"])
    for entity in report["constraints"]:
        yield from (("CONSTRAINT_UNSATISFIED", entity["id"], one) for one in entity.get("violations", []))
        yield from (("SECTION_FORMAT_VIOLATION", entity["id"], one) for one in entity.get("format_violations", []))
    for entity in report["signals"]["entities"]:
        yield from (("SIGNAL_WARN", entity["id"], one) for one in entity["signals"] if one["level"] == "warn")
    for stale in report["strict"].get("stale_acknowledgements", []):
        yield stale["code"], None, stale


def entities(workspace: Path) -> dict[str, Json]:
    """The entities of the writable mems as the engine has parsed them, by id."""
    mems = run(workspace, "export", "--format", "json")["mems"]
    return {entity["id"]: entity for mem in mems.values() for entity in mem["entities"]}


def rewrite(workspace: Path) -> None:
    """Write every entity again, as its next update would. The engine does so only where there is a mem-repo."""
    subprocess.run(["git", "init", "-q", str(workspace / "mem-repo")], check=True)
    run(workspace, "export", "--format", "markdown")
