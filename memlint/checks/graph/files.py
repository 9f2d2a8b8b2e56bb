"""Files that are no entity of their own: stray markdown, a tool's copies, and two files of one id."""

from collections.abc import Iterator
from unicodedata import is_normalized

from memlint.checks.graph.context import Context
from memlint.checks.wording import explain_command
from memlint.core.document import Document
from memlint.core.findings import Fault, quote
from memlint.entity.recovery.strays import StrayFile
from memlint.entity.tree import Tree


def stray_file(tree: Tree, context: Context) -> Iterator[Fault]:
    for stray in tree.of(StrayFile):
        if context.graph.copy_at(context.node):
            continue
        is_furniture = stray.is_furniture and not context.graph.referrers({tree.id})
        move, add_type = "move it out of the mem's folder", "start it with front matter that has a `type`"
        first, second = (move, add_type) if is_furniture else (add_type, move)
        types = "" if is_furniture else f"; {explain_command(tree.schema)} shows the types, and what each needs"
        yield tree.fault(
            tree.line_span(0),
            f"this file has no `type`, yet the engine loads it as the entity {quote(tree.id)}, "
            "and a rewrite drops all its text outside sections",
            help=f"{first}, {second}, or name it in the `exclude` setting{types}",
            severity="warning" if is_furniture else None,
            stake="" if is_furniture else tree.text,
            dropped=not is_furniture,
        )


def stray_copy(tree: Tree, context: Context) -> Iterator[Fault]:
    copy = context.graph.copy_at(context.node)
    if not copy:
        return
    if copy.kind == "in the trash":
        message = (
            f"this file lies in the trash or backup folder {quote(copy.origin)}, yet the engine loads it as an entity"
        )
        help = "empty that folder, or have the tool keep it outside the mem"
    else:
        maker = "a sync or merge tool's conflict copy" if copy.kind == "conflict" else "a copy"
        original = quote(f"{copy.origin}.md", 200)
        message = f"this is {maker} of {original}, and the engine loads it as an entity of its own"
        help = f"carry what is new in it over to {original}, and then delete it"
    # It stands for the file's other findings, so it is as grave as they are.
    is_note = any(not stray.is_furniture for stray in tree.of(StrayFile))
    has_errors = is_note or any(finding.severity == "error" for finding in context.node.summary.findings)
    yield tree.fault(
        tree.line_span(0),
        message,
        help=help,
        severity="error" if has_errors else None,
        stake=tree.text if has_errors else "",
        stands_for=["unlinkable-name"],
    )


def duplicate_id(tree: Tree, context: Context) -> Iterator[Fault]:
    node, twin = context.node, context.graph.nodes[tree.id]
    if twin is not node:
        accents = "composed" if is_normalized("NFC", node.path) else "decomposed"
        yield tree.fault(
            (0, 0),
            f"another file has the id {quote(node.id, 200)} too, and the engine leaves one of the two out: "
            f"the names look alike, and this one has its accents {accents}",
            help="merge the two files, or rename one; `git status` shows the bytes of each name",
            related=[Document(twin.location, "").related((0, 0), "the other file")],
        )
