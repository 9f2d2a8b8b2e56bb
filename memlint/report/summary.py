"""The closing lines of a report: what was checked and found, then what the user can do next."""

import shlex

from memlint.core.printable import printable
from memlint.report.report import Report
from memlint.report.words import FIXABLE, count, paint


def render(report: Report) -> str:
    result = report.result
    lines = [_totals(report)]
    if result.hidden:
        lines.append(f"Not shown: {count(result.hidden, 'finding')} already in the baseline or the revision.")
    if result.changes:
        repairs = (
            f"{count(result.fixed, 'finding')} in {count(len({change.path for change in result.changes}), 'file')}"
        )
        if report.written:
            lines.append(f"Fixed {repairs}.")
        else:
            lines.append(f"The output fixes {repairs}, which the counts leave out. No file was written.")
    if result.settled:
        add = printable(shlex.join(["git", "add", "--", *map(report.path, sorted(result.settled))]))
        lines.append(f"Nothing is left to merge in {count(len(result.settled), 'file')}. To tell git so, run: {add}")
    lines += map(printable, result.remarks)
    return "\n".join(lines + _offers(report)) + "\n"


def _totals(report: Report) -> str:
    result, counts = report.result, report.counts
    found = [paint(report, name, count(counts[name], name)) for name in ("error", "warning") if counts[name]]
    found = found or [paint(report, "good", "no errors or warnings")]
    if counts["note"]:
        found.append(count(counts["note"], "note") + ("" if report.notes else " (list with --notes)"))
    checked = [f"{count(result.files, 'file')} in {count(result.mems, 'mem')}"] if result.mems else []
    if result.packages:
        checked.append(count(result.packages, "schema package"))
    return f"Checked {' and '.join(checked) or 'no mem'}: {', '.join(found)}."


def _offers(report: Report) -> list[str]:
    fixes = list(filter(None, map(report.offered_fix, report.listed)))
    safe = sum(fix.safe for fix in fixes)
    offers = []
    if safe:
        offers.append(f"{FIXABLE} {count(safe, 'finding')} can be fixed with --fix.")
    if unsafe := len(fixes) - safe:
        mark = f"{FIXABLE} " if report.unsafe_fixes else ""
        offers.append(f"{mark}{count(unsafe, 'finding')} can be fixed with --fix --unsafe-fixes.")
    return offers
