"""The closing lines of a report: what was checked and found, then what the user can do next."""

from memlint.report.report import Report
from memlint.report.words import count, paint


def render(report: Report) -> str:
    lines = [_totals(report)]
    result = report.result
    if result.hidden:
        lines.append(f"Not shown: {count(result.hidden, 'finding')} already in the baseline or the revision.")
    if result.changes:
        repairs = f"{count(result.fixed, 'finding')} in {count(len(result.changes), 'file')}"
        if report.written:
            lines.append(f"Fixed {repairs}. If an engine is running, reload it: it still serves the old text.")
        else:
            lines.append(f"The output fixes {repairs}, which the counts leave out. No file was written.")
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
    unfixable = report.result.unfixable
    fixes = [finding.fix for finding in report.listed if finding.fix and finding.place.path not in unfixable]
    safe = sum(fix.safe for fix in fixes)
    offers = [(safe, "--fix"), (len(fixes) - safe, "--fix --unsafe-fixes")]
    return [f"{count(number, 'finding')} can be fixed with {flags}." for number, flags in offers if number]
