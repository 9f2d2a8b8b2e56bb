"""Links in prose that a formatter has escaped."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.wording import FORMATTER_ADVICE, to_type
from memlint.core.findings import Fault, quote
from memlint.entity import ids
from memlint.entity.escapes import escaped_links
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.tree import Tree


def escaped_link(tree: Tree, context: Context) -> Iterator[Fault]:
    summary = context.node.summary
    related = {row[1] for row in (*summary.rows, *summary.meant_rows)}
    links = [(span, link, ids.resolve(link, tree.mem)) for span, link in escaped_links(tree)]
    # A formatter escapes every link, and leaves their rows. With no such sign the author may have meant the escape.
    is_formatted = any(target in related for _, _, target in links) or "]\\]" in _rows_text(tree)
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


def _rows_text(tree: Tree) -> str:
    section = tree.first_sections.get(RELATIONSHIPS)
    return tree.source(section.content_span) if section else ""
