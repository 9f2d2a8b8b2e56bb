"""One line a finding, for editors and grep."""

from memlint.core.findings import Finding
from memlint.core.printable import printable
from memlint.report import summary
from memlint.report.escape import for_log
from memlint.report.report import Report
from memlint.report.words import headline, paint, position


def render(report: Report) -> str:
    lines = [_line(report, finding) for finding in report.listed]
    return for_log("\n".join([*lines, summary.render(report)]))


def _line(report: Report, finding: Finding) -> str:
    where = position(report.path(finding.place.path), finding.place)
    words = printable(f"{finding.message}; help: {finding.help}")
    return f"{paint(report, 'strong', where)}: {headline(report, finding)} {words}"
