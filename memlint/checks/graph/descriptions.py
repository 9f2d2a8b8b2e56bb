"""What follows a row's link. Whether it may be a description depends on the relation's definition."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.graph.context import Context
from memlint.checks.wording import unseen
from memlint.core.findings import Fault, Fix, quote
from memlint.entity import ids
from memlint.entity.loose_rows import read_targets
from memlint.entity.model import Row
from memlint.entity.recovery import rows
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text

# A dash of any sort, also as an HTML entity or as UTF-8 read in a Windows code page, or other punctuation.
# A dash that touches what follows is a sign, as in `-5` or `--force`, unless it touches the link too.
_DELIMITER = (
    r"\s*(&[mn]dash;|&#(?:821[12]|x201[34]);|â€[”“\"]|ΓÇ[öô]|[：,;—]|:(?![()])"
    r"|(?>(?:\\?[-‐-―−]){1,80})(?=\s|$)|^[-–]++(?=[^\W\d]))?\s*"
)
_NEXT_ROW = r"- \*\*\w+\*\*: \[\["


def ambiguous_delimiter(tree: Tree, context: Context) -> Iterator[Fault]:
    for row in tree.parsed.rows:
        if row.has_stray_tail:
            verdict = context.graph.verdict(context.node, row.type, row.target)
            yield _ambiguous(tree, row, None if verdict.reason else verdict.description, _details(tree, row))


def missing_description(tree: Tree, context: Context) -> Iterator[Fault]:
    for row in _valid_rows(tree, context, "required"):
        if row.description is None:
            yield tree.fault(
                (row.start, row.link_end),
                f"a row of the type `{row.type}` needs a description, and the engine finds none here",
                help="follow the link with a space, `—`, a space and the text",
                code="MISSING_REQUIRED_DESCRIPTION",
                details=_details(tree, row),
            )


def forbidden_description(tree: Tree, context: Context) -> Iterator[Fault]:
    for row in _valid_rows(tree, context, "forbidden"):
        if row.description is not None:
            yield tree.fault(
                (row.link_end + 1, row.end),
                f"the engine drops {quote(row.description)}: a row of the type `{row.type}` may have no description",
                help=f"{repairs.catch_all_advice(tree)}, or delete it",
                code="DESCRIPTION_NOT_PERMITTED",
                details=_details(tree, row),
                fix=_move(tree, row, row.description),
                dropped=True,
            )


def _valid_rows(tree: Tree, context: Context, description: str) -> Iterator[Row]:
    for row in tree.parsed.rows:
        verdict = context.graph.verdict(context.node, row.type, row.target)
        if not verdict.reason and verdict.description == description:
            yield row


def _details(tree: Tree, row: Row) -> dict[str, str]:
    return {"from": tree.id, "rel_type": row.type, "target": row.target}


def _ambiguous(tree: Tree, row: Row, description: str | None, details: dict[str, str]) -> Fault:
    """`description` is None for a row that is invalid anyway."""
    help, fix = _remedy(tree, row, description)
    why = "only ` — ` starts a description"
    if description == "forbidden":
        why = f"a row of the type `{row.type}` ends at its link"
    return tree.fault(
        (row.end - len(row.tail.lstrip() or row.tail), row.end),
        f"the engine drops {quote(row.tail)}{unseen(row.tail.lstrip(' '))}: {why}",
        help=help,
        code="AMBIGUOUS_DESCRIPTION_DELIMITER",
        details={**details, "trailing": row.tail},
        fix=fix,
        dropped=True,
    )


def _remedy(tree: Tree, row: Row, description: str | None) -> tuple[str, Fix | None]:
    tail = (row.link_end, row.end)
    if re.fullmatch(r"[\s.,;:\]\\–—-]*", row.tail):
        fix = None if rows.is_wrapped(tree, row) else tree.fix("delete it", (tail, ""), safe=True)
        return "delete it, or finish the description on this line", fix
    if re.match(rf"\s*+{_NEXT_ROW}", row.tail):
        title = "start each row on a line of its own"
        return title, tree.fix(title, (tail, re.sub(rf"(?:^|(?<=\]\]))\s*+(?={_NEXT_ROW})", "\n", row.tail)), safe=True)
    more = read_targets(row.tail)
    if more.links and not re.match(r"\s+\w", more.rest):
        lines = "".join(f"\n{row_text(row.type, link)}" for link in more.links)
        title = "give each target a row of its own"
        # A markdown link may only describe the first target.
        return title, tree.fix(title, (tail, lines + more.rest), safe=not more.guessed and "](" not in row.tail)
    delimiter = re.match(_DELIMITER, row.tail)
    assert delimiter
    text, wrong = row.tail[delimiter.end() :], delimiter[1] or ""
    if description == "forbidden":
        return f"{repairs.catch_all_advice(tree)}, or delete it", _move(tree, row, text)
    help = f"replace {quote(wrong)} with `—`" if wrong not in ("", "—") else "write a space, `—` and a space before it"
    change = ((row.link_end, row.link_end + delimiter.end()), " — ")
    safe = bool(wrong) or text.startswith(("(", "->", "=>", "→"))
    return help, tree.fix("write ` — `", change, safe=safe) if description and text else None


def _move(tree: Tree, row: Row, text: str) -> Fix | None:
    # The rest of a wrapped description is joined on first, so that all of it moves.
    if rows.is_wrapped(tree, row):
        return None
    text = re.sub(r"^\(([^()]*)\)$", r"\1", text)
    note = f"{row.type} {ids.link_to(row.target, tree.mem)}: {text}"
    return repairs.move_to_catch_all(tree, ((row.link_end, row.end), ""), note)
