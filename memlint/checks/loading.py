"""Runs the rules about what was loaded: a workspace's own files, its mounts, its schemas, or a lone archive."""

from memlint.checks.table import RULES, rules_in, run
from memlint.core.findings import Finding
from memlint.workspace.model import UNLOADABLE, Workspace


def findings(workspace: Workspace) -> list[Finding]:
    """All that is found before any entity is read. A healthy workspace does not even import the rules."""
    if workspace.archive:
        return run(rules_in("archive"), "archive", workspace.archive)
    found = []
    if _has_anomalies(workspace):
        found += run(rules_in("workspace"), "workspace", workspace)
    if workspace.schemas:
        found += run(rules_in("schema"), "schema", workspace.schemas)
    return found


def unread(workspace: Workspace) -> list[Finding]:
    """Those of the findings that say that a mem was not read, or not all of it. Nothing may hide or lower them."""
    errors = [finding for finding in findings(workspace) if finding.severity == "error"]
    is_refused = not (workspace.mems or workspace.absent or workspace.packages)
    # A broken schema, config or archive is a cause only while something is unread. Otherwise it stops nothing.
    if is_refused or workspace.anomalies.has_no_mounts or UNLOADABLE in workspace.absent.values():
        return [finding for finding in errors if not RULES[finding.rule].mem_loads]
    return [finding for finding in errors if finding.rule == "unloadable-mem"]


def _has_anomalies(workspace: Workspace) -> bool:
    if workspace.store.errors or workspace.store.grants.invalid_rules or any(workspace.anomalies):
        return True
    if any(mem.previous_pin for mem in workspace.mems):
        return True
    return any(any(loaded.anomalies) for loaded in workspace.loaded)
