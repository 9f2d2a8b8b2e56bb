"""One open workspace. The command line, the Action, the Python API and the language server all work through it."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from memlint.config.policy import Policy
from memlint.core.findings import Finding
from memlint.graph.graph import Graph, Node
from memlint.project.project import Project
from memlint.session.jobs import Job, find_jobs
from memlint.session.options import DEFAULTS, Options
from memlint.sources.disk import Disk
from memlint.sources.source import Source

if TYPE_CHECKING:
    from memlint.config.baseline import Baseline
    from memlint.edit.changes import Change

# Takes a file's absolute path.
PathFilter = Callable[[str], bool]
# Takes the number of files that have been read, and their total.
Progress = Callable[[int, int], None]


def open_sessions(paths: Sequence[str], options: Options = DEFAULTS) -> "list[Session]":
    """A session for each workspace that the paths lead to, or UsageError."""
    return [Session(job, options) for job in find_jobs(paths, Disk(), options=options)]


class Session:
    def __init__(
        self,
        job: Job,
        options: Options = DEFAULTS,
        *,
        baseline: "Baseline | None" = None,
        parallel: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Read the workspace's entities, and the settings' baseline unless it is given. May raise SettingsError."""
        self.job = job
        self.options = options
        self.workspace = job.workspace
        self.policy = Policy(job.settings, job.workspace)
        self.baseline = baseline or read_baseline(job)
        self._parallel = parallel
        self._progress = progress
        # The revision comes first, so that the cache is left holding the present.
        self._revision = self._known_at(options.since) if options.since else None
        self._project = Project(
            job.workspace,
            cache=not options.no_cache,
            parallel=parallel,
            excluded=job.settings.excluded,
            progress=progress,
        )
        # How many findings the last call of `findings` left out because a baseline or the revision has them.
        self.hidden = 0

    # What is there.

    @property
    def graph(self) -> Graph:
        return self._project.graph

    @property
    def ledger_files(self) -> Mapping[str, tuple[Source, str]]:
        """Each ledger's source and its path there, by location."""
        return self._project.checker.ledger_files

    def nodes_at(self, path: str) -> list[Node]:
        """The entities that a file is. There are two if one mem lies inside another."""
        return self._project.nodes_at(path)

    def content(self, path: str) -> bytes:
        """The present content of a file that is `writable`, or OSError."""
        return self._project.content(path)

    def writable(self, path: str) -> bool:
        """Whether a repair may change the file."""
        return self._project.writable(path)

    def file_count(self) -> int:
        """How many of the job's entity files were checked."""
        return self._project.files(self.job.includes)

    # Findings.

    def findings(self, wanted: PathFilter | None = None) -> list[Finding]:
        """What a user is to see of the workspace's own files and of those `wanted`, which default to the job's."""
        selected = self._selected(self._project.findings(wanted or self.job.includes))
        shown = self._new(selected)
        self.hidden = len(selected) - len(shown)
        return shown

    def suspect_files(self) -> set[str]:
        """The files that may have findings. This is quick, since it inspects none of them."""
        files: set[str] = set()

        def decline(path: str) -> bool:
            files.add(path)
            return False

        return {finding.place.path for finding in self._project.findings(decline)} | files

    def review_baseline(self) -> None:
        """Tell the baseline which of its entries are still needed."""
        if self.baseline:
            self.baseline.review(self._project.findings(self.job.includes), self.job)

    # Changes.

    def update(self, path: str, content: bytes | None) -> None:
        """Take an entity file or a ledger to hold `content`, whatever is on disk. None means that it is gone."""
        self._project.update(path, content)

    def changed(self) -> set[str]:
        """The files whose findings may differ because of the updates since the last call."""
        return self._project.changed()

    def plan(self, may_fix: PathFilter, *, unsafe: bool = False) -> "list[Change]":
        """The repairs of the findings shown. The session then holds the repaired text, and nothing is written."""
        from memlint.edit import fixer

        return fixer.plan(self._project, self._to_fix, may_fix, unsafe=unsafe).changes

    def undo(self, changes: "Sequence[Change]") -> None:
        """Go back to the text that the session held before it planned these changes."""
        for change in changes:
            if change.moved_to:
                self.update(change.moved_to, None)
            self.update(change.path, change.before)

    def apply(self, changes: "Sequence[Change]") -> dict[str, str]:
        """Write a change set. Returns a message for each path that was left as it is."""
        from memlint.edit.writer import write_changes

        return write_changes(changes, self.job)

    # The past.

    def at_revision(self, name: str) -> "Session | None":
        """The workspace as a git revision had it, or None if it was not there."""
        from memlint.history.revision import Revision

        job = Revision(name, self.workspace.root).reload(self.job, self.options.schema)
        if not job:
            return None
        job = job._replace(settings=job.settings._replace(baseline=None))
        return Session(job, self.options._replace(since=None), parallel=self._parallel, progress=self._progress)

    def _known_at(self, name: str) -> "Baseline":
        from memlint.config.baseline import Baseline, entries
        from memlint.history.revision import Revision

        past = self.at_revision(name)
        findings = past._project.findings(self.job.includes) if past else []
        return Baseline(entries(Revision(name, self.workspace.root).holding(findings), self.job))

    def _selected(self, findings: list[Finding]) -> list[Finding]:
        findings = self.policy.apply(findings)
        kinds = self.options.kind
        return findings if kinds is None else self.policy.of_kinds(findings, kinds, self._project)

    def _new(self, findings: list[Finding]) -> list[Finding]:
        baselines = filter(None, (self.baseline, self._revision))
        return self.policy.unknown_to(findings, [baseline.knows(findings, self.job) for baseline in baselines])

    def _to_fix(self, findings: list[Finding]) -> list[Finding]:
        shown = self._new(self._selected(findings))
        return [finding for finding in shown if self.options.notes or finding.severity != "note"]


def read_baseline(job: Job) -> "Baseline | None":
    if not job.settings.baseline:
        return None
    from memlint.config.baseline import read

    return read(job.settings.baseline)
