"""Text that the engine drops and that no other rule explains. This is what catches a new kind of damage."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, Span, quote
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.entity.parse import trimmed

# A row that is struck out, quoted, ticked, commented out or in code was put aside on purpose.
_SET_ASIDE = r"(?m)~~|<!--|```|^[ \t]*+(?:>|[-*+] \[[ xX]\]|[ -]*+`)"


def dropped_text(subject: Subject) -> Iterator[Finding]:
    if not subject.parsed.dropped:
        return
    labelled = {row.link_end - 2: row for row in subject.parsed.rows}
    spans = [piece for span in subject.parsed.dropped for piece in subject.unclaimed(span)]
    for span in _joined(subject, trimmed(subject.text, spans)):
        if row := labelled.get(span[1]):
            yield _label(subject, row, span)
        else:
            yield _passage(subject, span)


def _joined(subject: Subject, spans: list[Span]) -> list[Span]:
    """Neighbouring lines are one passage."""
    passages: list[Span] = []
    for start, end in spans:
        if passages and not subject.text[passages[-1][1] : start].strip():
            start = passages.pop()[0]
        passages.append((start, end))
    return passages


def _passage(subject: Subject, span: Span) -> Finding:
    text = subject.source(span)
    if span[0] >= subject.preamble[1]:
        subject.lost_rows += [("", ids.resolve(link, subject.mem)) for link in re.findall(r"\[\[([^\[\]]+)\]\]", text)]
    if span[0] < subject.preamble[0]:
        reason = "front matter holds only `key: value` lines"
        # In the body a comment's hash would make a heading.
        text = re.sub(r"(?m)^[ \t]*+#+ *", "", text)
    elif span[0] < subject.preamble[1]:
        reason = "only the title may stand before the first section"
    elif text.startswith("## "):
        reason = "the section is empty and not declared"
    else:
        reason = "`## Relationships` holds only rows"
    fix = _missing_colon(subject, span) or _rescue(subject, span, text)
    help = (
        fix.title if fix and not fix.title.startswith("move") else f"{repairs.catch_all_advice(subject)}, or delete it"
    )
    message = f"the engine drops {quote(subject.source(span))}: {reason}"
    return subject.finding("dropped-text", span, message, help=help, fix=fix, dropped=True)


def _missing_colon(subject: Subject, span: Span) -> Fix | None:
    match = re.fullmatch(r"(\w+)( *[=：] *| +)\S.*", subject.source(span)) if span[0] < subject.preamble[0] else None
    if not match or match[1] not in subject.layout.fields or match[1] in subject.parsed.values:
        return None
    gap = (span[0] + match.start(2), span[0] + match.end(2))
    return subject.fix(f"write a colon after `{match[1]}`", (gap, ": "))


def _rescue(subject: Subject, span: Span, text: str) -> Fix | None:
    # Text on a line of its own goes with its line, and other text leaves its neighbours where they are.
    ends_line = not subject.text[span[1] : subject.line_span(span[1])[1]].strip()
    removal = repairs.cut(subject, span) if ends_line else (span, "")
    if repairs.is_punctuation(text):
        return subject.fix("delete it", removal, safe=True)
    # In a section its link would be live, and would gain a row.
    if "[[" in text and re.search(_SET_ASIDE, text):
        return None
    return repairs.move_to_catch_all(subject, removal, text)


def _label(subject: Subject, row: Row, span: Span) -> Finding:
    text = subject.source(span)
    return subject.finding(
        "dropped-text",
        span,
        f"the engine drops {quote(text)}: a row keeps no label or anchor",
        help=f"{repairs.catch_all_advice(subject)}, or delete it",
        fix=repairs.move_to_catch_all(subject, (span, ""), f"{ids.link_to(row.target, subject.mem)}: {text[1:]}"),
        dropped=True,
    )
