"""The workspaces that the editor's folders and files lead to. Changes are noted as they come, and applied together."""

import gc
from collections.abc import Callable, Collection

from memlint.config.policy import merged
from memlint.config.settings import Settings, SettingsFinder
from memlint.core.findings import Finding
from memlint.errors import UsageError
from memlint.lsp import watch
from memlint.lsp.editor import Editor, written_path
from memlint.lsp.view import View
from memlint.session.jobs import Job, find_jobs

# Past this many changed files, as after a branch switch, a new load through the cache and the workers is quicker.
_MOST_UPDATES = 200


class Session:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.views: list[View] = []
        # Why something could not be loaded, where `check` would exit with 2.
        self.problems: list[str] = []
        # The files whose findings may have changed. Whoever shows them takes them out.
        self.stale: set[str] = set()
        self.needs_reload = True
        # By the folder or file that was looked into.
        self._recorders: dict[str, watch.Recorder] = {}
        self._touched: set[str] = set()
        self._opened: set[str] = set()

    def open(self, path: str) -> None:
        self._opened.add(path)

    def close(self, path: str) -> None:
        self._opened.discard(path)
        for view in self.views:
            view.adopted.discard(path)

    def touch(self, path: str, *, changed: bool = True) -> None:
        """Note that a file's text is to be read again, and whether it may differ from before."""
        self._touched.add(path)
        if changed and self.depends_on(path) and not any(view.holds(path) for view in self.views):
            self.needs_reload = True

    def depends_on(self, path: str) -> bool:
        """Whether loading read the file, or looked for it."""
        return any(recorder.depends_on(path) for recorder in self._recorders.values())

    def catch_up(self) -> None:
        """Apply all that was noted."""
        touched, opened = self._touched, self._opened
        self._touched, self._opened = set(), set()
        self.stale |= touched
        reload = self.needs_reload or len(touched) > _MOST_UPDATES
        # If anything below fails, the next change starts afresh.
        self.needs_reload = True
        if reload or not self._update(touched):
            self._reload()
            opened = set(self.editor.buffers)
        for path in sorted(opened):
            self._claim(path)
        self.needs_reload = False

    def view_of(self, path: str) -> View | None:
        return next((view for view in self.views if view.asks(path) and view.holds(path)), None)

    def covers(self, path: str) -> bool:
        """Whether the file is part of a mem, a workspace or a schema package."""
        return bool(self.view_of(path)) or (self.depends_on(path) and any(view.asks(path) for view in self.views))

    def findings(self, paths: Collection[str]) -> list[Finding]:
        return merged(view.findings(paths) for view in self.views)

    def look(self) -> Callable[[], bool]:
        """Look at the disk, which another thread may do. The result notes what was seen, and says if there is work."""
        views, recorders = self.views, list(self._recorders.values())
        outdated = any(recorder.is_outdated() for recorder in recorders)
        scans = [(view, view.scan()) for view in list(views)]

        def note() -> bool:
            # After a new load, what was seen is about nothing that is held.
            if views is not self.views:
                return False
            if outdated or any(stamps is None for _, stamps in scans):
                self.needs_reload = True
                return True
            for view, stamps in scans:
                assert stamps is not None
                self._touched |= watch.differing(view.stamps, stamps) - self.editor.buffers.keys()
                view.stamps = stamps
            return bool(self._touched)

        return note

    def _update(self, paths: set[str]) -> bool:
        """False if that is not enough, and all must be loaded again."""
        for view in self.views:
            if held := sorted(filter(view.holds, paths)):
                if not all(view.update(path, self.editor.content(path)) for path in held):
                    return False
                self.stale |= view.project.changed()
        return True

    def _reload(self) -> None:
        self.stale.update(*(view.suspect_files() for view in self.views), self.editor.buffers)
        had_views, self.views, self._recorders, self.problems = bool(self.views), [], {}, []
        if had_views:
            gc.unfreeze()
            gc.collect()
        for folder in self.editor.folders.values():
            for job in self._discover(folder):
                self._load(job)

    def _claim(self, path: str) -> None:
        """Find the workspace of an open file that no folder has led to."""
        if path.endswith(".mem") or self.view_of(path) or self.covers(path):
            return
        for job in self._discover(written_path(self.editor.buffers[path].uri) or path):
            if not any(_is_same(view.job, job) for view in self.views):
                # An entity is asked for only while it is open, although it is what led to the workspace.
                self._load(_without(job, path) if path.endswith(".md") else job)
            for view in self.views:
                if _is_same(view.job, job):
                    view.adopted.add(path)

    def _discover(self, path: str) -> list[Job]:
        disk = watch.Recorder(self.editor.overlay())
        self._recorders[path] = disk
        disk.note_landmarks(path)
        finder = SettingsFinder(disk)

        def settings_for(path: str) -> Settings:
            try:
                return finder.nearest(path)
            except UsageError as error:
                self.problems.append(str(error))
                raise

        try:
            jobs = find_jobs([path], disk, settings_for)
        except UsageError:
            # Most folders that an editor opens hold no mem, and that is no problem.
            jobs = []
        for job in jobs:
            if job.settings.baseline:
                disk.note_file(job.settings.baseline)
            for gitdir in _gitdirs(job):
                disk.note_branches(gitdir)
        disk.recording = False
        return jobs

    def _load(self, job: Job) -> None:
        # A load makes next to no cycles, and a later collection that walked all its objects would stall an edit.
        gc.disable()
        try:
            view = View(job)
            self.views.append(view)
            self.stale |= view.suspect_files()
        except UsageError as error:
            self.problems.append(str(error))
        finally:
            gc.freeze()
            gc.enable()


def _is_same(one: Job, other: Job) -> bool:
    return len({(job.workspace.root, job.workspace.packages, job.settings.path) for job in (one, other)}) == 1


def _without(job: Job, path: str) -> Job:
    return job._replace(asks=lambda other: other != path and job.asks(other))


def _gitdirs(job: Job) -> set[str]:
    from memlint.sources.git import Branch

    return {mem.source.repository.gitdir for mem in job.workspace.mems if isinstance(mem.source, Branch)}
