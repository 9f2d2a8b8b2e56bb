"""GitLab's Code Quality report."""

from typing import Any

from memlint.core.findings import Finding
from memlint.core.printable import dump, printable
from memlint.report.identity import identified
from memlint.report.report import Report

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(report: Report) -> str:
    return dump([_item(report, finding, identity) for finding, identity in identified(report)]) + "\n"


def _item(report: Report, finding: Finding, identity: str) -> dict[str, Any]:
    place = finding.place
    return {
        "description": printable(f"{finding.message}; {finding.help}"),
        "check_name": finding.rule,
        "fingerprint": identity,
        "severity": "critical" if finding.dropped and finding.severity == "error" else _SEVERITIES[finding.severity],
        "location": {"path": report.repository_path(place.path), "lines": {"begin": place.line, "end": place.end_line}},
    }
