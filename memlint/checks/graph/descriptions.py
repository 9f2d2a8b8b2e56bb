"""What follows a row's link. Whether it may be a description depends on the relation's definition."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.wording import unseen
from memlint.core.findings import Fault, quote
from memlint.entity.model import Row
from memlint.entity.tree import Tree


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
            from memlint.checks.graph.tails import for_forbidden_text

            help, fix = for_forbidden_text(tree, row, row.description)
            yield tree.fault(
                (row.link_end + 1, row.end),
                f"the engine drops {quote(row.description)}: a row of the type `{row.type}` may have no description",
                help=help,
                code="DESCRIPTION_NOT_PERMITTED",
                details=_details(tree, row),
                fix=fix,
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
    from memlint.checks.graph.tails import for_stray_tail

    help, fix = for_stray_tail(tree, row, description)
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
