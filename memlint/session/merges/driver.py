"""One call of git's merge driver."""

import os
from contextlib import suppress
from functools import partial

from memlint.config.settings import SettingsFinder
from memlint.core import limits
from memlint.edit.writer import overwrite
from memlint.entity import ids
from memlint.errors import UsageError
from memlint.merge.files import kind_of, merge_entity_file, merge_json_file, merge_ledger_file
from memlint.merge.outcome import Merged, Style, UnmergeableError
from memlint.merge.versions import Versions
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions, Mem


def merge_for_git(files: Versions[str], path: str, marker_size: int) -> tuple[bool, list[str]]:
    """Write the merge over our version. Returns whether nothing clashes, and what to tell the user."""
    for file in files:
        if not os.path.isfile(file):
            raise UsageError(f"no such file: {file}")
    try:
        merged = _merge(files, resolve(path))
    except Exception as error:
        # Whatever went wrong, git must get a merge that is no worse than its own.
        return _merge_lines(files, marker_size), [f"{path} was merged line by line: {error}"]
    if merged is None:
        return _merge_lines(files, marker_size), []
    overwrite(files.ours, merged.marked(Style(marker_size, shows_base=bool(merged.clashes) and _wants_base())))
    return not merged.clashes, [f"{path}: {clash.account()}" for clash in merged.clashes]


def _merge(files: Versions[str], location: str) -> Merged | None:
    """None for a file that is not the engine's, such as a README."""
    kind, texts = kind_of(location), files.map(_text)
    if kind == "ledger":
        return merge_ledger_file(texts)
    if kind == "json":
        return merge_json_file(texts, partial(_is_beside, location))
    if kind == "entity" and (mem := _mem_of(location)):
        return merge_entity_file(texts, mem.name, mem.schema)
    return None


def _is_beside(sidecar: str, id: str) -> bool:
    """Whether the mem whose `.memstead` folder holds a file has this entity."""
    folder = sidecar.rpartition(f"{os.sep}.memstead{os.sep}")[0]
    return os.path.isfile(os.path.join(folder, f"{ids.path_of(id)}.md"))


def _text(file: str) -> str:
    content = Disk().read(file, limits.LEDGER_BYTES)
    if len(content) > limits.LEDGER_BYTES or b"\0" in content:
        raise UnmergeableError("it is too large, or not text")
    return content.decode()


def _mem_of(location: str) -> Mem | None:
    # The file is not there yet if the other side renamed it.
    disk = Disk({location: b""})
    settings = SettingsFinder(disk).nearest(location)
    options = LoadOptions(mem_name=settings.mem_name, schema_paths=settings.schema_paths, lists_entities=False)
    for target in discover([location], disk, options):
        for mem in target.workspace.mems:
            if isinstance(mem.source, Folder) and mem.source.entity_path(location):
                return mem
        if target.workspace.absent:
            raise UnmergeableError("its mem does not load; `memlint check` says why")
    return None


def _wants_base() -> bool:
    from memlint.sources.git import GitError, git

    # git fails if the setting is absent.
    with suppress(GitError):
        return b"diff3" in git(["config", "merge.conflictStyle"], os.curdir, own_repository=True)
    return False


def _merge_lines(files: Versions[str], marker_size: int) -> bool:
    """git's own merge, which fails if markers remain."""
    from memlint.sources.git import GitError, git

    options = [f"--marker-size={marker_size}", "-L", "ours", "-L", "base", "-L", "theirs"]
    with suppress(GitError):
        git(["merge-file", *options, "--", files.ours, files.base, files.theirs], os.curdir, own_repository=True)
        return True
    return False
