"""Would-be rows that make no relation: malformed, wrapped, or outside Relationships."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.escapes import FORMATTER_ADVICE
from memlint.checks.loose_rows import BULLET, LooseRow, read_row, read_targets, relation_names
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, Span, quote
from memlint.core.suggest import nearest
from memlint.entity import ids
from memlint.entity.model import RELATIONSHIPS, Row, Section
from memlint.markdown import code

# What starts a block of its own, and so does not carry on the line above.
_BLOCK_START = rf"\s*(?:(?![–—−]){BULLET}(?![-\w])|[#>|]|<!--|```|~~|[-*_=]{{3,}}\s*$)"
_LISTED_TARGET = r"\s++[-*+] (\[\[[^\]]++\]\])\s*+"

_Line = tuple[Span, str]


def malformed_rows(subject: Subject) -> Iterator[Finding]:
    parsed = subject.parsed
    for row in parsed.rows:
        if row.has_stray_tail:
            subject.lost_rows += [(row.type, ids.resolve(link, subject.mem)) for link in read_targets(row.tail).links]
    section = parsed.section(RELATIONSHIPS) if parsed.dropped else None
    if not section or not any(section.start < start < section.content_end for start, _ in parsed.dropped):
        return
    row_lines = {subject.line_span(offset)[0]: row for row in parsed.rows for offset in (row.start, row.link_start)}
    for first, *below in _items(subject, section, set(row_lines)):
        if read := row_lines.get(first[0][0]):
            if _is_wrapped(read.tail, below):
                yield _wrapped(subject, read, below)
        elif finding := _malformed(subject, first, below):
            yield finding


def _items(subject: Subject, section: Section, row_lines: set[int]) -> list[list[_Line]]:
    """Each line that is not explained yet, with the lines that carry it on."""
    items: list[list[_Line]] = []
    is_open = False
    in_fence = code.blank(subject.text, [(fence.start, fence.end) for fence in subject.parsed.fences])
    in_comment = False
    for span, line in subject.lines_in((section.content_start, section.content_end)):
        in_comment |= line.lstrip().startswith("<!--")
        inactive = in_comment or subject.is_claimed(span[0]) or not in_fence[span[0] : span[1]].strip()
        in_comment &= "-->" not in line
        if inactive:
            is_open = False
        elif is_open and span[0] not in row_lines and (_carries_on(subject, line) or _is_listed(items[-1], line)):
            items[-1].append((span, line))
        else:
            items.append([(span, line)])
            is_open = True
    return items


def _carries_on(subject: Subject, line: str) -> bool:
    return bool(line.strip()) and not re.match(_BLOCK_START, line) and not _as_row(subject, line)


def _is_listed(item: list[_Line], line: str) -> bool:
    """Whether the line is one target in a list below a type that has none of its own."""
    return "[" not in item[0][1] and re.fullmatch(_LISTED_TARGET, line) is not None


def is_wrapped(subject: Subject, row: Row) -> bool:
    """Whether the next line carries on what follows the row's link."""
    line_end = subject.text.find("\n", row.end)
    span = subject.line_span(line_end + 1)
    line = subject.source(span)
    return line_end >= 0 and _carries_on(subject, line) and _is_wrapped(row.tail, [(span, line)])


def _as_row(subject: Subject, line: str) -> LooseRow | None:
    """The row that a line is meant as. Prose such as `See [[x]]` or `Note: later` is none."""
    row = read_row(line)
    if row and (row.type in relation_names(subject.schema) or (row.marked and "[[" in line.replace("\\", ""))):
        is_sentence = not row.marked and re.match(r"\s+\w", row.tail)
        return None if is_sentence else row
    return None


def _is_wrapped(tail: str, below: list[_Line]) -> bool:
    """Whether the lines below carry on a description. A row with none may be followed by any text."""
    return bool(below) and (tail.strip() not in ("", ".") or below[0][1].lstrip()[0] in "-–—−")


def _wrapped(subject: Subject, row: Row, below: list[_Line]) -> Finding:
    first, last = below[0], below[-1]
    span = (first[0][1] - len(first[1].lstrip()), last[0][1])
    subject.claim(span)
    text = " ".join(line.strip() for _, line in below)
    return subject.finding(
        "malformed-row",
        span,
        f"a row ends with its line, so the engine drops {quote(text)}",
        help="join it to the line above, and stop the formatter from wrapping lines",
        fix=subject.fix("join the lines", ((row.end, span[1]), f" {text}"), safe=True),
        dropped=True,
    )


