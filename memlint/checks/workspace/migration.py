"""The engine's dual-pin migration: a note that one is under way, and the commands that would finish it."""

from collections.abc import Iterator

from memlint.checks.renaming import rename_command
from memlint.core.findings import Fault, Finding, quote
from memlint.schema.migration import Renamed, renamed_between
from memlint.schema.model import section_key
from memlint.workspace.model import Mem, Workspace


def migration_under_way(workspace: Workspace) -> Iterator[Fault]:
    mounts = {mount.name: mount for mount in workspace.mounts}
    for mem in workspace.mems:
        if not mem.previous_pin or mem.read_only:
            continue
        mount = mounts[mem.name]
        help = f"repair its findings, and then run `memstead mem set-schema {mem.name} {mem.schema.pin}` again"
        if commands := [_command(renamed) for renamed in _renames(mem)]:
            help = f"for the names that were renamed, run {', '.join(commands)}; {help}"
        yield mount.file.document.fault(
            mount.file.span((*mount.keys, "migration_target")),
            f"the mem {quote(mem.name)} is migrating from `{mem.previous_pin}` to `{mem.schema.pin}`, "
            "and is checked against the latter",
            help=help,
        )


def with_rename_advice(finding: Finding, mem: Mem, entity_type: str) -> Finding:
    """A finding about a name that the migration seems to rename gets that command as its help."""
    for renamed in _renames(mem):
        if renamed.type in (None, entity_type) and _is_about(finding, renamed):
            help = (
                f"the mem is migrating from `{mem.previous_pin}`: "
                f"if {quote(renamed.old)} has become {quote(renamed.new)}, run {_command(renamed)}"
            )
            # A repair that moves the text elsewhere would leave nothing to rename.
            return finding._replace(help=help, fix=finding.fix if finding.fix and finding.fix.safe else None)
    return finding


def _renames(mem: Mem) -> list[Renamed]:
    return renamed_between(mem.previous_schema, mem.schema) if mem.previous_schema else []


def _command(renamed: Renamed) -> str:
    options = ["--type", renamed.type] if renamed.type else []
    options += ["--field", renamed.field] if renamed.field else []
    return rename_command(renamed.kind, renamed.old, renamed.new, *options)


def _is_about(finding: Finding, renamed: Renamed) -> bool:
    details = finding.details
    match renamed.kind, finding.rule:
        case "type", "unknown-type":
            return details.get("name") == renamed.old
        case "section", "unknown-section":
            return section_key(details.get("heading", "")) == section_key(renamed.old)
        case "section", "missing-section":
            return renamed.new in [section["heading"] for section in details.get("sections", ())]
        case "field", "unknown-field":
            return details.get("key") == renamed.old
        case "field", "missing-field":
            return details.get("field") == renamed.new
        case "value", "invalid-value":
            return (details.get("field"), details.get("value")) == (renamed.field, renamed.old)
        case "relation", "invalid-relation" | "undeclared-relation":
            return details.get("rel_type") == renamed.old
    return False
