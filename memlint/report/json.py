"""The versioned JSON format. Every key is named here, so that renaming a field inside memlint cannot change it."""

from typing import Any

from memlint.core.findings import Finding, Fix, Place
from memlint.core.printable import dump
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


def _finding(report: Report, finding: Finding) -> dict[str, Any]:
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
        **_fix(report, finding.fix),
        "suggestions": [{"title": fix.title, **_edits(report, fix)} for fix in finding.suggestions],
    }


def _fix(report: Report, fix: Fix | None) -> dict[str, Any]:
    """A reader of this format takes the edits under `fix` for a whole repair, which they are not if a file moves."""
    if not fix:
        return {"fix": None}
    described = {"safe": fix.safe, **_edits(report, fix)}
    return {"fix": None, "fix_with_moves": described} if fix.moves else {"fix": described}


def _edits(report: Report, fix: Fix) -> dict[str, Any]:
    described: dict[str, Any] = {"edits": [_place(report, place) | {"text": text} for place, text in fix.edits]}
    if fix.moves:
        described["moves"] = [{"from": report.path(old), "to": report.path(new)} for old, new in fix.moves]
    return described


def _place(report: Report, place: Place) -> dict[str, Any]:
    return {
        "path": report.path(place.path),
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
    }
