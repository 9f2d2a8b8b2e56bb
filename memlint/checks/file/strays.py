"""Markdown that lies in the mem's folder and is no entity."""

from collections.abc import Iterator

from memlint.core.findings import Fault, quote
from memlint.entity.recovery.strays import StrayFile
from memlint.entity.tree import Tree


def stray_file(tree: Tree) -> Iterator[Fault]:
    for _ in tree.of(StrayFile):
        yield tree.fault(
            tree.line_span(0),
            f"the engine loads this file as the entity {quote(tree.id)}, and a rewrite drops all text outside sections",
            help="move it out of the mem's folder, name it in the `exclude` setting, "
            "or give it front matter with a `type`",
        )
