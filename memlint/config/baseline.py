"""Findings that were already there: those of a baseline file, or of a git revision."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memlint.config.errors import SettingsError, error_in, first_line
from memlint.config.fingerprint import fingerprint, portable
from memlint.core import limits
from memlint.core.findings import Finding, Place, quote
from memlint.core.paths import relative, repository_root
from memlint.core.printable import dump
from memlint.data.file import DataFile
from memlint.data.shapes import STRING, list_of, one_of, record
from memlint.errors import UsageError
from memlint.sources.boundary import around
from memlint.sources.disk import Disk, resolve

VERSION = 2

_ENTRY = record({"path": STRING, "rule": STRING, "fingerprint": STRING}, {"message": STRING})
_FILE = record({"version": one_of(1, VERSION), "findings": list_of(_ENTRY)})
_RENEW = "write the baseline anew with --write-baseline"


class Entry(NamedTuple):
    # From the repository's root, or from the workspace's where there is no repository.
    path: str
    rule: str
    fingerprint: str


class Baseline:
    """`root` is everywhere the folder of the workspace whose findings are given."""

    def __init__(self, known: Iterable[Entry], name: str = "") -> None:
        self._known = Counter(known)
        self._name = name
        self._reviewed: Counter[Entry] = Counter()
        self._needed: Counter[Entry] = Counter()

    def knows(self, findings: Sequence[Finding], root: str) -> list[bool]:
        """For each finding, whether it was there. An entry answers for one finding, so a repeated fault is new."""
        seen: Counter[Entry] = Counter()
        answers = []
        for entry in self._entries(findings, root):
            seen[entry] += 1
            answers.append(seen[entry] <= self._known[entry])
        return answers

    def review(self, findings: Sequence[Finding], root: str, was_checked: Callable[[str], bool]) -> None:
        """Note which entries match the findings of the files that were checked, before any were filtered out."""
        top = _top(root)
        self._needed |= Counter(self._entries(findings, root))
        for entry, number in self._known.items():
            if was_checked(os.path.normpath(os.path.join(top, entry.path))):
                self._reviewed[entry] = number

    def advice(self) -> list[str]:
        number = (self._reviewed - self._needed).total()
        entries = "1 entry is" if number == 1 else f"{number:,} entries are"
        return [f"{self._name}: {entries} no longer needed; renew it with --write-baseline"] if number else []

    def _entries(self, findings: Sequence[Finding], root: str) -> list[Entry]:
        return entries(findings, root)


class _Version1(Baseline):
    def __init__(self, recorded: Sequence[tuple[Entry, str]], name: str) -> None:
        super().__init__((entry for entry, _ in recorded), name)
        self._messages: dict[tuple[str, str], dict[str, str]] = {}
        for entry, message in recorded:
            self._messages.setdefault((entry.path, entry.rule), {})[entry.fingerprint] = message

    def _entries(self, findings: Sequence[Finding], root: str) -> list[Entry]:
        from memlint.config.version_1 import find_entry

        top = _top(root)
        found = []
        for finding in findings:
            path = _path_of(finding, top)
            rule, recorded = find_entry(finding, path, self._messages) or (finding.rule, "")
            found.append(Entry(path, rule, recorded))
        return found

    def advice(self) -> list[str]:
        if not self._known:
            return []
        reason = "a baseline of version 1 cannot tell new text in a known finding"
        return super().advice() or [f"{self._name}: {reason}; renew it with --write-baseline"]


def entries(findings: Iterable[Finding], root: str) -> list[Entry]:
    top = _top(root)
    found = []
    for finding in findings:
        path = _path_of(finding, top)
        found.append(Entry(path, finding.rule, fingerprint(finding, path)))
    return found


def read(path: str, disk: Disk, setting: Place | None = None) -> Baseline:
    """`setting` is where the settings name the file, unless the user did. Raises UsageError if it cannot be used."""
    path, name = os.path.abspath(path), relative(os.path.abspath(path), os.getcwd())
    content = disk.read_or_error(resolve(path), limits.BASELINE_BYTES)
    if isinstance(content, OSError):
        reason = f"cannot read the baseline {quote(name, 200)}: {content.strerror}; create it with --write-baseline"
        raise SettingsError(reason, setting) if setting else UsageError(reason)
    file = DataFile(path, content, limits.BASELINE_BYTES, language="JSON", allow_bom=True)
    if errors := file.errors(_FILE):
        if around(resolve(os.path.dirname(setting.path if setting else path))).holds(path):
            raise error_in(file, errors[0]._replace(help=_RENEW))
        reason = f"the baseline lies outside the repository, and cannot be used; {_RENEW}"
        raise SettingsError(reason, setting or first_line(path))
    recorded = [
        (Entry(*(portable(item[key]) for key in Entry._fields)), item.get("message", ""))
        for item in file.value["findings"]
    ]
    return _Version1(recorded, name) if file.value["version"] == 1 else Baseline((entry for entry, _ in recorded), name)


def render(recorded: Iterable[tuple[Entry, str]]) -> str:
    """A baseline file of entries and their messages: sorted, and one to a line, so that a diff shows each change."""
    lines = [f"\n  {dump(entry._asdict() | {'message': message})}" for entry, message in sorted(recorded)]
    return f'{{"version": {VERSION}, "findings": [{",".join(lines)}\n]}}\n'


def _path_of(finding: Finding, top: str) -> str:
    return portable(relative(finding.place.path, top))


def _top(root: str) -> str:
    return repository_root(root) or root