def _malformed(subject: Subject, first: _Line, below: list[_Line]) -> Finding | None:
    (start, end), line = first
    row = _as_row(subject, line)
    unfinished = row is None or line.count("[") > line.count("]")
    if below and (unfinished or (row and _is_wrapped(row.tail, below))):
        joined = " ".join([line.rstrip(), *(re.sub(f"^{_LISTED_TARGET}$", r"\1", text).strip() for _, text in below)])
        if whole := _as_row(subject, joined):
            row, end = whole, below[-1][0][1]
    # A line in the right form is no row for another reason, such as backticks around it.
    if row is None or line.startswith(repairs.row_text(row.type, row.links[0])):
        return None
    subject.claim((start, end))
    _note(subject, row)
    span = (start + len(line) - len(line.lstrip()), end)
    right, fix = _repair(subject, row, (start, end))
    if row.escaped:
        message = f"the link is escaped, so the engine sees no row and drops {quote(subject.source(span))}"
        help = f"write {quote(right, 120)}, and {FORMATTER_ADVICE}"
        return subject.finding("escaped-link", span, message, help=help, fix=fix, dropped=True)
    message = f"the engine does not read {quote(subject.source(span))} as a row, and drops it"
    return subject.finding("malformed-row", span, message, help=f"write {quote(right, 120)}", fix=fix, dropped=True)


def _repair(subject: Subject, row: LooseRow, span: Span) -> tuple[str, Fix | None]:
    """The first row as it should stand, and the fix."""
    names = relation_names(subject.schema)
    rel_type = row.type
    if rel_type not in names and subject.schema.manifest.relationships.mode == "strict":
        rel_type = nearest(rel_type, names) or ""
    if not rel_type:
        fix = repairs.move_to_catch_all(subject, repairs.cut(subject, span), subject.source(span).strip())
        return repairs.row_text("RELATION", row.links[0]), fix
    lines = [repairs.row_text(rel_type, link) for link in row.links]
    safe = rel_type == row.type and not row.guessed
    text = "\n".join(lines) + row.tail.rstrip()
    return lines[0], subject.fix("write it as a row", (span, text), safe=safe, spare=row.markup)


def misplaced_rows(subject: Subject) -> Iterator[Finding]:
    """A row before the first section is dropped, and one in another section is only text with a link."""
    parsed, text = subject.parsed, subject.text
    starts = [
        link.start for link in parsed.links if "*" in text[link.start - 5 : link.start] or text[link.start - 2] == ":"
    ]
    if parsed.dropped:
        start, end = subject.preamble
        starts += [start + match.start() for match in re.finditer(r"\[\[", code.without_code(text[start:end]))]
    if not starts:
        return
    present = {(row.type, row.target) for row in parsed.rows}
    related = {target for _, target in present}
    for span in dict.fromkeys(subject.line_span(start) for start in starts):
        line = subject.source(span)
        row = read_row(line) if re.match(rf"\s*{BULLET}", line) and not subject.is_claimed(span[0]) else None
        if not row or row.type not in relation_names(subject.schema):
            continue
        targets = {ids.resolve(link, subject.mem) for link in row.links}
        # A list such as `- **Uses**: [[x]]` whose links have their rows is prose, and so is a copy of a real row.
        is_prose = row.type not in line and (targets <= related or "**" not in line)
        if not is_prose and not all((row.type, target) in present for target in targets):
            yield _misplaced(subject, row, span)


def _misplaced(subject: Subject, row: LooseRow, span: Span) -> Finding:
    subject.claim(span)
    _note(subject, row)
    line = subject.source(span).strip()
    additions = repairs.add_rows(subject, line)
    return subject.finding(
        "misplaced-row",
        span,
        f"the engine reads rows only under `## Relationships`, so {quote(line)} makes no `{row.type}` relation",
        help="move the line into `## Relationships`",
        fix=subject.fix("move it into `## Relationships`", repairs.cut(subject, span), *additions)
        if additions
        else None,
        dropped=span[0] < subject.preamble[1],
    )


def holds_only_rows(subject: Subject, section: Section) -> bool:
    lines = [line for _, line in subject.lines_in((section.content_start, section.content_end)) if line.strip()]
    names = relation_names(subject.schema)
    return bool(lines) and all((row := read_row(line)) and row.type in names and row.type in line for line in lines)


def note_lost_rows(subject: Subject, span: Span) -> None:
    """Another finding explains why the rows in this span make no relations."""
    for line_span, line in subject.lines_in(span):
        if row := _as_row(subject, line):
            subject.claim(line_span)
            _note(subject, row)


def _note(subject: Subject, row: LooseRow) -> None:
    subject.lost_rows += [(row.type, ids.resolve(link, subject.mem)) for link in row.links]
