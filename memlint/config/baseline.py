"""Findings that were already there: those of a baseline file, or of a git revision."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlint.config.fingerprint import fingerprint, portable
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.core.paths import relative, repository_root
from memlint.errors import UsageError
from memlint.session.jobs import Job
from memlint.sources.disk import Disk, resolve

_VERSION = 1


class Entry(NamedTuple):
    # From the repository's root, or from the workspace's where there is no repository.
    path: str
    rule: str
    fingerprint: str


class Baseline:
    def __init__(self, known: Iterable[Entry], name: str = "") -> None:
        self._known = Counter(known)
        self._name = name
        self._unneeded: Counter[Entry] = Counter()
        self._needed: Counter[Entry] = Counter()

    def knows(self, findings: Sequence[Finding], job: Job) -> list[bool]:
        """For each finding, whether it was there. An entry answers for one finding, so a repeated fault is new."""
        seen: Counter[Entry] = Counter()
        answers = []
        for entry in entries(findings, job):
            seen[entry] += 1
            answers.append(seen[entry] <= self._known[entry])
        return answers

    def review(self, findings: Sequence[Finding], job: Job) -> None:
        """Note which entries for the job's files match none of its findings, before any were filtered out."""
        top = _top(job)
        self._needed |= Counter(entries(findings, job))
        for entry, number in self._known.items():
            if job.asks(os.path.normpath(os.path.join(top, entry.path))):
                self._unneeded[entry] = number

    def advice(self) -> list[str]:
        number = (self._unneeded - self._needed).total()
        entries = "1 entry is" if number == 1 else f"{number:,} entries are"
        return [f"{self._name}: {entries} no longer needed; renew it with --write-baseline"] if number else []


def entries(findings: Iterable[Finding], job: Job) -> list[Entry]:
    top = _top(job)
    return [
        Entry(path := portable(relative(finding.place.path, top)), finding.rule, fingerprint(finding, path))
        for finding in findings
    ]


def read(path: str) -> Baseline:
    name = relative(os.path.abspath(path), os.getcwd())
    cure = "write it anew with --write-baseline"
    try:
        content = Disk().read(resolve(path), limits.BASELINE_BYTES)
        if len(content) > limits.BASELINE_BYTES:
            raise UsageError(f"{name}: larger than the limit of {limits.BASELINE_BYTES:,} bytes")
        document = json.loads(content)
    except OSError as error:
        raise UsageError(
            f"cannot read the baseline {name}: {error.strerror}; create it with --write-baseline"
        ) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name}: not valid JSON ({error}); {cure}") from None
    try:
        if document["version"] != _VERSION:
            raise UsageError(f"{name}: this memlint reads only baselines of version {_VERSION}; {cure}")
        return Baseline(
            (Entry(*(portable(str(item[key])) for key in Entry._fields)) for item in document["findings"]), name
        )
    except (KeyError, TypeError):
        raise UsageError(f"{name}: not a memlint baseline; {cure}") from None


def render(recorded: Iterable[tuple[Entry, str]]) -> str:
    """A baseline file of entries and their messages: sorted, and one to a line, so that a diff shows each change."""
    from memlint.report.json import dump

    lines = [f"\n  {dump(entry._asdict() | {'message': message})}" for entry, message in sorted(recorded)]
    return f'{{"version": {_VERSION}, "findings": [{",".join(lines)}\n]}}\n'


def _top(job: Job) -> str:
    return repository_root(job.workspace.root) or job.workspace.root
