"""The engine's ledgers: which checks were recorded, and who changed each entity."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from memlint.core.document import Document
from memlint.core.findings import Span
from memlint.sources.source import Source
from memlint.workspace.model import Mem, Workspace

CHECKS = ".memstead/state/checks/checks.jsonl"
CHANGES = ".memstead/changes.jsonl"

# The codes of the findings that a failed check can acknowledge.
CONDITIONS = (
    "CONSTRAINT_UNSATISFIED",
    "CROSS_MEM_EDGE_UNGRANTED",
    "DANGLING_LINK_NOT_RELATED",
    "DANGLING_LINK_TARGET_MISSING",
    "DANGLING_RELATION_TARGET_MISSING",
    "MISSING_REQUIRED_OUTGOING",
    "SECTION_FORMAT_VIOLATION",
    "SIGNAL_WARN",
    "UNRESOLVED_STUB",
)


class Check(NamedTuple):
    span: Span
    entity: str
    verdict: str
    entity_hash: str
    role: str
    identity: str | None
    kind: str | None
    schema_ref: str | None
    # The code of the finding that the check is about.
    condition: str | None


class Change(NamedTuple):
    time: int
    identity: str | None


class Ledgers:
    """Each ledger is read when it is first needed. Like the engine, this passes over lines that make no sense."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._changes: dict[str, dict[str, list[Change]]] = {}

    @cached_property
    def checks_file(self) -> Document:
        return Document(self._workspace.source.location(CHECKS), _text(self._workspace.source, CHECKS))

    @cached_property
    def acknowledgements(self) -> dict[tuple[str, str], Check]:
        """By entity and code. The last check about a finding decides, and only a failed one acknowledges it."""
        last = {(check.entity, check.condition): check for check in self._checks if check.condition in CONDITIONS}
        return {(entity, code): check for (entity, code), check in last.items() if code and check.verdict == "failed"}

    def last_check(self, entity: str, kind: str) -> Check | None:
        return self._last_checks.get((entity, kind))

    def changes(self, mem: Mem) -> dict[str, list[Change]]:
        """By entity. A branch keeps them in its commit messages, and a folder in a file."""
        if mem.name not in self._changes:
            history = mem.source.history()
            self._changes[mem.name] = _from_commits(history) if history else _from_file(_text(mem.source, CHANGES))
        return self._changes[mem.name]

    @cached_property
    def _checks(self) -> list[Check]:
        return [check for span, record in records(self.checks_file.text) if (check := _check(span, record))]

    @cached_property
    def _last_checks(self) -> dict[tuple[str, str], Check]:
        # A kind that the engine does not know counts as a verification.
        known = ((check, (check.kind or "").startswith("x-") or check.kind == "conformance") for check in self._checks)
        return {(check.entity, str(check.kind) if is_known else "verification"): check for check, is_known in known}


def records(text: str) -> Iterator[tuple[Span, dict[str, Any]]]:
    for line in re.finditer(r"(?m)^.*\S", text) if text else ():
        with suppress(ValueError, RecursionError):
            if isinstance(record := json.loads(line[0]), dict):
                yield line.span(), record


def time_of(record: dict[str, Any]) -> float | None:
    """In seconds. A check gives them as a number, and a change as a date."""
    from datetime import datetime

    time = record.get("ts")
    with suppress(ValueError, TypeError, OverflowError):
        return time if type(time) is int else datetime.fromisoformat(time).timestamp()  # type: ignore[arg-type]
    return None


def _text(source: Source, path: str) -> str:
    try:
        return source.read(path).decode()
    except (OSError, UnicodeDecodeError):
        return ""


def _check(span: Span, record: dict[str, Any]) -> Check | None:
    required = [record.get(key) for key in ("entity", "verdict", "entity_hash", "role")]
    optional = [record.get(key) for key in ("identity", "kind", "schema_ref")]
    finding = record.get("finding")
    about = [finding.get("code"), finding.get("message")] if isinstance(finding, dict) else [finding] * bool(finding)
    # No check reads the actor or the method, but the engine passes over a line where either is not text.
    given = [value for value in (*optional, record.get("method")) if value is not None]
    texts = [*required, record.get("actor"), *about, *given]
    if type(record.get("ts")) is not int or len(about) == 1 or not all(isinstance(value, str) for value in texts):
        return None
    return Check._make((span, *required, *optional, about[0] if about else None))


def _from_file(text: str) -> dict[str, list[Change]]:
    changes: dict[str, list[Change]] = {}
    for _, record in records(text):
        if isinstance(entity := record.get("entity"), str):
            identity = record["identity"] if isinstance(record.get("identity"), str) else None
            changes.setdefault(entity, []).append(Change(int(time_of(record) or 0), identity))
    return changes


def _from_commits(history: list[tuple[int, str]]) -> dict[str, list[Change]]:
    changes: dict[str, list[Change]] = {}
    renames = []
    for time, message in history:
        trailers = dict(reversed(re.findall(r"\n(Identity|Entities): *(.*)", message)))
        subject = re.match(r"\n*memstead: *\S+ +(.*)", message)
        for named in [*(subject.groups() if subject else ()), *trailers.get("Entities", "").split(",")]:
            names = [name.strip() for name in named.split(" → ", 1)]
            for name in names:
                changes.setdefault(name, []).append(Change(time, trailers.get("Identity")))
            renames += [names] if len(names) == 2 else []
    # A renamed entity keeps its past.
    for old, new in reversed(renames):
        changes[new] = list(dict.fromkeys(changes[new] + changes[old]))
    return changes
