"""The phrases and colours that several formats share."""

from memlint.core.findings import Finding, Place
from memlint.core.printable import printable
from memlint.report.report import Report
from memlint.session.remarks import count as count

# The mark of a finding that `--fix` repairs, with the other options of this run.
FIXABLE = "[*]"

_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "margin": "1;34", "strong": "1", "good": "1;32"}


def paint(report: Report, style: str, text: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if report.color else text


def label(finding: Finding) -> str:
    """The rule, and the engine's code where there is one."""
    return f"{finding.rule} {finding.code}" if finding.code else finding.rule


def headline(report: Report, finding: Finding) -> str:
    """The severity and the rule, up to where the message starts."""
    grade = paint(report, finding.severity, f"{finding.severity}[{label(finding)}]")
    fix = report.offered_fix(finding)
    return f"{grade}: {FIXABLE}" if fix and (fix.safe or report.unsafe_fixes) else f"{grade}:"


def position(path: str, place: Place) -> str:
    return f"{printable(path)}:{place.line}:{place.column}"


def explanation(report: Report, finding: Finding) -> list[str]:
    """The message, the help and the related places as lines, for a CI system that has one field for them all."""
    lines = [finding.message, f"help: {finding.help}"]
    for place, message in finding.related:
        lines.append(f"{position(report.repository_path(place.path), place)}: {message}")
    return [printable(line) for line in lines]
