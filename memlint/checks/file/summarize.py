"""A file's summary, with the findings of the rules that need only that file.

The result depends on the file's bytes, its place, its mem's name and the schemas alone, so it can be cached.
"""

from memlint.checks import table
from memlint.checks.obligations.facts import Needs, collect
from memlint.core.findings import Place
from memlint.entity import ids
from memlint.entity.escapes import escaped_links
from memlint.entity.model import DELIMITER
from memlint.entity.tree import Tree, read_tree, unread_tree
from memlint.graph.summary import Summary
from memlint.markdown.model import TooDeepError
from memlint.markdown.size import refuse_if_too_many_faults
from memlint.schema.model import Schema

_RULES = table.rules_in("file")
_FOR_DAMAGE = [rule for rule in _RULES if rule.needs_damage]
_FOR_ANY_FILE = [(rule, rule.check("file")) for rule in _RULES if not rule.needs_damage]


def summarize(content: bytes | OSError, location: str, id: str, mem: str, schema: Schema, needs: Needs) -> Summary:
    """Call it within a `OneFile` block, which bounds the markdown parser's work."""
    try:
        return summary_of(read_tree(content, location, id, mem, schema), needs)
    except TooDeepError as error:
        return summary_of(unread_tree(content, error, location, id, mem, schema), needs)


def summary_of(tree: Tree, needs: Needs) -> Summary:
    parsed = tree.parsed
    findings = table.run_on_entity(_FOR_DAMAGE, "file", tree) if tree.damage else []
    if tree.state not in ("typed", "untyped"):
        return Summary(tree.state, parsed.type if tree.state == "stray" else "", findings=tuple(findings))
    if not (tree.damage and tree.is_garbled):
        findings += [rule.finding(fault) for rule, check in _FOR_ANY_FILE for fault in check(tree)]
        refuse_if_too_many_faults(len(findings))

    targets = [row.target for row in parsed.rows]
    related = {"", tree.id, *targets}
    in_doubt = not ids.are_linkable(targets) or any(row.has_stray_tail for row in parsed.rows if row.tail)
    return Summary(
        state=tree.state,
        type=parsed.type,
        memory_kind=parsed.values.get("memory_kind"),
        rows=tuple([(row.type, row.target, row.tail.startswith(DELIMITER)) for row in parsed.rows]),
        loose_links=tuple([link.target for link in parsed.links if link.target not in related]),
        in_doubt=in_doubt or bool(escaped_links(tree)),
        meant_rows=tuple(tree.meant_rows) if tree.damage else (),
        stranded=_stranded(tree) if tree.layout.stranded_keys and tree.typed else (),
        facts=collect(tree, needs) if needs.anything else None,
        findings=tuple(findings),
    )


def _stranded(tree: Tree) -> tuple[Place, ...]:
    sections = (section for section in tree.parsed.sections if section.key in tree.layout.stranded_keys)
    return tuple(tree.place(section.heading_span) for section in sections)
