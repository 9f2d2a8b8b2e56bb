"""The workspaces that the editor's folders and files lead to. Changes are noted as they come, and applied together."""

import gc
import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from memlint.config.errors import SettingsError, first_line
from memlint.config.policy import merged
from memlint.config.settings import Settings, SettingsFinder
from memlint.core.findings import Finding, Place
from memlint.errors import UsageError
from memlint.lsp import watch
from memlint.lsp.editor import Editor, written_path
from memlint.lsp.view import View
from memlint.session.jobs import Job, find_jobs
from memlint.sources.disk import resolve
from memlint.sources.folder import Folder
from memlint.sources.git import Branch
from memlint.workspace.store import SETTINGS

# Past this many changed files, as after a branch switch, a new load through the cache and the workers is quicker.
_MOST_UPDATES = 200


class Sighting(NamedTuple):
    """What one look at the disk has seen."""

    # The load that it was compared with.
    load: int
    # Whether anything that the load rests on has changed.
    is_outdated: bool
    stamps: Mapping[View, watch.Stamps]


class Workspaces:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.views: list[View] = []
        # What would make `check` exit with 2, and where it is to be mended.
        self.errors: dict[Place, str] = {}
        # The files whose findings may have changed. Whoever shows them takes them out.
        self.stale: set[str] = set()
        # The files that show diagnostics now, which whoever shows them keeps up.
        self.marked: set[str] = set()
        self.needs_reload = True
        self._loads = 0
        # By the folder or file that was looked into.
        self._recorders: dict[str, watch.Recorder] = {}
        # By the file that held them.
        self._last_good_settings: dict[str, Settings] = {}
        # The paths of the settings that stand in for faulty ones, or that go without their baseline.
        self._faulty_settings: set[str] = set()
        self._touched: set[str] = set()
        self._opened: set[str] = set()

    def open(self, path: str) -> None:
        self._opened.add(path)
        self.touch(path)

    def close(self, path: str) -> None:
        self._opened.discard(path)
        for view in self.views:
            view.adopted.discard(path)
        self.touch(path)

    def touch(self, path: str) -> None:
        """Note that a file's text is to be read again."""
        self._touched.add(path)
        if any(view.holds(path) for view in self.views):
            return
        unsaved = self.editor.unsaved(path)
        for recorder in self._recorders.values():
            if recorder.depends_on(path) and recorder.overlay.get(path) != unsaved:
                self.needs_reload = True

    def catch_up(self) -> None:
        """Apply all that was noted."""
        touched, opened = self._touched, self._opened
        self._touched, self._opened = set(), set()
        self.stale |= touched
        must_reload = self.needs_reload or len(touched) > _MOST_UPDATES
        # If anything below fails, the next change starts afresh.
        self.needs_reload = True
        if must_reload or not self._update(touched):
            self._reload()
            opened = set(self.editor.buffers)
        for path in sorted(opened):
            self._adopt(path)
        self.needs_reload = False

    def view_of(self, path: str) -> View | None:
        return next((view for view in self.views if view.includes(path) and view.holds(path)), None)

    def covers(self, path: str) -> bool:
        """Whether the file is part of a mem, a workspace or a schema package."""
        if self.view_of(path):
            return True
        was_read = any(recorder.depends_on(path) for recorder in self._recorders.values())
        return was_read and any(view.includes(path) for view in self.views)

    def has_sound_settings(self, view: View) -> bool:
        return view.job.settings.path not in self._faulty_settings

    def findings(self, paths: Collection[str]) -> list[Finding]:
        return merged(view.findings(paths, prove=False) for view in self.views)

    def look(self) -> Sighting:
        """Look at the disk. Another thread may do this, so it changes nothing."""
        load, views, recorders = self._loads, list(self.views), list(self._recorders.values())
        is_outdated = any(recorder.is_outdated() for recorder in recorders)
        return Sighting(load, is_outdated, {view: view.scan() for view in views})

    def note(self, sighting: Sighting) -> bool:
        """Whether what was seen makes work."""
        if sighting.load != self._loads:
            return False
        if sighting.is_outdated:
            self.needs_reload = True
            return True
        for view, stamps in sighting.stamps.items():
            for path in watch.differing(view.stamps, stamps):
                self.editor.compare_with_disk(path)
                self._touched.add(path)
            view.stamps = stamps
        return bool(self._touched)

    def _update(self, paths: set[str]) -> bool:
        """False if that is not enough, and all must be loaded again."""
        for view in self.views:
            held = sorted(filter(view.holds, paths))
            for path in held:
                if not view.update(path, self.editor.content(path)):
                    return False
            if held:
                self.stale |= view.session.changed()
        return True

    def _reload(self) -> None:
        self.stale.update(self.editor.buffers, self.marked)
        self.views, self._recorders, self.errors = [], {}, {}
        self._faulty_settings.clear()
        if self._loads:
            gc.unfreeze()
            gc.collect()
        for path in list(self.editor.buffers):
            self.editor.compare_with_disk(path)
        for folder, uri in self.editor.folders.items():
            for job in self._discover(written_path(uri) or folder):
                self._load(job)
        self._loads += 1

    def _adopt(self, path: str) -> None:
        """Find the workspace of an open file that no folder has led to."""
        if path.endswith(".mem") or self.covers(path):
            return
        for job in self._discover(written_path(self.editor.buffers[path].uri) or path):
            if not any(_is_same_workspace(view.job, job) for view in self.views):
                # An entity is checked only while it is open, although it is what led to the workspace.
                self._load(job.without(path) if path.endswith(".md") else job)
            for view in self.views:
                if _is_same_workspace(view.job, job):
                    view.adopted.add(path)

    def _discover(self, path: str) -> list[Job]:
        disk = watch.Recorder(self.editor.overlay())
        self._recorders[path] = disk
        disk.note_landmarks(path)
        finder = SettingsFinder(disk)
        try:
            jobs = find_jobs([path], disk, lambda below: self._settings(finder, below))
        except UsageError as error:
            jobs = []
            # Most folders that an editor opens hold no mem, and that is no error.
            if os.path.isfile(_workspace_file(path)):
                self._report(first_line(resolve(_workspace_file(path))), str(error))
        for job in jobs:
            if job.settings.baseline:
                disk.note_file(job.settings.baseline)
            for mem in job.workspace.mems:
                if isinstance(mem.source, Branch):
                    disk.note_branches(mem.source.repository.gitdir)
                elif isinstance(mem.source, Folder):
                    disk.note_history(mem.source.root)
        disk.recording = False
        return jobs

    def _settings(self, finder: SettingsFinder, path: str) -> Settings:
        """A slip in the settings must not look like a mem with no faults, so the checks go on."""
        try:
            settings = finder.nearest(path)
        except SettingsError as error:
            last_good = self._last_good_settings.get(error.place.path)
            stand_in = "its last good settings" if last_good else "the default settings"
            settings = last_good or Settings(path=error.place.path)
            self._report_faulty(settings, error, f"under {stand_in}")
            return settings
        self._last_good_settings[settings.path] = settings
        return settings

    def _load(self, job: Job) -> None:
        # A load makes next to no cycles, and a later collection that walked all its objects would stall an edit.
        gc.disable()
        try:
            view = self._view(job)
            self.views.append(view)
            self.stale |= view.session.suspect_files()
        except UsageError as error:
            self._report(first_line(_workspace_file(job.workspace.root)), str(error))
        finally:
            gc.freeze()
            gc.enable()

    def _view(self, job: Job) -> View:
        try:
            return View(job)
        except SettingsError as error:
            self._report_faulty(job.settings, error, "without a baseline")
            return View(job._replace(settings=job.settings._replace(baseline=None)))

    def _report_faulty(self, settings: Settings, error: SettingsError, manner: str) -> None:
        self._faulty_settings.add(settings.path)
        meanwhile = f"Until this is mended, memlint checks {manner}, and makes fixes only one at a time."
        self._report(error.place, f"{error.reason}\n{meanwhile}")

    def _report(self, place: Place, message: str) -> None:
        self.errors[place] = message
        self.stale.add(place.path)


def _workspace_file(root: str) -> str:
    return os.path.join(root, os.path.normpath(SETTINGS))


def _is_same_workspace(one: Job, other: Job) -> bool:
    if one.settings.path != other.settings.path:
        return False
    return one.workspace.root == other.workspace.root and one.workspace.packages == other.workspace.packages
