"""`--statistics`: how many findings each rule has, most first."""

from collections import Counter

from memlint.report import summary
from memlint.report.report import Report
from memlint.report.words import paint


def render(report: Report) -> str:
    counts = Counter((finding.rule, finding.severity) for finding in report.listed)
    fixable = Counter((finding.rule, finding.severity) for finding in report.listed if report.offered_fix(finding))
    digits = len(str(max(counts.values(), default=0)))
    lines = []
    for (rule, severity), number in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        fixes = f" ({fixable[rule, severity]} with a fix)" if fixable[rule, severity] else ""
        lines.append(f"{number:>{digits}}  {paint(report, severity, f'{severity:<7}')}  {rule}{fixes}")
    return "\n".join([*lines, summary.render(report)])
