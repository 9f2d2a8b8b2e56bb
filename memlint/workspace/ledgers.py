"""The engine's ledgers: which checks were recorded, and who changed each entity."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from io import BytesIO
from typing import Any, NamedTuple

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import Span
from memlint.data.file import first_undecodable, to_text
from memlint.data.shapes import MAYBE_STRING, STRING, fits, nullable, record, whole_number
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

# `CheckRecord` in the engine's check.rs.
_CHECK_NEEDS = {"ts": whole_number(64), **dict.fromkeys(("entity", "verdict", "entity_hash", "actor", "role"), STRING)}
_CHECK = record(
    _CHECK_NEEDS,
    {
        **dict.fromkeys(("identity", "kind", "schema_ref", "method"), MAYBE_STRING),
        "finding": nullable(record({"code": STRING, "message": STRING})),
    },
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


class Ledger:
    """One ledger's file, which is read once, when it is first needed."""

    def __init__(self, source: Source, path: str) -> None:
        self.source = source
        self.path = path
        self.location = source.location(path)

    @property
    def content(self) -> bytes:
        """Nothing if the file is absent or past a limit."""
        return self._read[0]

    @property
    def excess(self) -> str | None:
        """The limit that the file is past, in words that follow "this ledger"."""
        return self._read[1]

    @property
    def is_plain(self) -> bool:
        """Whether each line starts with a brace, as a record does and a conflict marker does not."""
        lines = b"\n" + self.content.rstrip(b"\n")
        return not self.excess and (not self.content or lines.count(b"\n") == lines.count(b"\n{"))

    @cached_property
    def document(self) -> Document:
        return Document(self.location, to_text(self.content))

    def records(self) -> Iterator[tuple[Span, dict[str, Any]]]:
        # The engine reads the file as one string, so one bad byte costs it every line.
        if first_undecodable(self.content) is not None:
            return
        found = records(self.document.text)
        if self.content.startswith(codecs.BOM_UTF8 + b"{"):
            # To the engine the mark is part of the first line, which is then no JSON.
            found = ((span, line) for span, line in found if span[0] > 0)
        yield from found

    @cached_property
    def _read(self) -> tuple[bytes, str | None]:
        try:
            content = self.source.read(self.path, limits.LEDGER_BYTES)
        except OSError:
            return b"", None
        excess = _excess(content)
        return (b"", excess) if excess else (content, None)


class Ledgers:
    """Like the engine, this passes over lines that make no sense (`CheckLedger` in check.rs)."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._ledger = cache(Ledger)
        self._changes: dict[str, dict[str, list[Change]]] = {}

    @cached_property
    def files(self) -> dict[str, Ledger]:
        """The ledgers that the engine writes in this workspace, by location."""
        ledgers = [self._ledger(mem.source, CHANGES) for mem in self._workspace.mems if not mem.read_only]
        if ledgers:
            ledgers.append(self._check_ledger)
        return {ledger.location: ledger for ledger in ledgers}

    @property
    def checks_file(self) -> Document:
        return self._check_ledger.document

    @cached_property
    def acknowledgements(self) -> dict[tuple[str, str], Check]:
        """By entity and code. The last check about a finding decides, and only a failed one acknowledges it."""
        last = {(check.entity, check.condition): check for check in self._checks if check.condition in CONDITIONS}
        return {(entity, code): check for (entity, code), check in last.items() if code and check.verdict == "failed"}

    def last_check(self, entity: str, kind: str) -> Check | None:
        return self.last_checks.get((entity, kind))

    def changes(self, mem: Mem) -> dict[str, list[Change]]:
        """By entity. A branch keeps them in its commit messages, and a folder in a file."""
        if mem.name not in self._changes:
            if history := mem.source.history():
                self._changes[mem.name] = _from_commits(history)
            else:
                self._changes[mem.name] = _from_file(self._ledger(mem.source, CHANGES))
        return self._changes[mem.name]

    @property
    def _check_ledger(self) -> Ledger:
        return self._ledger(self._workspace.source, CHECKS)

    @cached_property
    def _checks(self) -> list[Check]:
        return [_check(span, line) for span, line in self._check_ledger.records() if _is_check(line)]

    @cached_property
    def last_checks(self) -> dict[tuple[str, str], Check]:
        """By entity and kind."""
        return {(check.entity, _resolved_kind(check.kind)): check for check in self._checks}


def records(text: str) -> Iterator[tuple[Span, dict[str, Any]]]:
    """Each line that holds a JSON object."""
    for line in re.finditer(r"(?m)^[ \t\r]*+\{.*\S", text) if text else ():
        with suppress(ValueError, RecursionError):
            yield line.span(), json.loads(line[0])


def time_of(line: dict[str, Any]) -> float | None:
    """In seconds. A check gives them as a number, and a change as a date."""
    from datetime import datetime

    time = line.get("ts")
    if type(time) is int:
        return time
    if isinstance(time, str):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(time).timestamp()
    return None


def _excess(content: bytes) -> str | None:
    if len(content) > limits.LEDGER_BYTES:
        return f"is larger than {limits.LEDGER_BYTES // 2**20} MiB"
    if content.count(b"\n") > limits.LEDGER_LINES:
        return f"has more than {limits.LEDGER_LINES:,} lines"
    if len(content) > limits.LEDGER_LINE_BYTES and max(map(len, BytesIO(content))) > limits.LEDGER_LINE_BYTES:
        return f"has a line of more than {limits.LEDGER_LINE_BYTES // 2**20} MiB"
    return None


def _is_check(line: dict[str, Any]) -> bool:
    # A shape looks for misspellings of a missing key, which is wasted on a line that nobody reports.
    return line.keys() >= _CHECK_NEEDS.keys() and fits(_CHECK, line)


def _check(span: Span, line: dict[str, Any]) -> Check:
    finding = line.get("finding")
    return Check(
        span,
        entity=line["entity"],
        verdict=line["verdict"],
        entity_hash=line["entity_hash"],
        role=line["role"],
        identity=line.get("identity"),
        kind=line.get("kind"),
        schema_ref=line.get("schema_ref"),
        condition=finding["code"] if finding else None,
    )


def _resolved_kind(kind: str | None) -> str:
    """A kind that the engine does not know counts as a verification."""
    return kind if kind and (kind == "conformance" or kind.startswith("x-")) else "verification"


def _from_file(ledger: Ledger) -> dict[str, list[Change]]:
    changes: dict[str, list[Change]] = {}
    for _, line in ledger.records():
        if isinstance(entity := line.get("entity"), str):
            identity = line["identity"] if isinstance(line.get("identity"), str) else None
            changes.setdefault(entity, []).append(Change(int(time_of(line) or 0), identity))
    return changes


def _from_commits(history: list[tuple[int, str]]) -> dict[str, list[Change]]:
    changes: dict[str, list[Change]] = {}
    renames = []
    for time, message in history:
        trailers = dict(reversed(re.findall(r"\n(Identity|Entities): *(.*)", message)))
        subject = re.match(r"\n*memstead: *\S+ +(.*)", message)
        entities = trailers.get("Entities", "").split(",")
        for named in [subject[1], *entities] if subject else entities:
            names = [name.strip() for name in named.split(" → ", 1)]
            for name in names:
                changes.setdefault(name, []).append(Change(time, trailers.get("Identity")))
            if len(names) == 2:
                renames.append(names)
    # A renamed entity keeps its past.
    for old, new in reversed(renames):
        changes[new] = list(dict.fromkeys(changes[new] + changes[old]))
    return changes
