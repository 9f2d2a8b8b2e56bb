"""Values that an entity may take only once the ledger records an independent check."""

from collections.abc import Iterator

from memlint.checks.obligations.breach import Breach, declared_keys, either
from memlint.checks.obligations.scope import Scope
from memlint.core.findings import quote
from memlint.graph.graph import Node
from memlint.schema.model import TransitionRequiresChecks, TransitionRequiresSelfCheck
from memlint.workspace.ledgers import Ledgers

_STATES = {
    "never_checked": "was never checked",
    "check_stale": "has changed since its check",
    "check_failed": "failed its check",
    "unconfirmable": "has a check or an author with no identity",
    "self_checked": "was checked by its own author",
    "role_author": "was checked in the role of author",
    "role_unspecified": "was checked in no role",
}
_HELP = "have someone else record a check with `memstead check`, as `checker` or `verifier`"


def requires_checks(
    constraint: TransitionRequiresChecks, scope: Scope, ledgers: Ledgers
) -> Iterator[tuple[str, Breach]]:
    details = declared_keys(
        constraint, "kind", "field", "to_value", "relationships", "direction", "min_related", "severity"
    )
    kind = f"{constraint.direction} {either(constraint.relationships)}"
    for node in scope.having(constraint.field, constraint.to_value):
        related = _related(node, constraint, scope)
        states = [(id, _objection(id, "verification", scope, ledgers)) for id in related if not scope.is_unknown(id)]
        unchecked = [(id, state) for id, state in states if state]
        if unchecked:
            lack = f"a check of each {kind} entity, and {quote(unchecked[0][0], 200)} {_STATES[unchecked[0][1]]}"
        elif len(related) < constraint.min_related:
            lack = f"{constraint.min_related} checked {kind} entities, and there are {len(related)}"
        else:
            continue
        breach = Breach(
            "CONSTRAINT_UNSATISFIED",
            constraint.severity,
            constraint.field,
            f"`{constraint.field}: {constraint.to_value}` needs {lack}",
            _HELP if unchecked else f"relate more entities, or change `{constraint.field}`",
            details | {"related": len(related), "unchecked": [{"id": id, "state": state} for id, state in unchecked]},
            tuple((id, f"this entity {_STATES[state]}") for id, state in unchecked),
        )
        yield node.id, breach


def requires_self_check(
    constraint: TransitionRequiresSelfCheck, scope: Scope, ledgers: Ledgers
) -> Iterator[tuple[str, Breach]]:
    details = declared_keys(constraint, "kind", "field", "to_value", "check_kind", "severity")
    need = f"`{constraint.field}: {constraint.to_value}` needs a `{constraint.check_kind}` check"
    for node in scope.having(constraint.field, constraint.to_value):
        if state := _objection(node.id, constraint.check_kind, scope, ledgers):
            message = f"{need}, and this entity {_STATES[state]}"
            breach = Breach(
                "CONSTRAINT_UNSATISFIED",
                constraint.severity,
                constraint.field,
                message,
                _HELP,
                details | {"state": state},
            )
            yield node.id, breach


def relied_on(
    constraint: TransitionRequiresChecks | TransitionRequiresSelfCheck, scope: Scope, ledgers: Ledgers
) -> Iterator[str]:
    """The entities whose checks meet the constraint now."""
    for node in scope.having(constraint.field, constraint.to_value):
        if constraint.kind == "transition_requires_self_check":
            checked, kind = [node.id], constraint.check_kind
        else:
            checked, kind = _related(node, constraint, scope), "verification"
        yield from (id for id in checked if not _objection(id, kind, scope, ledgers))


def _related(node: Node, constraint: TransitionRequiresChecks, scope: Scope) -> list[str]:
    if constraint.direction == "outgoing":
        rows = scope.edges.outgoing.get(node.id, ())
        return sorted(target for rel_type, target in rows if rel_type in constraint.relationships)
    return sorted(set(scope.edges.neighbours(node.id, constraint.relationships, outward=False)) - {node.id})


def _objection(id: str, kind: str, scope: Scope, ledgers: Ledgers) -> str | None:
    """Why the entity's last check of a kind does not confirm it, in the engine's word. None if it does."""
    node, record = scope.graph.loaded(id), ledgers.last_check(id, kind)
    if not record:
        return "never_checked"
    if not node or record.entity_hash != scope.facts(id).digest or record.schema_ref not in (None, node.mem.schema.pin):
        return "check_stale"
    if record.verdict == "failed":
        return "check_failed"
    authors = _authors(node, scope, ledgers)
    if record.identity is None or authors is None:
        return "unconfirmable"
    if record.identity in authors:
        return "self_checked"
    if record.role in ("checker", "verifier"):
        return None
    return "role_author" if record.role == "author" else "role_unspecified"


def _authors(node: Node, scope: Scope, ledgers: Ledgers) -> set[str] | None:
    """Who may not be the checker. None if the ledger names nobody to compare with."""
    changes = ledgers.changes(node.mem)
    own = changes.get(node.id, [])
    plans = scope.edges.neighbours(node.id, ["VERIFIES"], outward=True)
    if not plans:
        creator = min(reversed(own), key=lambda change: change.time).identity if own else None
        return None if creator is None else {creator}
    # An entity that verifies a plan must be independent of all who have worked on the plan since it was written.
    written = min((change.time for change in own), default=0)
    parts = [id for plan in plans for id in scope.edges.neighbours(plan, ["VERIFIES", "PART_OF"], outward=False)]
    since = (change for id in {*plans, *parts} for change in changes.get(id, []) if change.time >= written)
    workers = {change.identity for change in since if change.identity is not None}
    anyone = any(change.identity is not None for id in (*plans, node.id) for change in changes.get(id, []))
    return workers if workers or anyone else None
