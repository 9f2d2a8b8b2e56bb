"""What a user means by OLD and NEW in `memlint rename entity`: a name, an id or a path, of an entity or a folder."""

import os
import posixpath
from collections.abc import Sequence
from unicodedata import normalize

from memlint.core.findings import backticked, quote
from memlint.core.paths import relative, within
from memlint.entity import ids
from memlint.graph.graph import Graph
from memlint.graph.moves import is_named
from memlint.graph.sidecars import RenameError
from memlint.sources.disk import resolve
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem


def new_ids_for(graph: Graph, mems: Sequence[Mem], old: str, new: str) -> dict[str, str]:
    """The new id for each old one. A bare name is looked for in `mems`."""
    at_path = _id_at(graph, old) if os.path.exists(old) or _is_spelt_as_a_path(old) else None
    old_id = at_path or _id_named(graph, mems, old)
    is_a_path = at_path or _is_spelt_as_a_path(new) or _has_only_a_folder_on_disk(graph, ids.mem_of(old_id), new)
    new_id = _id_at(graph, new) if is_a_path else None
    if not new_id or _names_a_mem(graph, new):
        if _is_spelt_as_a_path(new) and "/" in new.rstrip("/"):
            raise RenameError(f"{new} lies in no mem of this workspace")
        new_id = _id_in(graph, ids.mem_of(old_id), new)
    members = _members(graph, old_id)
    if members and _means_the_folder(graph, old, old_id):
        return {id: _below(new_id, id.removeprefix(f"{old_id}/")) for id in members}
    if not ids.path_of(old_id):
        raise RenameError(f"{quote(old, 200)} names no entity; to rename a whole mem, use `memstead mem rename`")
    if new.endswith(("/", os.sep)) or (new and not ids.path_of(new_id)):
        return {old_id: _below(new_id, posixpath.basename(ids.path_of(old_id)))}
    return {old_id: new_id}


def _means_the_folder(graph: Graph, word: str, id: str) -> bool:
    """A folder's name can be an entity's too, or that of a missing one which links still name."""
    if word.endswith(("/", os.sep, ".md")):
        return not word.endswith(".md")
    if id not in graph.nodes and not graph.referrers({id}):
        return True
    if os.path.isdir(word):
        raise RenameError(f"{quote(word, 200)} is both a folder and an entity: end it with `/` or with `.md`")
    return False


def _has_only_a_folder_on_disk(graph: Graph, mem: str, word: str) -> bool:
    """Whether a word such as `kb/mug` starts with a folder that is here, and is not at the top of the mem."""
    first, slash, _ = word.partition("/")
    return bool(slash) and os.path.isdir(first) and not _members(graph, f"{mem}--{first}")


def _is_spelt_as_a_path(word: str) -> bool:
    return word.endswith(".md") or os.path.isabs(word) or word.replace(os.sep, "/").startswith(("./", "../"))


def _id_at(graph: Graph, path: str) -> str | None:
    """The id of a file or folder, in the innermost mem that holds it."""
    folder, name = os.path.split(os.path.abspath(path))
    location = os.path.join(resolve(folder), name)
    roots = {mem.source.root: mem for mem in graph.workspace.mems if isinstance(mem.source, Folder)}
    root = max((root for root in roots if within(location, root)), default=None, key=len)
    if root is None:
        return None
    return ids.entity_id(roots[root].name, "" if location == root else relative(location, root))


def _id_named(graph: Graph, mems: Sequence[Mem], name: str) -> str:
    candidates = list(dict.fromkeys(_id_in(graph, mem.name, name) for mem in mems))
    found = [id for id in candidates if id in graph.nodes or _members(graph, id)]
    found = found or [id for id in candidates if is_named(graph, id)]
    if len(found) > 1:
        raise RenameError(f"{quote(name, 200)} is a name in several mems: give one of {backticked(found)}")
    if not found:
        raise RenameError(f"no entity is named {quote(name, 200)}, and no link or row names one so")
    return found[0]


def _id_in(graph: Graph, mem: str, name: str) -> str:
    name = name.removesuffix(".md").rstrip("/")
    if _names_a_mem(graph, name):
        prefix, colon, path = name.partition(":")
        return normalize("NFC", f"{prefix}--{path}" if colon and prefix in graph.mems else name)
    return normalize("NFC", f"{mem}--{name}")


def _names_a_mem(graph: Graph, name: str) -> bool:
    return name.startswith(tuple(f"{mem}{separator}" for mem in graph.mems for separator in (":", "--")))


def _members(graph: Graph, folder: str) -> list[str]:
    return [id for id in graph.nodes if id.startswith(f"{folder}/")]


def _below(folder: str, path: str) -> str:
    return f"{folder}/{path}" if ids.path_of(folder) else folder + path
