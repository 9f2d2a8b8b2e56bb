"""Finds the files of schema packages, in folders, branches and archives, and has them loaded."""

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from memlint.core import limits
from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from memlint.sources.source import Source

if TYPE_CHECKING:
    from memlint.schema.package import Package
    from memlint.schema.resolve import Tier

MANIFEST = "schema.yaml"
SEAL = "schema-format.json"


class Located:
    def __init__(self, package: "Package", source: Source, files: Sequence[str]) -> None:
        self.package = package
        self.source = source
        # The manifest first.
        self.files = files

    @property
    def manifest(self) -> str:
        return self.source.location(self.files[0])

    @property
    def locations(self) -> list[str]:
        return [self.source.location(path) for path in self.files]

    def reloaded(self, tier: "Tier") -> "Located":
        return _load(self.source, self.files, tier)


def load_folder(folder: str, disk: Disk, tier: "Tier") -> Located:
    return _load(Folder(folder, disk), [MANIFEST, *(f"types/{name}" for name in _type_files(folder, disk))], tier)


def load_sealed(source: Source, prefix: str, paths: Collection[str]) -> Located:
    """The package whose files are those of `paths` that start with `prefix`."""
    folder = f"{prefix}types"
    types = sorted(path for path in paths if path.endswith(".yaml") and path.rpartition("/")[0] == folder)
    return _load(source, [prefix + MANIFEST, *types], "sealed" if prefix + SEAL in paths else "legacy")


def tier_of(folder: str, disk: Disk) -> "Tier":
    """How a package that no workspace installs is read."""
    return "sealed" if disk.is_file(os.path.join(folder, SEAL)) else "authored"


def has_manifest(folder: str, disk: Disk) -> bool:
    return disk.is_file(os.path.join(folder, MANIFEST))


def is_package(folder: str, disk: Disk) -> bool:
    """Other tools have a `schema.yaml` too, so the name alone proves nothing."""
    try:
        manifest = disk.read(os.path.join(folder, MANIFEST), limits.SCHEMA_FILE_BYTES).replace(b"\0", b"")
    except OSError:
        return has_manifest(folder, disk) and bool(_type_files(folder, disk))
    return b"default_weight" in manifest or b"when_to_use" in manifest or bool(_type_files(folder, disk))


def folders_in(parent: str, disk: Disk) -> list[str]:
    """The packages directly below a folder."""
    folders = (os.path.join(parent, name) for name in disk.names(parent))
    return [folder for folder in folders if has_manifest(folder, disk)]


def _type_files(folder: str, disk: Disk) -> list[str]:
    return [name for name in disk.names(os.path.join(folder, "types")) if name.endswith(".yaml")]


def _load(source: Source, files: Sequence[str], tier: "Tier") -> Located:
    from memlint.schema.package import load

    return Located(load(source, files, tier), source, files)
