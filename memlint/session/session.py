"""One open workspace. The command line, the Action, the Python API and the language server all work through it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memlint.config.policy import Policy
from memlint.core.findings import Finding, Fix
from memlint.core.paths import repository_root
from memlint.graph.graph import Graph, Node
from memlint.history.operations import in_progress
from memlint.project.project import Project
from memlint.session.jobs import Job, PathFilter, find_jobs, reload
from memlint.session.merges.gate import Merges
from memlint.session.options import DEFAULTS, Options
from memlint.sources.disk import Disk
from memlint.sources.source import Source

if TYPE_CHECKING:
    from memlint.config.baseline import Baseline
    from memlint.edit.changes import Change
    from memlint.edit.proof.version import Objection
    from memlint.history.revision import Revision
    from memlint.session.moves import Moves
    from memlint.session.outside import Outside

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
        self.boundary = job.boundary
        self.policy = Policy(job.settings, job.workspace)
        self.baseline = baseline or _read_baseline(job)
        # How many findings the last call of `findings` left out because a baseline or the revision has them.
        self.hidden = 0
        self._parallel = parallel
        self._progress = progress
        # The revision comes first, so that the cache is left holding the present.
        self._since = self._known_at(options.since) if options.since else None
        if job.disk.stored:
            job.disk.prefetch(mem.source.location(path) for mem in job.workspace.mems for path in mem.paths)
        # For the modules of this package. A front end uses the methods below.
        self.project = Project(
            job.workspace,
            cache=not options.no_cache,
            parallel=parallel,
            exclusions=job.settings,
            progress=progress,
        )
        self.merges = Merges(self.project, options.since)

    @property
    def graph(self) -> Graph:
        return self.project.graph

    @property
    def ledger_files(self) -> Mapping[str, tuple[Source, str]]:
        """Each ledger's source and its path there, by location."""
        return self.project.checker.ledger_files

    @property
    def uses_outside_files(self) -> bool:
        """Whether a schema, a config or a ledger comes from outside the boundary, so that it may not be quoted."""
        return self._outside.has_files

    def nodes_at(self, path: str) -> list[Node]:
        """The entities that a file is. There are two if one mem lies inside another."""
        return self.project.nodes_at(path)

    def content(self, path: str) -> bytes:
        """The present content of a file that is `writable`, or OSError."""
        return self.project.content(path)

    def writable(self, path: str) -> bool:
        """Whether a repair may change the file."""
        return self.project.writable(path) and path not in self.job.disk.stored and self.boundary.is_writable(path)

    def file_count(self) -> int:
        """How many of the job's entity files were checked."""
        return self.project.files(self.job.includes)

    def findings(self, wanted: PathFilter | None = None, *, prove: bool = True) -> list[Finding]:
        """What a user is to see of the workspace's own files and of those `wanted`, which default to the job's.

        Only a caller that shows no fix may do without the proof.
        """
        shown = self.findings_by_cause(wanted)
        if prove and any(finding.fix for finding in shown):
            from memlint.edit.grades import proved

            shown = proved(self.project, shown)
        return [self.policy.under_selected_rule(finding) for finding in shown]

    def findings_by_cause(self, wanted: PathFilter | None = None) -> list[Finding]:
        """The same findings, each under its own rule even if it is shown for another. A baseline records these."""
        shown, self.hidden = self._shown(self._found(self._with_outside(wanted)))
        return shown

    def suspect_files(self) -> set[str]:
        """The files that may have findings. This is quick, since it inspects none inside the boundary."""
        files: set[str] = set()

        def decline(path: str) -> bool:
            files.add(path)
            return False

        return self._inside({finding.place.path for finding in self._found(decline)} | files)

    def review_baseline(self) -> None:
        """Tell the baseline which of its entries are still needed."""
        if self.baseline:
            found = self._found(self.job.includes)
            _, stand_ins = self._outside.withhold(self._selected(found))
            self.baseline.review(found + stand_ins, self.workspace.root, self.job.includes)

    def update(self, path: str, content: bytes | None) -> None:
        """Take an entity file or a ledger to hold `content`, whatever is on disk. None means that it is gone."""
        self.project.update(path, content)

    def changed(self) -> set[str]:
        """The files whose findings may differ because of the updates since the last call."""
        return self._inside(self.project.changed())

    def plan(self, may_fix: PathFilter, *, unsafe: bool = False) -> "list[Change]":
        """The repairs of the findings shown. The session then holds the repaired text, and nothing is written."""
        from memlint.edit import fixer

        def is_open(path: str) -> bool:
            return may_fix(path) and path not in self.job.disk.stored and self.boundary.holds(path)

        return fixer.plan(self.project, self._to_fix, is_open, unsafe=unsafe)

    def changes_of(self, fix: Fix) -> "list[Change]":
        """One fix or suggestion as a change set. The session is left as it is."""
        from memlint.edit.fixer import changes_of

        return changes_of(self.project, fix)

    def objections_to(self, changes: "list[Change]", fix: Fix) -> "list[Objection]":
        """Prove a change set whole. `fix` gives the evidence for it."""
        from memlint.edit.fixer import objections_to

        return objections_to(self.project, changes, fix)

    def hold(self, changes: "list[Change]") -> None:
        """Take the files to be as the changes leave them. Nothing is written."""
        from memlint.edit.fixer import hold

        hold(self.project, changes)

    def undo(self, changes: "Sequence[Change]") -> None:
        """Go back to the text that the session held before it planned or held these changes."""
        for change in changes:
            if change.moved_to:
                self.update(change.moved_to, None)
            self.update(change.path, change.before)

    def apply(self, changes: "Sequence[Change]", *, whole: bool = False) -> dict[str, str]:
        """Write a change set, with `whole` all of it or none. Returns a message for each change that was not made."""
        from memlint.edit.writer import write_changes

        folders = [mount.path for mount in self.workspace.mounts if mount.storage == "folder"]
        return write_changes(changes, self.boundary, filter(self.boundary.allows_writing, folders), whole=whole)

    def _at(self, revision: "Revision") -> "Session | None":
        if not (job := reload(self.job, revision.disk(), self.options)):
            return None
        job = job._replace(settings=job.settings._replace(baseline=None))
        return Session(job, self.options._replace(since=None), parallel=self._parallel, progress=self._progress)

    def _known_at(self, name: str) -> "Baseline":
        from memlint.config.baseline import Baseline, entries
        from memlint.history.revision import Revision

        revision = Revision(name, self.job.checkout or self.workspace.root)
        past = self._at(revision)
        if not past:
            return Baseline([])
        present = {mem.source.location(path) for mem in self.workspace.mems for path in mem.paths}
        # A file that is gone may have been renamed to one that is asked for.
        findings = past.project.findings(lambda path: self.job.includes(path) or path not in present)
        held = [finding for finding in findings if revision.holds(finding.place.path)]
        return Baseline(entries(self._with_present_paths(held, present), self.workspace.root))

    def _with_present_paths(self, findings: list[Finding], present: set[str]) -> list[Finding]:
        """The findings of a revision, with those of each renamed file placed where that file is now."""
        gone = {one.entity for one in findings if one.entity and one.place.path not in present}
        if not gone:
            return findings
        from memlint.history.renames import new_locations

        moved = new_locations(self.workspace.mems, gone)
        return [
            one._replace(place=one.place._replace(path=moved[one.entity])) if one.entity in moved else one
            for one in findings
        ]

    @cached_property
    def _outside(self) -> "Outside":
        from memlint.session.outside import Outside

        return Outside(self.job, self.policy, self.ledger_files)

    def _with_outside(self, wanted: PathFilter | None) -> PathFilter:
        """The finding at an outside mem's mount counts all of its files, whichever files are wanted."""
        if wanted is None or not self._outside.is_used:
            return wanted or self.job.includes
        return lambda path: self.job.includes(path) if self._outside.holds(path) else wanted(path)

    def _inside(self, paths: set[str]) -> set[str]:
        """The paths, with those outside the boundary replaced by the files at which their findings are shown."""
        if not self._outside.is_used:
            return paths
        places = {finding.place.path for finding in self.findings_by_cause(lambda path: False)}
        places.update(mount.file.document.path for mount in self.workspace.mounts)
        return places | {path for path in paths if not self._outside.holds(path)}

    def _found(self, wanted: PathFilter) -> list[Finding]:
        findings = self.merges.amend(self.project.findings(wanted), wanted)
        return findings + self._moves.findings(wanted) if self._moves else findings

    @cached_property
    def _moves(self) -> "Moves | None":
        """None in a run that is about no commit, or where there is no other mem to move to."""
        if not self.options.tracked or len(self.workspace.mems) < 2:
            return None
        from memlint.session.moves import Moves

        top = repository_root(self.job.checkout or self.workspace.root)
        # What a merge stages are the other side's commits, and not moves that someone is making now.
        return Moves(self.project, top) if top and not in_progress(top, runs_hook=True) else None

    def _shown(self, findings: list[Finding]) -> tuple[list[Finding], int]:
        """The findings that pass the settings, the baselines and the boundary, and how many the baselines hide."""
        selected = self._selected(findings)
        new = self._new(selected)
        if not new:
            return [], len(selected)
        inside, stand_ins = self._outside.withhold(new)
        new_stand_ins = self._new(stand_ins)
        return inside + new_stand_ins, len(selected) - len(new) + len(stand_ins) - len(new_stand_ins)

    def _selected(self, findings: list[Finding]) -> list[Finding]:
        if self.options.tracked:
            # The project gives the findings of a workspace's own files unasked, even where no commit can mend them.
            findings = [one for one in findings if self.job.includes(one.place.path) or self.policy.is_unread_mem(one)]
        findings = self.policy.apply(findings)
        kinds = self.options.kind
        return findings if kinds is None else self.policy.of_kinds(findings, kinds, self.project.kind)

    def _new(self, findings: list[Finding]) -> list[Finding]:
        baselines = filter(None, (self.baseline, self._since))
        return self.policy.unknown_to(findings, [known.knows(findings, self.workspace.root) for known in baselines])

    def _to_fix(self, findings: list[Finding]) -> list[Finding]:
        shown, _ = self._shown(self.merges.amend(findings, self.job.includes))
        return [finding for finding in shown if self.options.notes or finding.severity != "note"]


def _read_baseline(job: Job) -> "Baseline | None":
    if not job.settings.baseline:
        return None
    from memlint.config.baseline import read

    return read(job.settings.baseline, job.disk, job.settings.baseline_place)
