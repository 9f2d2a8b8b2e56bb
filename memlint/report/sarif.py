"""SARIF 2.1.0, within what GitHub's code scanning accepts."""

import os
from itertools import islice
from typing import Any
from urllib.parse import quote

from memlint import __version__
from memlint.checks.pages import page
from memlint.checks.table import RULES
from memlint.core.findings import Finding, Fix, Place
from memlint.core.printable import dump, printable
from memlint.report.identity import identified
from memlint.report.report import Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub keeps no more than these, so the choice of what to leave out is made here.
_MOST_RESULTS = 5_000
_MOST_RELATED = 100
_DESCRIPTION_CHARACTERS = 1024

Json = dict[str, Any]


def render(report: Report) -> str:
    findings = list(islice(identified(report), _MOST_RESULTS))
    rules = sorted({finding.rule for finding, _ in findings})
    run: Json = {
        "tool": {"driver": {"name": "memlint", "version": __version__, "rules": [_rule(name) for name in rules]}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(report, finding, identity, rules.index(finding.rule)) for finding, identity in findings],
    }
    if left_out := len(report.listed) - len(findings):
        notice = {"level": "warning", "message": {"text": f"{left_out} more findings are left out"}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notice]}]
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(name: str) -> Json:
    summary, body = page(name)
    return {
        "id": name,
        "name": name,
        "shortDescription": {"text": summary[:_DESCRIPTION_CHARACTERS]},
        "fullDescription": {"text": summary[:_DESCRIPTION_CHARACTERS]},
        "help": {"text": body, "markdown": body},
        "defaultConfiguration": {"level": RULES[name].severity},
        "properties": {"engineCodes": RULES[name].codes},
    }


def _result(report: Report, finding: Finding, identity: str, rule_index: int) -> Json:
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(f"{finding.message}; {finding.help}"),
        "locations": [_location(report, finding.place)],
        # GitHub's own key, `primaryLocationLineHash`, is left to its upload action.
        "partialFingerprints": {"memlint/v2": identity},
        "properties": {"engineCode": finding.code, "entity": finding.entity},
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": number, "message": _message(message), **_location(report, place)}
            for number, (place, message) in enumerate(finding.related[:_MOST_RELATED], 1)
        ]
    # SARIF cannot move a file, and the edits alone would leave links that lead nowhere.
    if finding.fix and not finding.fix.moves:
        result["fixes"] = [_fix(report, finding.fix)]
    return result


def _message(text: str) -> Json:
    """Unless they are escaped, SARIF reads `{0}` as a placeholder (3.11.5) and `[text](target)` as a link (3.11.6)."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _fix(report: Report, fix: Fix) -> Json:
    by_file: dict[str, list[Json]] = {}
    for place, text in fix.edits:
        by_file.setdefault(place.path, []).append({"deletedRegion": _region(place), "insertedContent": {"text": text}})
    changes = [{"artifactLocation": _artifact(report, path), "replacements": edits} for path, edits in by_file.items()]
    return {"description": _message(fix.title), "artifactChanges": changes, "properties": {"safe": fix.safe}}


def _location(report: Report, place: Place) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(report, place.path), "region": _region(place)}}


def _artifact(report: Report, path: str) -> Json:
    return {"uri": quote(os.fsencode(report.repository_path(path)))}


def _region(place: Place) -> Json:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
