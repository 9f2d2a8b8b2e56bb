"""The files of a project as the rules about merges see them."""

from collections.abc import Mapping

from memlint.core.plain import Plain, plain
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.graph.fates import closing_cycles
from memlint.graph.graph import Graph, Node
from memlint.merge.files import BOM, FileKind, kind_of, merge_entity_file, merge_json_file, merge_ledger_file
from memlint.merge.outcome import Clash, Merged, UnmergeableError
from memlint.merge.versions import Versions
from memlint.project import forks
from memlint.project.inspector import open_entities
from memlint.project.project import Project
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem

# A process must have this many merges to pay for its start.
_MERGES_TO_FORK = 20


class Files:
    """The files of a project that a merge can be judged on, as they are now."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._merged: dict[tuple[str, Versions[str]], Merged] = {}

    def kind(self, path: str) -> FileKind | None:
        return kind_of(path) if self._project.writable(path) else None

    def entity(self, path: str) -> tuple[Mem, str] | None:
        """The mem of a path, and the id that a file there has."""
        for mem in self._project.workspace.mems:
            if isinstance(mem.source, Folder) and (inner := mem.source.entity_path(path)):
                return mem, ids.entity_id(mem.name, inner)
        return None

    def id(self, path: str) -> str | None:
        entity = self.entity(path)
        return entity[1] if entity else None

    def text(self, path: str) -> str | None:
        """Empty if there is no such file, and None if it cannot be read as text."""
        try:
            return self._project.content(path).decode().removeprefix(BOM)
        except FileNotFoundError:
            return ""
        except (OSError, UnicodeDecodeError):
            return None

    def is_refused(self, path: str) -> bool:
        return any(node.summary.state == "refused" for node in self._project.nodes_at(path))

    def opened(self, path: str) -> list[tuple[Node, Tree]]:
        """The entities that a file is, if it can be read."""
        return [(node, tree) for node, tree in open_entities(self._project.nodes_at(path)) if tree]

    @property
    def graph(self) -> Graph:
        return self._project.graph

    def has_entity(self, id: str) -> bool:
        return id in self._project.graph.nodes

    def closes_cycle(self, path: str, rel_type: str, target: str) -> bool:
        """Whether the entity at a path may not have this row."""
        edges = [(node.id, rel_type, target) for node in self._project.nodes_at(path)]
        return bool(closing_cycles(self._project.graph, edges))

    def folders(self) -> list[str]:
        return [mem.source.root for mem in self._project.workspace.mems if isinstance(mem.source, Folder)]

    def entity_paths(self) -> list[str]:
        return [node.location for node in self._project.graph.nodes.values()]

    def merge(self, path: str, texts: Versions[str]) -> Merged:
        if (path, texts) not in self._merged:
            self._merged[path, texts] = self._merge(path, texts)
        return self._merged[path, texts]

    def merge_ahead(self, files: Mapping[str, Versions[str]]) -> None:
        """Make on several cores the merges that `merge` will be asked for."""
        waiting = [file for file in files.items() if file not in self._merged]
        processes = forks.processes_for(len(waiting), _MERGES_TO_FORK) if self._project.parallel else 1
        if processes == 1:
            return
        for file, merged in forks.share(self._plain_merge, waiting, processes):
            if merged:
                pieces, line_end = merged
                self._merged[file] = Merged([one if isinstance(one, str) else Clash(*one) for one in pieces], line_end)

    def _plain_merge(self, file: tuple[str, Versions[str]]) -> Plain | None:
        try:
            pieces, line_end = self._merge(*file)
        except UnmergeableError:
            return None
        return plain((tuple(pieces), line_end))

    def _merge(self, path: str, texts: Versions[str]) -> Merged:
        if entity := self.entity(path):
            return merge_entity_file(texts, entity[0].name, entity[0].schema)
        return merge_ledger_file(texts) if kind_of(path) == "ledger" else merge_json_file(texts, self.has_entity)
