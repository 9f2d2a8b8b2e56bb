"""The rules for each mount: whether it gives a mem, and under which schema."""

from collections.abc import Iterator
from typing import Any

from memlint import ENGINE_VERSION
from memlint.checks.workspace.errors import refusal
from memlint.core.findings import Fault, Related, quote
from memlint.data.file import DataFile
from memlint.data.shapes import Keys
from memlint.schema import builtin
from memlint.schema.versions import precedence
from memlint.workspace.catalogue import newest
from memlint.workspace.mems import LoadedMount
from memlint.workspace.model import Workspace
from memlint.workspace.storage import Quarantine
from memlint.workspace.store import Mount


def unloadable_mem(workspace: Workspace) -> Iterator[Fault]:
    for loaded in workspace.loaded:
        yield from _of_storage(loaded)
        yield from _of_schema(loaded)
        if loaded.anomalies.unpinned:
            yield from _unpinned(loaded)


def pin_mismatch(workspace: Workspace) -> Iterator[Fault]:
    for loaded in workspace.loaded:
        mount, config, pin = loaded.mount, loaded.opened.config, loaded.anomalies.overriding_pin
        if config and pin and mount.pin:
            yield mount.file.document.fault(
                mount.file.span((*mount.keys, "schema")),
                f"the config of {quote(mount.name)} pins {quote(pin)}, so the engine ignores {quote(mount.pin)} here",
                help=f"change it to {quote(pin)}, or migrate the mem with `memstead mem set-schema`",
                code="SCHEMA_PIN_MISMATCH",
                details={"mem": mount.name, "config_pin": pin, "mount_pin": mount.pin},
                severity="warning" if mount.read_only else None,
                related=[config.document.related(config.span(("schema",)), "the config's pin")],
                stake=f"{mount.name} {mount.pin} {pin}",
            )


def outdated_schema(workspace: Workspace) -> Iterator[Fault]:
    for loaded in workspace.loaded:
        name, pin, latest = loaded.mount.name, loaded.pin, loaded.anomalies.newer_pin
        if pin and latest:
            yield pin.file.document.fault(
                pin.file.span(pin.keys),
                f"the mem {quote(name)} pins `{pin.text}`, but the engine has the newer `{latest}`",
                help=f"run `memlint check --schema {latest}` to see what a migration would break",
                code="SCHEMA_GENERATIONS_BEHIND",
                details={"mem": name, "pinned": pin.text, "newest": latest.partition("@")[2]},
            )


def engine_skew(workspace: Workspace) -> Iterator[Fault]:
    for loaded in workspace.loaded:
        config, version = loaded.opened.config, loaded.anomalies.other_engine
        if not config or not version:
            continue
        if precedence(version) > precedence(ENGINE_VERSION):
            direction, help = "stamped-newer", "upgrade memlint, or confirm its findings with `memstead health`"
        else:
            direction, help = "stamped-older", "no change is needed: the engine updates this at its next write"
        yield config.document.fault(
            config.span(("mutationStamp", "engineVersion")),
            f"this mem was last written by Memstead {quote(version)}, but memlint follows {ENGINE_VERSION}",
            help=help,
            code="ENGINE_VERSION_SKEW",
            details={
                "mem": loaded.mount.name,
                "stamped_engine": version,
                "running_engine": ENGINE_VERSION,
                "stamped_schema": loaded.config["mutationStamp"]["schema"],
                "direction": direction,
            },
        )


def _of_storage(loaded: LoadedMount) -> Iterator[Fault]:
    mount, anomalies = loaded.mount, loaded.anomalies
    location = mount.branch or mount.path
    if unbacked := anomalies.unbacked:
        help = f"{unbacked.help}; to go on without this mem, name it in the `skip-mems` setting"
        # A repository that does not open is at fault itself, whatever the branch.
        keys = mount.storage_keys("gitdir" if unbacked.code == "MEM_ERROR" else "branch")
        yield _quarantined(
            mount,
            mount.file,
            keys,
            unbacked._replace(help=help),
            details={"reason": unbacked.reason, "location": location} if unbacked.reason else {},
            severity="warning" if unbacked.code == "ARCHIVE_NOT_INSTALLED" else None,
        )
    for folder, error in anomalies.unlisted.items():
        problem = f"the folder {quote(folder or '.')} cannot be listed ({(error.strerror or '').lower()})"
        quarantine = Quarantine("MEM_ERROR", problem, "make it readable, or move it out of the mem")
        yield _quarantined(mount, mount.file, mount.storage_keys(), quarantine, folder)
    if anomalies.empty:
        yield mount.fault(
            f"the mem {quote(mount.name)} has no entities, which fails the engine's strict health check",
            help="add an entity with `memstead create`, or correct the mount if the mem is elsewhere",
            code="MOUNT_UNBACKED",
            details={"mem": mount.name, "reason": "empty", "location": location},
            severity="warning",
        )


def _of_schema(loaded: LoadedMount) -> Iterator[Fault]:
    mount, pin = loaded.mount, loaded.pin
    if pin and (unresolved := loaded.anomalies.unresolved):
        errors = unresolved.package.package.errors if unresolved.package else []
        related = [Related(error.place, error.message) for error in errors[:1]]
        yield _quarantined(mount, pin.file, pin.keys, unresolved, pin.text, related=related)
    if pin and loaded.anomalies.uninstalled:
        problem = f"`{pin.text}` comes with memlint, but is not installed in this workspace"
        help = f"run `memstead schema install {builtin.MEMORY_KINDS_FOLDER}`"
        yield _quarantined(mount, pin.file, pin.keys, Quarantine("SCHEMA_NOT_FOUND", problem, help), severity="warning")


def _unpinned(loaded: LoadedMount) -> Iterator[Fault]:
    mount, config, code = loaded.mount, loaded.opened.config, "MEM_CONFIG_INCOMPLETE"
    if errors := loaded.anomalies.config_errors:
        consequence = f"the engine ignores this config, so it cannot load the mem {quote(mount.name)}"
        yield from (refusal(error, consequence, code=code, details={"mem": mount.name}) for error in errors)
        return
    help = f'add a pin such as `"schema": "{newest("default", builtin.pins())}"`'
    quarantine = Quarantine(code, "no schema is pinned for it", help)
    if config and config.exists:
        yield _quarantined(mount, config, (), quarantine)
    else:
        yield _quarantined(mount, mount.file, (*mount.keys, "mem"), quarantine)


def _quarantined(
    mount: Mount, file: DataFile, keys: Keys, quarantine: Quarantine, about: str = "", **rest: Any
) -> Fault:
    """`about` is the pin or the folder that is at stake besides the mem."""
    loader = "memlint" if quarantine.package and quarantine.package.package.is_over_limit else "the engine"
    return file.document.fault(
        file.span(keys),
        f"{loader} cannot load the mem {quote(mount.name)}: {quarantine.problem}",
        help=quarantine.help,
        code=quarantine.code,
        details={"mem": mount.name, **rest.pop("details", {})},
        stake=f"{mount.declared_name} {about}",
        **rest,
    )
