"""What git says has become of the missing targets. It is asked about all at once, and its answers are kept."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memlint.core.paths import repository_root
from memlint.core.plain import Plain
from memlint.data.file import DataFile
from memlint.entity import ids
from memlint.graph.graph import Graph, Node
from memlint.graph.summary import Summary
from memlint.sources.folder import Folder
from memlint.workspace.ledgers import CHANGES
from memlint.workspace.model import Mem

if TYPE_CHECKING:
    from memlint.history.renames import Fate, Renames


class _Answers(NamedTuple):
    # Each missing target's Fate, as a plain tuple.
    fates: dict[str, Plain | None]
    # What they rest on besides which entities exist: each repository's state, and the files that were read.
    states: dict[str, Hashable]
    files_read: set[str]


class Past:
    """It holds while no entity comes or goes."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._answers: _Answers | None = None
        # Whether git was asked in this run, and whether a later run can tell if its answers still hold.
        self.has_asked = False
        self._lasts = False

    def can_tell(self, id: str, asker: Mem) -> bool:
        """Only the repository of the mem that asks is looked at."""
        top = self._tops.get(ids.mem_of(id))
        return top is not None and top == self._tops.get(asker.name)

    def fate(self, id: str) -> "Fate | None":
        from memlint.history.renames import Fate

        self._answers = self._answers or self._ask()
        if id not in self._answers.fates:
            # The target of a damaged row, or of a link that an editor has just added.
            return self._renames.fate(id)
        fate = self._answers.fates[id]
        return Fate(*fate) if fate else None

    def renamed_in_anchors(self) -> Iterator[tuple[DataFile, dict[str, str]]]:
        """Each file of anchors that has the old id of a renamed entity, with the new ids."""
        for file, gone in self._orphans:
            if new_ids := {id: fate.new_id for id in gone if (fate := self.fate(id)) and fate.new_id}:
                yield file, new_ids

    def is_kept(self, id: str) -> bool:
        """Whether the answer about a target is among those that a later run can take over."""
        return self._lasts and self._answers is not None and id in self._answers.fates

    def prepare_for(self, nodes: Iterable[Node]) -> None:
        """Ask now if one of the entities has a missing target. Otherwise each forked process would ask."""
        if not self._answers and self._missing_from(nodes):
            self._answers = self._ask()

    def recall(self) -> Plain | None:
        return tuple(self._answers) if self._answers and self._lasts else None

    def resume(self, recalled: Plain, edits: Sequence[tuple[Node, Summary]]) -> bool:
        """Take over an earlier run's answers, if they still hold. Each edit has the summary before it."""
        answers = _Answers(*recalled)
        if any(node.location in answers.files_read for node, _ in edits):
            return False
        # The history is searched more finely around each missing target, which can bear on the others.
        relinked = {target for node, before in edits for target in {*before.targets} ^ {*node.summary.targets}}
        if not relinked <= self._graph.nodes.keys() and self._missing != answers.fates.keys():
            return False
        if _states_of(answers.states) != answers.states:
            return False
        self._answers, self._lasts = answers, True
        return True

    def _ask(self) -> _Answers:
        # The state is taken first, so a change in between cannot pass for what was seen.
        tops = {self._tops[ids.mem_of(id)] for id in self._missing}
        states = _states_of(tops)
        fates = {id: self._plain_fate(id) for id in sorted(self._missing)}
        files_read = self._renames.files_read
        self.has_asked = True
        self._lasts = states.keys() == tops and not self._renames.has_failed and files_read <= self._watched_files()
        return _Answers(fates, states, files_read)

    def _plain_fate(self, id: str) -> Plain | None:
        fate = self._renames.fate(id)
        return tuple(fate) if fate else None

    def _watched_files(self) -> set[str]:
        """Those of which the next run notices a change."""
        ledgers = {mem.source.location(CHANGES) for mem in self._graph.workspace.mems if not mem.read_only}
        return ledgers | {node.location for node in self._graph.nodes.values() if node.summary.state != "unread"}

    @cached_property
    def _missing(self) -> set[str]:
        orphans = {id for _, gone in self._orphans for id in gone}
        return self._missing_from(self._graph.nodes.values()) | orphans

    @cached_property
    def _orphans(self) -> list[tuple[DataFile, list[str]]]:
        """Each file of anchors, with its ids that no entity has and that git may know of."""
        found = []
        for loaded in self._graph.workspace.loaded:
            if loaded.anchors:
                name, entities = loaded.mount.name, loaded.anchors.value.get("entities", {})
                gone = [id for id in entities if id not in self._graph.nodes and ids.mem_of(id) == name]
                if gone and name in self._tops:
                    found.append((loaded.anchors, gone))
        return found

    def _missing_from(self, nodes: Iterable[Node]) -> set[str]:
        known = self._graph.nodes
        missing = ((node, target) for node in nodes for target in node.summary.targets if target not in known)
        return {target for node, target in missing if self.can_tell(target, node.mem)}

    @cached_property
    def _tops(self) -> dict[str, str]:
        """The repository of each mem that lies in one."""
        folders = {mem.name: mem.source for mem in self._graph.workspace.mems if isinstance(mem.source, Folder)}
        return {name: top for name, folder in folders.items() if (top := repository_root(folder.root))}

    @cached_property
    def _renames(self) -> "Renames":
        from memlint.history.renames import Renames

        files = [(node.mem, node.path) for node in self._graph.nodes.values()]
        return Renames(self._graph.workspace.mems, files, self._missing)


def _states_of(tops: Iterable[str]) -> dict[str, Hashable]:
    """A repository for which git gives no answer is left out."""
    from memlint.history.worktree import WorkTree
    from memlint.sources.git import GitError

    states = {}
    for top in tops:
        with suppress(GitError):
            states[top] = WorkTree(top).state()
    return states
