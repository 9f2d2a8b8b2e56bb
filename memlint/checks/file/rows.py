"""Would-be rows that make no relation: malformed, wrapped, or outside Relationships."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.effects import held_back
from memlint.checks.file.qualifiers import has_its_own_heading, is_qualified, may_deny_rows_above
from memlint.checks.vocabulary import source_condition, unknown_relation_help
from memlint.checks.wording import FORMATTER_ADVICE, to_type, unseen
from memlint.core.findings import Fault, Fix, quote
from memlint.entity import ids
from memlint.entity.loose_rows import LooseRow, relation_names
from memlint.entity.recovery.rows import MisplacedRow, NearRow, WrappedRow
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text
from memlint.graph.graph import fits


def malformed_row(tree: Tree) -> Iterator[Fault]:
    for row, span, text in tree.of(WrappedRow):
        help = "join it to the line above, and stop the formatter from wrapping lines"
        join = tree.fix("join the lines", ((row.end, span[1]), f" {text}"), safe=True)
        is_a_remark = text[0].isupper() and may_deny_rows_above(tree, span[0])
        yield tree.fault(
            span,
            f"a row ends with its line, so the engine drops {quote(text)}",
            help=f"if it is a part of the description, {help}" if is_a_remark else help,
            fix=None if is_a_remark else join,
            suggestions=[join._replace(safe=False)] if is_a_remark else [],
            dropped=True,
        )
    for near in tree.of(NearRow):
        if not near.row.escaped:
            line = tree.source(near.span)
            # An indent is the fault only if nothing else is.
            why = unseen(line if line.lstrip().startswith(row_text(near.row.type, near.row.links[0])) else line.strip())
            yield _near_row(tree, near, f"the engine does not read {quote(line)} as a row{why}, and drops it")


def escaped_link(tree: Tree) -> Iterator[Fault]:
    for near in tree.of(NearRow):
        if near.row.escaped:
            message = f"the link is escaped, so the engine sees no row and drops {quote(tree.source(near.span))}"
            fault = _near_row(tree, near, message)
            yield fault._replace(help=f"{fault.help}, and {FORMATTER_ADVICE}")


def misplaced_row(tree: Tree) -> Iterator[Fault]:
    for misplaced in tree.of(MisplacedRow):
        span, row, may_be_prose = misplaced
        line = tree.source(span).strip()
        additions = repairs.add_rows(tree, _as_rows(row, row.type))
        moves = [tree.fix("move it into `## Relationships`", repairs.cut(tree, span), *additions)] if additions else []
        is_sure = not may_be_prose and not has_its_own_heading(tree, span[0]) and not is_qualified(tree, span, row)
        yield tree.fault(
            span,
            f"the engine reads rows only under `## Relationships`, so {quote(line)} makes no `{row.type}` relation",
            help=f"{'move' if is_sure else 'if it is meant as a relation, move'} the line into `## Relationships`",
            severity="warning" if may_be_prose else None,
            fix=moves[0] if moves and is_sure else None,
            suggestions=[] if is_sure else moves,
            dropped=span[0] < tree.preamble[1],
            stands_for=held_back(tree, misplaced),
        )


def _near_row(tree: Tree, near: NearRow, message: str) -> Fault:
    end = near.span[1]
    help, fix, suggestions = _remedy(tree, near)
    return tree.fault(
        (end - len(tree.source(near.span).lstrip()), end),
        message,
        help=help,
        fix=fix,
        suggestions=suggestions,
        dropped=True,
        stands_for=held_back(tree, near),
    )


def _remedy(tree: Tree, near: NearRow) -> tuple[str, Fix | None, list[Fix]]:
    row = near.row
    targets = [ids.resolve(link, tree.mem) for link in row.links]
    if not all(ids.is_linkable(ids.path_of(target)) for target in targets):
        return (
            f"write `- **{row.type}**: [[name]]`, where the name is that of the target's file, without `.md`",
            None,
            [],
        )
    if row.type not in relation_names(tree.schema) and tree.schema.manifest.relationships.mode == "strict":
        relations = tree.schema.relations.values()
        allowed = [one.name for one in relations if one.name != "_default" and fits(one, tree.parsed.type, "")]
        # The target's type is not known here, so only a row that any type may have is sure to be valid.
        help, like = unknown_relation_help(
            tree, row.type, targets[0], allowed, lambda name: not tree.schema.relations[name].source_types
        )
        suggestions = [tree.fix(f"write the row with `{like}`", (near.span, _as_rows(row, like)))] if like else []
        form = to_type(row_text("NAME", row.links[0]))
        return f"a row has the form {form}, and {tree.schema.pin} declares no `{row.type}`; {help}", None, suggestions
    text = _as_rows(row, row.type)
    help = "write " + " and ".join(map(to_type, text.split("\n")[:3])) + (" and so on" if len(targets) > 3 else "")
    help += source_condition(tree, row.type, targets[0])
    if not row.has_links:
        help = f"if {quote(row.links[0])} is an entity, {help}; otherwise {repairs.catch_all_advice(tree)}"
    fix = tree.fix("write it as a row", (near.span, text), safe=not row.guessed)
    if is_qualified(tree, near.span, row):
        return (
            f"if the relation holds, {help}; otherwise {repairs.catch_all_advice(tree)}",
            None,
            [fix._replace(safe=False)],
        )
    return help, fix, []


def _as_rows(row: LooseRow, rel_type: str) -> str:
    return "\n".join(row_text(rel_type, link) for link in row.links) + row.tail.rstrip()
