"""The edits that make a mem's anchors and derivation baselines follow entities whose ids have changed."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from memlint.core import limits
from memlint.core.findings import Edit, quote
from memlint.data.file import DataFile
from memlint.data.shapes import Keys
from memlint.entity import ids
from memlint.errors import UsageError
from memlint.workspace.model import Mem

ANCHORS = ".memstead/anchors.json"
DERIVATIONS = ".memstead/derivations.json"

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class RenameError(UsageError):
    """A rename cannot be made. Nothing has been changed."""


class Sidecar:
    """One of the engine's JSON files in a mem. One that is absent is empty."""

    def __init__(self, mem: Mem, path: str) -> None:
        self.name = f"`{path}` of the mem `{mem.name}`"
        [content] = mem.source.read_many([path], limits.ANCHORS_BYTES)
        self._file = DataFile(mem.source.location(path), content, limits.ANCHORS_BYTES, allow_bom=True)
        if self._file.exists and self._file.unreadable:
            raise RenameError(f"{self.name} cannot be read, so its entries could not follow: repair it first")
        self._document = self._file.document

    def members(self, *keys: str | int) -> dict[Any, Any]:
        """The members of the object or list at the keys, and none if something else is there."""
        found = self._file.value
        try:
            for key in keys:
                found = found[key]
        except (LookupError, TypeError):
            return {}
        if isinstance(found, list):
            return dict(enumerate(found))
        return found if isinstance(found, dict) else {}

    def with_key(self, keys: Keys, new: str) -> Edit:
        """The edit that gives a member another key."""
        return self._replace_string(self._file.span(keys)[0], new)

    def with_value(self, keys: Keys, new: str) -> Edit:
        """The edit that gives a member another string as its value."""
        start, end = self._file.span(keys)
        *_, value = _STRING.finditer(self._document.text, start, end)
        return self._replace_string(value.start(), new)

    def _replace_string(self, start: int, new: str) -> Edit:
        string = _STRING.match(self._document.text, start)
        assert string
        return self._document.edit(string.span(), json.dumps(new, ensure_ascii=False))


def rekeyed(mem: Mem, new_ids: Mapping[str, str]) -> Iterator[Edit]:
    """Anchors follow as in `stage_anchors_rename` of the engine's engine/mutation/mod.rs.

    The engine leaves derivation baselines behind, where they count for nothing. Here they follow too.
    """
    if any(ids.mem_of(old) == mem.name for old in new_ids):
        yield from _with_new_keys(Sidecar(mem, ANCHORS), "entities", new_ids)
    derivations = Sidecar(mem, DERIVATIONS)
    yield from _with_new_keys(derivations, "baselines", new_ids)
    for keys, target in _baseline_targets(derivations):
        if target in new_ids:
            yield derivations.with_value(keys, new_ids[target])


def has_entries(mem: Mem, id: str) -> bool:
    """Whether the mem's anchors or derivation baselines name the id."""
    derivations = Sidecar(mem, DERIVATIONS)
    has_own = id in Sidecar(mem, ANCHORS).members("entities") or id in derivations.members("baselines")
    return has_own or any(target == id for _, target in _baseline_targets(derivations))


def _baseline_targets(derivations: Sidecar) -> Iterator[tuple[Keys, str]]:
    for source in derivations.members("baselines"):
        for index in derivations.members("baselines", source):
            target = derivations.members("baselines", source, index).get("target")
            if isinstance(target, str):
                yield ("baselines", source, index, "target"), target


def _with_new_keys(sidecar: Sidecar, table: str, new_ids: Mapping[str, str]) -> Iterator[Edit]:
    entries = sidecar.members(table)
    for old in sorted(entries.keys() & new_ids.keys()):
        new = new_ids[old]
        if ids.mem_of(new) != ids.mem_of(old):
            raise RenameError(f"{quote(old, 200)} has entries in {sidecar.name}, which cannot follow it to another mem")
        if new in entries:
            raise RenameError(f"{sidecar.name} has entries for both {quote(old, 200)} and {quote(new, 200)}: keep one")
        yield sidecar.with_key((table, old), new)
