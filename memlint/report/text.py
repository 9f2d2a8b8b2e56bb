"""The default format: each finding with its source line, the span underlined, and what to do."""

import unicodedata
from collections.abc import Iterator

from memlint.core.findings import Finding
from memlint.core.printable import printable
from memlint.report import summary
from memlint.report.escape import for_log
from memlint.report.report import Report
from memlint.report.words import headline, paint, position

# The most characters of a source line that are shown, and how many of them a long line spends before the span.
_WINDOW = 120
_LEAD = 40
_MOST_RELATED = 8
_FINDINGS_IN_A_PIECE = 500


def render(report: Report) -> str:
    return "".join(pieces(report))


def pieces(report: Report) -> Iterator[str]:
    for start in range(0, len(report.listed), _FINDINGS_IN_A_PIECE):
        findings = report.listed[start : start + _FINDINGS_IN_A_PIECE]
        yield for_log("".join(f"{_block(report, finding)}\n\n" for finding in findings))
    yield for_log(summary.render(report))


def _block(report: Report, finding: Finding) -> str:
    place = finding.place
    indent = " " * len(str(place.line))
    bar, bullet = paint(report, "margin", f"{indent} |"), paint(report, "margin", f"{indent} =")
    before, marked, after = _excerpt(finding)
    underline = "^" * max(1, _width(marked))
    last_line = place.end_line - (place.end_column == 1)
    if last_line > place.line:
        underline += f" through line {last_line}"
    lines = [
        f"{headline(report, finding)} {paint(report, 'strong', printable(finding.message))}",
        f"{indent}{paint(report, 'margin', '-->')} {position(report.path(place.path), place)}",
        bar,
        f"{paint(report, 'margin', f'{place.line} |')} {before}{marked}{after}".rstrip(" "),
        f"{bar} {' ' * _width(before)}{paint(report, finding.severity, underline)}",
        f"{bullet} help: {printable(finding.help)}",
    ]
    for other, message in finding.related[:_MOST_RELATED]:
        lines.append(f"{bullet} see {position(report.path(other.path), other)}: {printable(message)}")
    if len(finding.related) > _MOST_RELATED:
        lines.append(f"{bullet} and {len(finding.related) - _MOST_RELATED:,} more, which --format json lists")
    return "\n".join(lines)


def _excerpt(finding: Finding) -> tuple[str, str, str]:
    """The source line before, in and after the span. The work is bounded, however long the line."""
    place, line = finding.place, finding.excerpt
    start = min(place.column - 1, len(line))
    end = place.end_column - 1 if place.end_line == place.line else len(line)
    left = max(0, min(start - _LEAD, len(line) - _WINDOW)) if end > _WINDOW else 0
    right = left + _WINDOW
    end = min(end, right)
    before = ("…" if left else "") + line[left:start]
    after = line[end:right] + ("…" if right < len(line) else "")
    return _shown(before), _shown(line[start:end]), _shown(after)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    """The terminal cells that printable text takes."""
    # Most characters take one each, and wcwidth is slow to import.
    if text.isascii() or all(map(_takes_one_cell, set(text))):
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def _takes_one_cell(character: str) -> bool:
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    # From here on, Hangul and other letters combine too.
    is_letter_of_a_later_script = character >= "\u0590" and character.isalpha()
    return not is_wide and not is_letter_of_a_later_script and unicodedata.category(character)[0] not in "MC"
