"""The rules for schema packages: what the engine refuses in them, and what it would misfile."""

from collections.abc import Iterator
from typing import Any

from memlint.checks.schema.gates import check_gates
from memlint.core import limits
from memlint.core.findings import Fault, Severity, quote
from memlint.schema.file import SchemaError, show
from memlint.schema.model import section_key
from memlint.schema.package import Package
from memlint.workspace.schemas import Held, Schemas


def invalid_schema(schemas: Schemas) -> Iterator[Fault]:
    for held in schemas.held:
        for error in _errors(held):
            if not error.over_limit:
                yield fault_of(error, code="SCHEMA_VALIDATION_FAILED", severity=_severity(held))


def over_limit(schemas: Schemas) -> Iterator[Fault]:
    for held in schemas.held:
        for error in _errors(held):
            if error.over_limit:
                yield fault_of(error, severity=_severity(held))


def heading_roundtrip(schemas: Schemas) -> Iterator[Fault]:
    """The engine warns once for each mem, and `schema validate` refuses a package that no mem uses yet."""
    for held in schemas.held:
        package = held.located.package
        for mount in held.users:
            yield from _misfiled(package, {"mem": mount.name}, "warning" if mount.read_only else None)
        if held.validated and not (held.users or held.is_faithful_source or held.is_covered):
            yield from _misfiled(package, {}, _severity(held))


def fault_of(error: SchemaError, **rest: Any) -> Fault:
    given: dict[str, Any] = {"help": error.help, "related": error.related, "stake": error.stake}
    return error.document.fault(error.span, error.message, **(given | rest))


def _errors(held: Held) -> list[SchemaError]:
    if held.is_covered:
        return []
    package = held.located.package
    return package.errors_with(check_gates) if held.validated else package.errors


def _severity(held: Held) -> Severity | None:
    return None if held.needed else "warning"


def _misfiled(package: Package, details: dict[str, str], severity: Severity | None) -> Iterator[Fault]:
    misfiled = package.misfiled_sections[: limits.SCHEMA_PACKAGE_FINDINGS]
    violations = [
        {
            "type_name": draft.stem,
            "key": section.key,
            "heading": section.heading,
            "derived_key": section_key(section.heading),
        }
        for draft, section in misfiled
    ]
    for draft, section in misfiled:
        derived = section_key(section.heading)
        help = f"change the key to {show(derived)}"
        heading = section.key.replace("_", " ").title()
        if section_key(heading) == section.key:
            help = f"change the heading to {quote(heading)}, or {help}"
        yield draft.file.document.fault(
            draft.file.first_line(draft.file.node(section, "heading").span),
            f"the engine stores text under {show(section.heading)} as {show(derived)}, not as {show(section.key)}",
            help=help,
            code="SCHEMA_HEADING_ROUNDTRIP_VIOLATION",
            details={**details, "schema_ref": package.pin, "violations": violations},
            severity=severity,
            stake=f"{section.key}\n{section.heading}",
        )
