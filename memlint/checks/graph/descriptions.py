"""What follows a row's link. Whether it may be a description depends on the relation's definition."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.file import rows
from memlint.checks.loose_rows import read_targets
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, quote
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.graph.graph import Verdict

# A dash of any sort, also as an HTML entity or as UTF-8 read in a Windows code page, or other punctuation.
_DELIMITER = r"\s*(&[mn]dash;|&#(?:821[12]|x201[34]);|â€[”“\"]|ΓÇ[öô]|[-=]>|(?:\\?[-‐-―−])+|[:：,;→])?\s*"


def check_description(subject: Subject, row: Row, verdict: Verdict) -> Iterator[Finding]:
    details = {"from": subject.id, "rel_type": row.type, "target": row.target}
    posture = verdict.relation.per_edge_description if verdict.relation else "optional"
    if row.has_stray_tail:
        yield _ambiguous(subject, row, None if verdict.reason else posture, details)
    if verdict.reason:
        return
    if posture == "required" and row.description is None:
        yield subject.finding(
            "missing-description",
            (row.start, row.link_end),
            f"a `{row.type}` row needs a description, and the engine finds none here",
            help="follow the link with a space, `—`, a space and the text",
            code="MISSING_REQUIRED_DESCRIPTION",
            details=details,
        )
    elif posture == "forbidden" and row.description is not None:
        yield subject.finding(
            "forbidden-description",
            (row.link_end + 1, row.end),
            f"the engine drops {quote(row.description)}: a `{row.type}` row may have no description",
            help=repairs.catch_all_advice(subject),
            code="DESCRIPTION_NOT_PERMITTED",
            details=details,
            fix=_move(subject, row, row.description),
            dropped=True,
        )


def _ambiguous(subject: Subject, row: Row, posture: str | None, details: dict[str, str]) -> Finding:
    """`posture` is None for a row that is invalid anyway."""
    help, fix = _remedy(subject, row, posture)
    why = f"a `{row.type}` row ends at its link" if posture == "forbidden" else "only ` — ` starts a description"
    return subject.finding(
        "ambiguous-delimiter",
        (row.end - len(row.tail.lstrip() or row.tail), row.end),
        f"the engine drops {quote(row.tail)}: {why}",
        help=help,
        code="AMBIGUOUS_DESCRIPTION_DELIMITER",
        details={**details, "trailing": row.tail},
        fix=fix,
        dropped=True,
    )


def _remedy(subject: Subject, row: Row, posture: str | None) -> tuple[str, Fix | None]:
    tail = (row.link_end, row.end)
    if repairs.is_punctuation(row.tail):
        fix = None if rows.is_wrapped(subject, row) else subject.fix("delete it", (tail, ""), safe=True)
        return "delete it, or finish the description on this line", fix
    if re.match(r"\s*+- \*\*\w+\*\*: \[\[", row.tail):
        title = "start the next row on a line of its own"
        return title, subject.fix(title, (tail, f"\n{row.tail.lstrip()}"), safe=True)
    more = read_targets(row.tail)
    if more.links and not re.match(r"\s+\w", more.rest):
        lines = "".join(f"\n{repairs.row_text(row.type, link)}" for link in more.links)
        title = "give each target a row of its own"
        return title, subject.fix(title, (tail, lines + more.rest), safe=not more.guessed, spare=more.markup)
    delimiter = re.match(_DELIMITER, row.tail)
    assert delimiter
    text, wrong = row.tail[delimiter.end() :], delimiter[1] or ""
    if posture == "forbidden":
        return repairs.catch_all_advice(subject), _move(subject, row, text)
    help = f"replace {quote(wrong)} with `—`" if wrong not in ("", "—") else "write a space, `—` and a space before it"
    change = ((row.link_end, row.link_end + delimiter.end()), " — ")
    safe = bool(wrong) or text.startswith("(")
    return help, subject.fix("write ` — `", change, safe=safe, spare=wrong) if posture and text else None


def _move(subject: Subject, row: Row, text: str) -> Fix | None:
    # The rest of a wrapped description is joined on first, so that all of it moves.
    if rows.is_wrapped(subject, row):
        return None
    text = re.sub(r"^\(([^()]*)\)$", r"\1", text)
    note = f"{row.type} {ids.link_to(row.target, subject.mem)}: {text}"
    return repairs.move_to_catch_all(subject, ((row.link_end, row.end), ""), note)
