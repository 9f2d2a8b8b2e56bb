"""One loaded workspace, as the settings show it and as the editor's changes leave it."""

from collections.abc import Collection

from memlint.config import baseline
from memlint.config.policy import Policy
from memlint.core.findings import Finding
from memlint.edit import fixer as fix
from memlint.graph.graph import Node
from memlint.lsp import watch
from memlint.project.project import Project
from memlint.session.jobs import Job
from memlint.sources.folder import Folder


class View:
    def __init__(self, job: Job) -> None:
        """Raises UsageError if the baseline cannot be read."""
        self.job = job
        # Open files of this workspace that lie outside what the job asks for.
        self.adopted: set[str] = set()
        self._policy = Policy(job.settings, job.workspace)
        self._baseline = baseline.read(job.settings.baseline) if job.settings.baseline else None
        self._listings = [(mem.source, set(mem.paths)) for mem in job.workspace.mems if isinstance(mem.source, Folder)]
        # The stamps come first, so that a change during the load is noticed after it.
        self.stamps: watch.Stamps = {}
        for folder, paths in self._listings:
            self.stamps |= watch.stamps(watch.saved(folder), paths)
        self.project = Project(job.workspace, excluded=job.settings.excluded)
        self.stamps |= self._ledger_stamps()

    def asks(self, path: str) -> bool:
        return path in self.adopted or self.job.asks(path)

    def holds(self, path: str) -> bool:
        """Whether the project takes changes to the file, which is so for entities and ledgers."""
        return path in self.project.checker.ledger_files or any(one.entity_path(path) for one, _ in self._listings)

    def node(self, path: str) -> Node | None:
        """The file's entity in the nearest mem, unless the file is left unread."""
        nodes = [node for node in self.project.nodes_at(path) if node.summary.state != "unread"]
        return min(nodes, key=lambda node: len(node.path), default=None)

    def update(self, path: str, content: bytes | None) -> bool:
        """False if a mem has got its first file or lost its last. Only a new load sees whether a mem is empty."""
        self.project.update(path, content)
        holds = True
        for folder, paths in self._listings:
            if name := folder.entity_path(path):
                was_empty = not paths
                (paths.discard if content is None else paths.add)(name)
                holds &= was_empty == (not paths)
        return holds

    def suspect_files(self) -> set[str]:
        """The files that may have findings: those that the project asks about. This inspects none of them."""
        files: set[str] = set()

        def decline(path: str) -> bool:
            files.add(path)
            return False

        return {finding.place.path for finding in self.project.findings(decline)} | files

    def findings(self, paths: Collection[str]) -> list[Finding]:
        if not (asked := set(filter(self.asks, paths))):
            return []
        return self._shown([one for one in self.project.findings(asked.__contains__) if one.place.path in asked])

    def fixed(self, path: str, content: bytes | None) -> fix.Outcome:
        """What `check --fix` would make of a file. The project is left holding `content` again."""

        def to_fix(findings: list[Finding]) -> list[Finding]:
            return [finding for finding in self._shown(findings) if finding.severity != "note"]

        try:
            return fix.plan(self.project, to_fix, path.__eq__, unsafe=False)
        finally:
            self.project.update(path, content)

    def scan(self) -> watch.Stamps | None:
        """Today's stamps, or None if a mem or package has come or gone below a mem. Another thread may call this."""
        stamps = self._ledger_stamps()
        for loaded, _ in self._listings:
            folder = watch.saved(loaded)
            stamps |= watch.stamps(folder, folder.entity_paths())
            if folder.landmarks != loaded.landmarks:
                return None
        return stamps

    def _ledger_stamps(self) -> watch.Stamps:
        stamps: watch.Stamps = {}
        for source, path in self.project.checker.ledger_files.values():
            if isinstance(source, Folder):
                stamps |= watch.stamps(watch.saved(source), [path])
        return stamps

    def _shown(self, findings: list[Finding]) -> list[Finding]:
        findings = self._policy.apply(findings)
        return self._policy.unknown_to(findings, [self._baseline.knows(findings, self.job)] if self._baseline else [])
