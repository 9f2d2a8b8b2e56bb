"""Everything that memlint writes where the user can see it: change sets, reports and baselines."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack

from memlint.core.paths import relative, repository_root, within
from memlint.edit.changes import Change
from memlint.edit.drafts import Refused, draft_of, require_replaceable, require_writable, sync
from memlint.edit.lock import write_lock
from memlint.errors import UsageError
from memlint.sources.boundary import Boundary, is_gits_own, leaves_repository
from memlint.sources.disk import Disk, resolve

_FENCE = b"---"

_THREADS = 32


def write_changes(
    changes: Sequence[Change], boundary: Boundary, mem_folders: Iterable[str], *, whole: bool = False
) -> dict[str, str]:
    """Write a change set under the locks of its mems. Returns a message for each path whose change was not made.

    All new text is on disk, in drafts, before the first file is touched. With `whole`, a fault up to that point
    leaves every file as it was. The writes then go in an order that loses nothing wherever it stops, and that leaves
    a file where it was until the rest is done, so that the same command can finish the job: new files, edits that
    add text, edits that remove some, moves, deletions.
    """
    ordered = sorted(changes, key=_turn)
    with ExitStack() as held:
        writer = _Writer(ordered, boundary, held, whole)
        writer.each(writer.check)
        for folder in sorted(set(mem_folders)):
            writer.lock(folder)
        writer.each(writer.draft)
        # Syncing the drafts together is several times faster than syncing each as it is written.
        writer.each_at_once(writer.sync)
        writer.each(_require_unchanged)
        writer.each(writer.replace)
        writer.all_or_stop = True
        writer.each(writer.move_or_delete, only=_removes_its_path)
    return writer.messages()


def save(path: str, text: str) -> None:
    """Write a report or a baseline. An option that lacks its value takes the next word, which may name an entity."""
    if path.endswith(".md") and os.path.isfile(path):
        start = Disk().read_or_error(path, len(BOM_UTF8 + _FENCE))
        if isinstance(start, bytes) and start.removeprefix(BOM_UTF8).startswith(_FENCE):
            raise UsageError(f"cannot write {path}: it has front matter, so it may be an entity; name another file")
    overwrite(path, text)


def overwrite(path: str, text: str) -> None:
    """Write a file that the user named. A checkout could hold a symlink of that name, so that is followed with care."""
    content, target = text.encode(), resolve(path)
    try:
        if leaves_repository(path):
            raise Refused("a symlink leads it outside the repository")
        if is_gits_own(relative(target, repository_root(resolve(os.curdir)) or os.sep)):
            raise Refused("it lies in git's own folder")
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.write(content)
            return
        if os.path.exists(target):
            require_replaceable(target)
        with draft_of(target, content) as draft:
            os.replace(draft, target)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


class _Writer:
    """Takes a change set through its steps, and drops each change that fails one."""

    def __init__(self, changes: list[Change], boundary: Boundary, held: ExitStack, all_or_stop: bool) -> None:
        # Whether the first fault stops every change.
        self.all_or_stop = all_or_stop
        self._changes = changes
        self._boundary = boundary
        self._held = held
        self._drafts: dict[str, str] = {}
        self._faults: dict[str, str | None] = {}
        self._done: set[str] = set()

    def each(self, step: Callable[[Change], None], only: Callable[[Change], bool] | None = None) -> None:
        for change in filter(only, self._pending()):
            if self.all_or_stop and self._faults:
                return
            self._attempt(step, change)

    def each_at_once(self, step: Callable[[Change], None]) -> None:
        """For a step that only waits for the disk, which serves many requests together nearly as fast as one."""
        pending = self._pending()
        if len(pending) < _THREADS or self._faults:
            self.each(step)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_THREADS) as threads:
            list(threads.map(lambda change: self._attempt(step, change), pending))

    def _attempt(self, step: Callable[[Change], None], change: Change) -> None:
        try:
            step(change)
        except OSError as error:
            self._faults[change.path] = error.strerror

    def check(self, change: Change) -> None:
        if not all(map(self._boundary.allows_writing, _paths(change))):
            raise Refused("it lies outside the repository or the folder asked for; run memlint from its own folder")
        _require_unchanged(change)
        if change.before is None:
            return
        if _has_new_text(change):
            require_replaceable(change.path)
        else:
            require_writable(change.path)

    def lock(self, folder: str) -> None:
        inside = [change for change in self._pending() if any(within(path, folder) for path in _paths(change))]
        if not inside or (self.all_or_stop and self._faults):
            return
        try:
            self._held.enter_context(write_lock(folder))
        except OSError as error:
            self._faults.update((change.path, error.strerror) for change in inside)

    def draft(self, change: Change) -> None:
        if change.after is not None and _has_new_text(change):
            draft = draft_of(resolve(change.path), change.after, synced=False)
            self._drafts[change.path] = self._held.enter_context(draft)
        if change.moved_to:
            os.makedirs(os.path.dirname(change.moved_to), exist_ok=True)

    def sync(self, change: Change) -> None:
        if change.path in self._drafts:
            sync(self._drafts[change.path])

    def replace(self, change: Change) -> None:
        if change.path in self._drafts:
            # An editor takes no lock, and a large change set has been waiting for a while.
            _require_unchanged(change)
            os.replace(self._drafts[change.path], resolve(change.path))
        if not _removes_its_path(change):
            self._done.add(change.path)

    def move_or_delete(self, change: Change) -> None:
        if change.moved_to:
            _require_free(change.moved_to, change.path)
            os.rename(change.path, change.moved_to)
        else:
            _require_unchanged(change)
            os.unlink(change.path)
        self._done.add(change.path)

    def messages(self) -> dict[str, str]:
        messages = {}
        # The causes come before the changes that they held up.
        for change in sorted(self._changes, key=lambda change: (change.path not in self._faults, change.path)):
            if change.path not in self._done:
                reason = self._faults.get(change.path) or f"it depends on {_shown(next(iter(self._faults)))}"
                messages[change.path] = f"{_shown(change.path)} was not {_verb(change)}: {reason}"
        return messages

    def _pending(self) -> list[Change]:
        return [change for change in self._changes if change.path not in self._faults]


def _turn(change: Change) -> tuple[int, str]:
    """Text that goes from one file to another is written before it is removed."""
    if change.before is None:
        return 0, change.path
    if change.after is None:
        return 3, change.path
    return (1 if len(change.after) >= len(change.before) else 2), change.path


def _paths(change: Change) -> list[str]:
    return [change.path, change.moved_to] if change.moved_to else [change.path]


def _has_new_text(change: Change) -> bool:
    return change.after is not None and change.after != change.before


def _removes_its_path(change: Change) -> bool:
    return change.after is None or change.moved_to is not None


def _require_unchanged(change: Change) -> None:
    if change.before is None:
        _require_free(change.path)
    elif Disk().read(change.path, len(change.before)) != change.before:
        raise Refused("it changed after it was read; run memlint again")
    if change.moved_to:
        _require_free(change.moved_to, change.path)


def _require_free(path: str, moving: str | None = None) -> None:
    """Where the file system ignores case or Unicode form, a new spelling already leads to the file that is moving."""
    if not os.path.lexists(path):
        return
    folder, name = os.path.split(path)
    if not (moving and os.path.samefile(path, moving) and name not in os.listdir(folder)):
        raise Refused(f"{_shown(path)} already exists")


def _is_stream(path: str) -> bool:
    """Such as a pipe, or `/dev/stdout`, which leads to a regular file when the output is redirected."""
    is_descriptor = os.path.dirname(os.path.abspath(path)) in ("/dev", "/dev/fd", "/proc/self/fd")
    return os.path.exists(path) and (is_descriptor or not os.path.isfile(path))


def _verb(change: Change) -> str:
    if change.before is None:
        return "created"
    if change.after is None:
        return "deleted"
    if change.moved_to:
        return "moved"
    return "fixed" if change.fixed else "changed"


def _shown(path: str) -> str:
    return relative(path, resolve(os.curdir))
