"""What a schema demands of an entity beyond its own form. `checks/obligations` works out the breaches."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.obligations.breach import Breach
from memlint.core.findings import Fault, Related, Span
from memlint.entity.tree import Tree

# Each related place costs a parse.
_MOST_RELATED = 10


def missing_relation(tree: Tree, context: Context) -> Iterator[Fault]:
    return _faults(tree, context, "MISSING_REQUIRED_OUTGOING")


def unmet_constraint(tree: Tree, context: Context) -> Iterator[Fault]:
    return _faults(tree, context, "CONSTRAINT_UNSATISFIED")


def signal(tree: Tree, context: Context) -> Iterator[Fault]:
    return _faults(tree, context, "SIGNAL_WARN")


def _faults(tree: Tree, context: Context, code: str) -> Iterator[Fault]:
    for breach in context.breaches:
        if breach.code == code:
            yield tree.fault(
                _anchor(tree, breach.field),
                breach.message,
                help=breach.help,
                code=code,
                details=breach.details,
                severity="error" if breach.grade == "block" else "warning",
                related=_related(breach, context),
                stake=repr(sorted(breach.details.items())).replace(f"{tree.mem}--", ""),
            )


def _related(breach: Breach, context: Context) -> Iterator[Related]:
    for id, message in breach.others[:_MOST_RELATED]:
        if (node := context.graph.loaded(id)) and (other := context.open(node)):
            yield other.related(_anchor(other, breach.details.get("field", breach.field)), message)


def _anchor(tree: Tree, key: str | None) -> Span:
    if key and (field := tree.parsed.field(key)):
        return field.start, field.value_end
    return tree.parsed.title or tree.line_span(0)
