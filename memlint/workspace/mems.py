"""Loads one mount into a mem, or says why the engine leaves it out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from memlint import ENGINE_VERSION
from memlint.core import limits
from memlint.core.findings import Finding, Related, Severity, quote
from memlint.data.file import DataFile
from memlint.data.shapes import Keys
from memlint.schema import builtin
from memlint.schema.versions import is_version, precedence
from memlint.sources.folder import Folder
from memlint.workspace import formats
from memlint.workspace.catalogue import Catalogue, Resolved, newest
from memlint.workspace.packages import Located, load_sealed
from memlint.workspace.storage import Opened, Unbacked
from memlint.workspace.store import Mount

_ANCHORS = ".memstead/anchors.json"
_RETIRED_KEYS = ("name", "types", "deps", "belongsTo")


class Pin(NamedTuple):
    """A pin, and where it is written."""

    text: str
    file: DataFile
    keys: Keys


class Loading:
    """One mount on its way to being a mem. `resolved` stays None if it does not get there."""

    def __init__(self, mount: Mount, catalogue: Catalogue) -> None:
        self.mount = mount
        self.catalogue = catalogue
        self.bare = catalogue.store.bare
        self.opened: Opened = catalogue.storage.open(mount, self.bare)
        self.resolved: Resolved | None = None
        # The broken package for which the pin does not resolve.
        self.blamed: Located | None = None
        self.findings: list[Finding] = []
        config = self.opened.config
        self._config_faults = self._discarded(config) if config and config.exists else []
        # What the engine keeps of the config: all of it, or nothing.
        self.config: dict[str, Any] = config.value if config and config.exists and not self._config_faults else {}

    def load(self, chosen: Resolved | None) -> None:
        """`chosen` replaces the pin."""
        pin = self._effective_pin()
        fault = self.opened.fault
        self.findings += self._pin_mismatch()
        self.findings += self._skew()
        if pin or chosen or fault:
            self.findings += self._config_faults
        # The engine names a missing pin or schema before missing storage, but storage is what must be restored first.
        if fault:
            self.findings.append(self._unbacked(fault))
        elif chosen:
            self.resolved = chosen
        elif pin:
            self._resolve(pin)
        else:
            self.findings += self._unpinned()
        if self.resolved:
            self.findings += [*self._unlisted(), *self._empty(), *self._anchors(), *self._retired_keys()]

    @property
    def _severity(self) -> Severity | None:
        return "warning" if self.mount.read_only else None

    def _discarded(self, config: DataFile) -> list[Finding]:
        consequence = "the engine discards this whole config without a word"
        return config.refusals(formats.CONFIG, "invalid-workspace", consequence, severity=self._severity)

    def _effective_pin(self) -> Pin | None:
        mount = self.mount
        if mount.migration_target:
            return Pin(mount.migration_target, mount.file, (*mount.keys, "migration_target"))
        if self.opened.config and self.config.get("schema"):
            return Pin(self.config["schema"].strip(), self.opened.config, ("schema",))
        return Pin(mount.pin, mount.file, (*mount.keys, "schema")) if mount.pin else None

    def _resolve(self, pin: Pin) -> None:
        embedded = self._embedded()
        self.resolved = self.catalogue.resolve(pin.text, embedded)
        if not self.resolved:
            self.findings.append(self._unresolved(pin, embedded))
        elif not self.resolved.located and not self.mount.read_only:
            self.findings += self._about_builtin(pin)

    def _embedded(self) -> Located | None:
        if not self.opened.embedded:
            return None
        from memlint.sources.archive import SCHEMA, Archive
        from memlint.workspace.install import container_refusals

        archive = self.opened.source
        assert isinstance(archive, Archive)
        return None if container_refusals(archive) else load_sealed(archive, SCHEMA, self.opened.embedded)

    def _quarantine(self, file: DataFile, keys: Keys, code: str, problem: str, help: str, **rest: Any) -> Finding:
        message = f"the engine cannot load the mem {quote(self.mount.name)}: {problem}"
        rest = {"details": {"mem": self.mount.name}} | rest
        return file.finding("unloadable-mem", keys, message, help=help, code=code, **rest)

    def _unbacked(self, fault: Unbacked) -> Finding:
        mount = self.mount
        details = {"mem": mount.name}
        if fault.reason:
            details |= {"reason": fault.reason, "location": mount.branch or mount.path}
        help = f"{fault.help}; to go on without this mem, name it in the `skip-mems` setting"
        severity = "warning" if fault.code == "ARCHIVE_NOT_INSTALLED" else None
        keys = self._storage_keys()
        return self._quarantine(mount.file, keys, fault.code, fault.problem, help, details=details, severity=severity)

    def _storage_keys(self) -> Keys:
        mount = self.mount
        if not mount.keys or mount.keys[0] != "mounts":
            return mount.keys
        storage = mount.file.value["mounts"][mount.keys[1]]["storage"]
        unopened = self.opened.fault and self.opened.fault.code == "MEM_ERROR"
        key = {"git-branch": "gitdir" if unopened else "branch", "cached-archive": "file"}.get(storage["type"], "path")
        return *mount.keys, "storage", key

    def _unpinned(self) -> list[Finding]:
        config, code = self.opened.config, "MEM_CONFIG_INCOMPLETE"
        if config and self._config_faults:
            consequence = f"the engine discards this config, and so cannot load the mem {quote(self.mount.name)}"
            return config.refusals(
                formats.CONFIG, "unloadable-mem", consequence, code=code, details={"mem": self.mount.name}
            )
        file, keys = (config, ()) if config and config.exists else (self.mount.file, (*self.mount.keys, "mem"))
        help = f'add a pin such as `"schema": "{newest("default", builtin.pins())}"`'
        return [self._quarantine(file, keys, code, "nothing names its schema", help)]

    def _unresolved(self, pin: Pin, embedded: Located | None) -> Finding:
        code, name = "SCHEMA_NOT_FOUND", quote(pin.text)
        hiding = next((located for located in self.catalogue.registered if not located.package.schema), None)
        if broken := self.catalogue.broken(pin.text):
            code, problem = "SCHEMA_LOAD_FAILED", f"the package of {name} does not load"
        elif broken := hiding:
            problem = f"{name} is not found, and one broken package hides all those in the mem-repo"
        elif embedded and not embedded.package.schema:
            broken, problem = embedded, "the schema in its archive does not load"
        elif self.opened.embedded and not embedded:
            help = "run `memlint check` on the archive to see why"
            problem = f"{name} is not found, and the engine reads no schema from an archive that `install` would refuse"
            return self._quarantine(pin.file, pin.keys, code, problem, help)
        else:
            return self._quarantine(
                pin.file, pin.keys, code, f"there is no schema {name}", self.catalogue.advice(pin.text)
            )
        self.blamed = broken
        related = [Related(finding.place, finding.message) for finding in broken.package.findings[:1]]
        return self._quarantine(pin.file, pin.keys, code, problem, "repair that package", related=related)

    def _about_builtin(self, pin: Pin) -> Iterator[Finding]:
        if pin.text == builtin.MEMORY_KINDS and not self.bare:
            problem = f"`{pin.text}` comes with memlint, and this workspace has not installed it"
            help = f"run `memstead schema install {builtin.MEMORY_KINDS_FOLDER}`"
            yield self._quarantine(pin.file, pin.keys, "SCHEMA_NOT_FOUND", problem, help, severity="warning")
        latest = newest(pin.text.partition("@")[0], builtin.pins())
        if latest and latest != pin.text:
            yield pin.file.finding(
                "outdated-schema",
                pin.keys,
                f"the mem {quote(self.mount.name)} pins `{pin.text}`, and the engine also has `{latest}`",
                help=f"run `memlint check --schema {latest}` to see what a migration would break",
                code="SCHEMA_GENERATIONS_BEHIND",
                details={"mem": self.mount.name, "pinned": pin.text, "newest": latest.partition("@")[2]},
            )

    def _pin_mismatch(self) -> Iterator[Finding]:
        mount, config, pin = self.mount, self.opened.config, (self.config.get("schema") or "").strip()
        if config and pin and mount.pin and pin != mount.pin:
            yield mount.file.finding(
                "pin-mismatch",
                (*mount.keys, "schema"),
                f"the engine ignores this pin, {quote(mount.pin)}: the config of {quote(mount.name)} has {quote(pin)}",
                help=f"change it to {quote(pin)}, or migrate the mem with `memstead mem set-schema`",
                code="SCHEMA_PIN_MISMATCH",
                details={"mem": mount.name, "config_pin": pin, "mount_pin": mount.pin},
                severity=self._severity,
                related=[config.document.related(config.span(("schema",)), "the config's pin")],
            )

    def _skew(self) -> Iterator[Finding]:
        stamp, config = self.config.get("mutationStamp"), self.opened.config
        if not config or not stamp or self.mount.read_only or not is_version(version := stamp["engineVersion"]):
            return
        if precedence(version) != precedence(ENGINE_VERSION):
            newer = precedence(version) > precedence(ENGINE_VERSION)
            yield config.finding(
                "engine-skew",
                ("mutationStamp", "engineVersion"),
                f"Memstead {quote(version)} last wrote this mem, and memlint models {ENGINE_VERSION}",
                help="upgrade memlint, or confirm its findings with `memstead health`"
                if newer
                else "nothing need change: the engine renews the stamp with its next write",
                code="ENGINE_VERSION_SKEW",
                details={
                    "mem": self.mount.name,
                    "stamped_engine": version,
                    "running_engine": ENGINE_VERSION,
                    "stamped_schema": stamp["schema"],
                    "direction": "stamped-newer" if newer else "stamped-older",
                },
            )

    def _unlisted(self) -> Iterator[Finding]:
        source = self.opened.source
        for folder, error in source.unlisted.items() if isinstance(source, Folder) else ():
            problem = f"the folder {quote(folder or '.')} cannot be listed ({(error.strerror or '').lower()})"
            help = "make it readable, or move it out of the mem"
            yield self._quarantine(self.mount.file, self._storage_keys(), "MEM_ERROR", problem, help)

    def _empty(self) -> Iterator[Finding]:
        mount, source = self.mount, self.opened.source
        if self.opened.paths or mount.storage == "in-memory" or (isinstance(source, Folder) and source.unlisted):
            return
        yield mount.file.finding(
            "unloadable-mem",
            self._storage_keys(),
            f"the mem {quote(mount.name)} has no entity file, which fails the engine's strict health check",
            help="add an entity, or check that this is the right place",
            code="MOUNT_UNBACKED",
            details={"mem": mount.name, "reason": "empty", "location": mount.branch or mount.path},
            severity="warning",
        )

    def _anchors(self) -> list[Finding]:
        if self.mount.read_only or not self.opened.source:
            return []
        file = DataFile.read(self.opened.source, _ANCHORS, limits.ANCHORS_BYTES)
        if not file.exists:
            return []
        from memlint.workspace.sidecars import ANCHORS

        consequence = "the engine reads none of this mem's anchors"
        details = {"mem": self.mount.name}
        return file.refusals(
            ANCHORS, "invalid-workspace", consequence, code="ANCHORS_SIDECAR_UNREADABLE", details=details
        )

    def _retired_keys(self) -> Iterator[Finding]:
        if self.bare and self.mount.storage == "folder":
            for key in filter(self.config.__contains__, _RETIRED_KEYS):
                message = f"the engine opens this mem only through a workspace: `{key}` is a retired key"
                yield self.mount.file.finding(
                    "invalid-workspace", (key,), message, help="remove it", severity="warning"
                )
