"""Links in prose that a formatter has escaped."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.repairs import FORMATTER_ADVICE
from memlint.core.findings import Fault, quote
from memlint.entity import ids
from memlint.entity.escapes import escaped_links
from memlint.entity.tree import Tree


def escaped_link(tree: Tree, context: Context) -> Iterator[Fault]:
    summary = context.node.summary
    related = {row[1] for row in (*summary.rows, *summary.meant_rows)}
    for span, link in escaped_links(tree):
        target = ids.resolve(link, tree.mem)
        if target in context.graph.nodes or target in related:
            yield tree.fault(
                span,
                f"{quote(tree.source(span))} is escaped, so the engine sees no link to {quote(target)}",
                help=f"write {quote(f'[[{link}]]', 120)}, and {FORMATTER_ADVICE}",
                fix=tree.fix("remove the backslashes", (span, f"[[{link}]]"), safe=True),
            )
