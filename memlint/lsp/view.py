"""One session as the server holds it: with the open files that it has taken on, and what its files were on disk."""

from collections.abc import Collection

from lsprotocol import types

from memlint.core.findings import Finding
from memlint.edit.changes import Change
from memlint.entity import ids
from memlint.graph.graph import Node
from memlint.graph.summary import Summary
from memlint.lsp import watch
from memlint.lsp.cursor import Cursor, reading_of
from memlint.lsp.text import Text
from memlint.markdown.model import TooDeepError
from memlint.session.jobs import Job
from memlint.session.session import Session
from memlint.sources.folder import Folder


class View:
    def __init__(self, job: Job) -> None:
        """Raises SettingsError if the baseline cannot be read."""
        self.job = job
        # Open files of this workspace that lie outside what the job includes.
        self.adopted: set[str] = set()
        self._folders = {mem.name: mem.source for mem in job.workspace.mems if isinstance(mem.source, Folder)}
        self._listings = {mem.name: set(mem.paths) for mem in job.workspace.mems}
        # The stamps come first, so that a change during the load is noticed after it.
        self.stamps: watch.Stamps = {}
        for name, folder in self._folders.items():
            self.stamps |= watch.stamps(watch.saved(folder), self._listings[name])
        self.session = Session(job)
        self.stamps |= self._ledger_stamps()

    def includes(self, path: str) -> bool:
        return path in self.adopted or self.job.includes(path)

    def holds(self, path: str) -> bool:
        """Whether the session takes changes to the file, which is so for entities and ledgers."""
        return path in self.session.ledger_files or any(one.entity_path(path) for one in self._folders.values())

    def update(self, path: str, content: bytes | None) -> bool:
        """False if a mem has got its first file or lost its last. Only a new load sees whether a mem is empty."""
        self.session.update(path, content)
        empty_before = self._empty_mems()
        for name, folder in self._folders.items():
            if entity_path := folder.entity_path(path):
                if content is None:
                    self._listings[name].discard(entity_path)
                else:
                    self._listings[name].add(entity_path)
        return self._empty_mems() == empty_before

    def findings(self, paths: Collection[str], *, prove: bool) -> list[Finding]:
        """No fix may be shown without `prove`."""
        wanted = set(filter(self.includes, paths))
        if not wanted:
            return []
        findings = self.session.findings(wanted.__contains__, prove=prove)
        return [finding for finding in findings if finding.place.path in wanted]

    def safe_fixes(self, path: str) -> list[Change]:
        """What `check --fix` would make of a file. The session is left as it was."""
        changes = self.session.plan(path.__eq__)
        self.session.undo(changes)
        return changes

    def cursor(self, text: Text, position: types.Position) -> Cursor | None:
        """None if the file is no entity. One that is empty or half written, and so does not load yet, counts."""
        node = self._node(text.document.path)
        if not node or node.summary.state == "unread" or not self.session.boundary.holds(node.location):
            return None
        try:
            reading = reading_of(node, text.document.text)
        except TooDeepError:
            return None
        return Cursor(self.session, node, reading, text, text.offset(position))

    def scan(self) -> watch.Stamps:
        """Today's stamps. Another thread may call this."""
        stamps = self._ledger_stamps()
        for folder in map(watch.saved, self._folders.values()):
            stamps |= watch.stamps(folder, folder.entity_paths())
        return stamps

    def _node(self, location: str) -> Node | None:
        """The file's entity in the nearest mem."""
        graph = self.session.graph
        paths = {name: path for name, folder in self._folders.items() if (path := folder.entity_path(location))}
        if not paths:
            return None
        name = min(paths, key=lambda name: len(paths[name]))
        mem, path = graph.mems[name], paths[name]
        return graph.node_at(mem, path) or Node(ids.entity_id(name, path), mem, path, Summary("blank"))

    def _empty_mems(self) -> list[str]:
        return [name for name, paths in self._listings.items() if not paths]

    def _ledger_stamps(self) -> watch.Stamps:
        stamps: watch.Stamps = {}
        for source, path in self.session.ledger_files.values():
            if isinstance(source, Folder):
                stamps |= watch.stamps(watch.saved(source), [path])
        return stamps
