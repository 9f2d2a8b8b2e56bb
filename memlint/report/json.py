"""The versioned JSON format. Every key is named here, so that renaming a field inside memlint cannot change it."""

import json
import re
from typing import Any

from memlint.core.findings import Finding, Place
from memlint.report.escape import UNSAFE, spelt
from memlint.report.report import Report

_VERSION = 1


def render(report: Report) -> str:
    result = report.result
    summary = {
        "files": result.files,
        "errors": report.counts["error"],
        "warnings": report.counts["warning"],
        "notes": report.counts["note"],
        "fixed": result.fixed,
    }
    findings = [_finding(report, finding) for finding in result.findings]
    return dump({"version": _VERSION, "findings": findings, "summary": summary}) + "\n"


def dump(value: object) -> str:
    """JSON on one line, which is valid UTF-8 and harmless in a terminal or a CI log."""
    text = json.dumps(value, ensure_ascii=False).replace("##[", "##\\u005b")
    return text if text.isprintable() else re.sub(UNSAFE, _escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    # Strict readers refuse a lone surrogate even when it is escaped, so it becomes ordinary text.
    return "\\" + spelt(match[0]) if 0xD800 <= code <= 0xDFFF else f"\\u{code:04x}"


def _finding(report: Report, finding: Finding) -> dict[str, Any]:
    fix = finding.fix
    return {
        "rule": finding.rule,
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        **_place(report, finding.place),
        "entity": finding.entity,
        "details": dict(finding.details),
        "related": [
            {"path": report.path(place.path), "line": place.line, "column": place.column, "message": message}
            for place, message in finding.related
        ],
        "fix": fix
        and {"safe": fix.safe, "edits": [_place(report, place) | {"text": text} for place, text in fix.edits]},
    }


def _place(report: Report, place: Place) -> dict[str, Any]:
    return {
        "path": report.path(place.path),
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
    }
