"""GitHub Actions: workflow commands that annotate lines, and the markdown of a job summary."""

import re

from memlint.core.findings import Finding
from memlint.core.printable import printable
from memlint.report import summary
from memlint.report.escape import without_commands
from memlint.report.report import Report
from memlint.report.words import count, explanation, label, position

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_MESSAGE_CHARACTERS = 4096
# GitHub takes 1 MiB a step. The rest is room for the closing line.
_SUMMARY_BYTES = 2**20 - 1024


def render(report: Report) -> str:
    """GitHub annotates only the first ten of each level, and logs them all, so the worst come first."""
    return "".join(_command(report, finding) for finding in report.worst_first) + summary.render(report)


def job_summary(report: Report, appendix: str = "") -> str:
    """Every finding that fits, worst first, and then some markdown that is kept whole."""
    parts = ["## memlint\n\n", *(f"{_literal(printable(line))}\n\n" for line in summary.render(report).splitlines())]
    if report.listed:
        parts.append("| Severity | Place | Rule | Finding | Help |\n|---|---|---|---|---|\n")
    room = _SUMMARY_BYTES - len("".join([*parts, appendix]).encode())
    for index, finding in enumerate(report.worst_first):
        where = position(report.repository_path(finding.place.path), finding.place)
        # A message is code as a whole, since nothing tells its own backticks from those in the text that it quotes.
        cells = (finding.severity, code(where), finding.rule, code(finding.message), code(finding.help))
        row = f"| {' | '.join(cells)} |\n"
        room -= len(row.encode())
        if room < 0:
            parts.append(f"\nThe log has {count(len(report.listed) - index, 'more finding')}.\n")
            break
        parts.append(row)
    return "".join(parts) + (f"\n{appendix}" if appendix else "")


def _command(report: Report, finding: Finding) -> str:
    place = finding.place
    path = report.repository_path(place.path)
    properties = {"file": printable(path).replace("##[", "##\\["), "line": place.line, "endLine": place.end_line}
    if place.end_line == place.line:
        properties |= {"col": place.column, "endColumn": place.end_column}
    properties["title"] = f"memlint: {label(finding)}"
    # The log shows only the message, so it repeats the place.
    message = f"{position(path, place)}: " + "\n".join(explanation(report, finding))
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{_COMMANDS[finding.severity]} {listed}::{_data(without_commands(message)[:_MESSAGE_CHARACTERS])}\n"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def code(text: str) -> str:
    """A user's text. Outside code, GitHub would make mentions, references and emoji of it, however it is escaped."""
    return f"<code>{_literal(printable(text))}</code>"


def _literal(text: str) -> str:
    """Text that neither markdown, a table nor HTML can read as markup."""
    return re.sub(r"[!-&(*+:<-@\[-`{-~]|(?<=www)\.", lambda match: f"&#{ord(match[0])};", text)
