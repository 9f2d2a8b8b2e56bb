"""Would-be rows that make no relation: malformed, wrapped, or outside Relationships."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.findings import Fault, Fix, Span, quote
from memlint.core.suggest import nearest
from memlint.entity.loose_rows import LooseRow, relation_names
from memlint.entity.recovery.rows import MisplacedRow, NearRow, WrappedRow
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text


def malformed_row(tree: Tree) -> Iterator[Fault]:
    for row, span, text in tree.of(WrappedRow):
        yield tree.fault(
            span,
            f"a row ends with its line, so the engine drops {quote(text)}",
            help="join it to the line above, and stop the formatter from wrapping lines",
            fix=tree.fix("join the lines", ((row.end, span[1]), f" {text}"), safe=True),
            dropped=True,
        )
    for near in tree.of(NearRow):
        if not near.row.escaped:
            span = _without_indent(tree, near.span)
            right, fix = _repair(tree, near.row, near.span)
            message = f"the engine does not read {quote(tree.source(span))} as a row, and drops it"
            yield tree.fault(span, message, help=f"write {quote(right, 120)}", fix=fix, dropped=True)


def escaped_link(tree: Tree) -> Iterator[Fault]:
    for near in tree.of(NearRow):
        if near.row.escaped:
            span = _without_indent(tree, near.span)
            right, fix = _repair(tree, near.row, near.span)
            message = f"the link is escaped, so the engine sees no row and drops {quote(tree.source(span))}"
            help = f"write {quote(right, 120)}, and {repairs.FORMATTER_ADVICE}"
            yield tree.fault(span, message, help=help, fix=fix, dropped=True)


def misplaced_row(tree: Tree) -> Iterator[Fault]:
    for span, row in tree.of(MisplacedRow):
        line = tree.source(span).strip()
        additions = repairs.add_rows(tree, line)
        yield tree.fault(
            span,
            f"the engine reads rows only under `## Relationships`, so {quote(line)} makes no `{row.type}` relation",
            help="move the line into `## Relationships`",
            fix=tree.fix("move it into `## Relationships`", repairs.cut(tree, span), *additions) if additions else None,
            dropped=span[0] < tree.preamble[1],
        )


def _without_indent(tree: Tree, span: Span) -> Span:
    return span[1] - len(tree.source(span).lstrip()), span[1]


def _repair(tree: Tree, row: LooseRow, span: Span) -> tuple[str, Fix | None]:
    """The first row as it should stand, and the fix."""
    names = relation_names(tree.schema)
    rel_type = row.type
    if rel_type not in names and tree.schema.manifest.relationships.mode == "strict":
        rel_type = nearest(rel_type, names) or ""
    if not rel_type:
        fix = repairs.move_to_catch_all(tree, repairs.cut(tree, span), tree.source(span).strip())
        return row_text("RELATION", row.links[0]), fix
    lines = [row_text(rel_type, link) for link in row.links]
    safe = rel_type == row.type and not row.guessed
    text = "\n".join(lines) + row.tail.rstrip()
    return lines[0], tree.fix("write it as a row", (span, text), safe=safe, spare=row.markup)
