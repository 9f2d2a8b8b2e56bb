"""Links in prose that a formatter has escaped."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.wording import FORMATTER_ADVICE, to_type
from memlint.core.findings import Fault, Span, quote
from memlint.entity import ids
from memlint.entity.escapes import escaped_links
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.tree import Tree


def escaped_link(tree: Tree, context: Context) -> Iterator[Fault]:
    summary = context.node.summary
    related = {row[1] for row in (*summary.rows, *summary.meant_rows)}
    links = [(span, link, ids.resolve(link, tree.mem)) for span, link in escaped_links(tree)]
    # A formatter leaves the rows of the links that it escapes. With no such sign the author may have meant the escape.
    is_formatted = "]\\]" in _rows_text(tree) or any(
        target in related and not _may_be_meant(tree, span, target) for span, _, target in links
    )
    for span, link, target in links:
        if target not in context.graph.nodes and target not in related:
            continue
        fix = tree.fix("remove the backslashes", (span, f"[[{link}]]"), safe=is_formatted)
        write = f"write {to_type(f'[[{link}]]')}"
        yield tree.fault(
            span,
            f"{quote(tree.source(span))} is escaped, so the engine sees no link to {quote(target)}",
            help=f"{write}, and {FORMATTER_ADVICE}"
            if is_formatted
            else f"if a link is meant, {write}; otherwise use backticks",
            severity=None if is_formatted else "warning",
            fix=fix if is_formatted else None,
            suggestions=[] if is_formatted else [fix],
        )


def _may_be_meant(tree: Tree, span: Span, target: str) -> bool:
    """Whether all four brackets are escaped, as by hand, and a live link accounts for the target's row."""
    text = tree.source(span)
    live_links, _ = tree.references.get(target, ([], []))
    return bool(live_links) and text.startswith("\\[\\[") and text.endswith("\\]\\]")


def _rows_text(tree: Tree) -> str:
    section = tree.first_sections.get(RELATIONSHIPS)
    return tree.source(section.content_span) if section else ""
