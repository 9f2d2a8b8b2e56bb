"""What git knows of merges: the index's three stages, and the commits that a merge brings together."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memlint.core import limits
from memlint.core.paths import within
from memlint.history.operations import Operation
from memlint.history.worktree import WorkTree
from memlint.merge.versions import Versions
from memlint.sources.git import GitError, parse_tree

# Of a side's commits, only the newest are looked at one by one.
_MOST_STEPS = 200


class Merge(NamedTuple):
    """Two commits that are brought together."""

    # Their common ancestors. There are none in a shallow clone, and several after merges that crossed.
    bases: list[str]
    ours: str
    theirs: str
    # None while it is in progress.
    commit: str | None
    # Whether `theirs` is one commit that is applied by itself, as in a cherry-pick or a rebase.
    is_pick: bool = False


class File(NamedTuple):
    # Absolute.
    path: str
    blob: str


# One file before and after.
Change = tuple[File | None, File | None]
# By the path that the file had, or that it has if it is new.
Changes = dict[str, Change]


class Course(NamedTuple):
    """One file through a merge, by whatever names it had. None where a commit lacks it."""

    versions: Versions[File | None]

    @property
    def paths(self) -> list[str]:
        """Where the result may have it. The first is where it should be, and the others where it was."""
        paths = self.versions.map(lambda file: file.path if file else None)
        return list(dict.fromkeys(filter(None, (paths.pick(), paths.ours, paths.theirs, paths.base))))

    @property
    def is_deleted(self) -> bool:
        """Whether a side deleted it. That either stands, or clashes with the other side's change."""
        base, ours, theirs = self.versions
        return base is not None and (ours is None or theirs is None)

    def file_at(self, path: str) -> File | None:
        """As the side has it that keeps it under this name."""
        return next((file for file in self.versions[1:] if file and file.path == path), None)

    def file_in(self, results: Changes) -> File | None:
        """What a commit has made of it, given that commit's changes from the base."""
        for path in self.paths:
            if path in results and (after := results[path][1]):
                return after
        base = self.versions.base
        return base if base and base.path not in results else None

    def is_kept_in(self, results: Changes) -> bool:
        """Whether one side alone changed it, and the commit has just that."""
        return not self.versions.differ and self.file_in(results) == self.versions.pick()


class History:
    """One repository. Each question may raise GitError."""

    def __init__(self, top: str) -> None:
        self._tree = WorkTree(top)
        # A name for each blob that has been listed. It decides on the line ends and filters that git applies.
        self._names: dict[str, str] = {}
        self._texts: dict[str, str | None] = {}

    @cached_property
    def unmerged(self) -> dict[str, Versions[str | None]]:
        """The blobs of each file that waits for `git add`."""
        stages: dict[str, list[str | None]] = {}
        for entry in self._tree.list_files("--unmerged"):
            header, _, name = entry.partition("\t")
            mode, blob, stage = header.split()
            if mode.startswith("100"):
                stages.setdefault(self._tree.path(name), [None, None, None])[int(stage) - 1] = blob
                self._names[blob] = name
        return {path: Versions(*blobs) for path, blobs in stages.items()}

    @cached_property
    def as_git_wrote(self) -> dict[str, str]:
        """The blob of each file that the merge wrote, markers and all. An older git does not keep these."""
        with suppress(GitError):
            return {after.path: after.blob for _, after in self.changes("HEAD", "AUTO_MERGE").values() if after}
        return {}

    def merges_of(self, operation: Operation) -> list[Merge]:
        head = self._tree.run("rev-parse", "--verify", "HEAD").strip()
        # The message that names a squash's other side lingers after its changes were thrown away.
        if operation.name == "squash merge" and not self.staged_since(head):
            return []
        if operation.name in ("merge", "squash merge"):
            return [Merge(self._bases(head, commit), head, commit, None) for commit in operation.commits]
        [commit, *parents] = self._tree.run(
            "rev-list", "--parents", "--max-count=1", operation.commits[0], "--"
        ).split()
        # A revert is meant to take things away. Nothing records against which parent a merge commit is picked.
        if operation.name == "revert" or len(parents) > 1:
            return []
        return [Merge(parents, head, commit, None, is_pick=True)]

    def merges_since(self, revision: str) -> list[Merge]:
        """The merge commits that HEAD has and the revision lacks."""
        listing = self._tree.run("rev-list", "--merges", "--parents", "--end-of-options", "HEAD", f"^{revision}", "--")
        merges = []
        for line in listing.splitlines():
            commit, ours, *others = line.split()
            merges += [Merge(self._bases(ours, theirs), ours, theirs, commit) for theirs in others]
        return merges

    def courses(self, base: str, merge: Merge) -> list[Course]:
        """The files that either side changed."""
        ours, theirs = self.changes(base, merge.ours), self.changes(base, merge.theirs)
        courses = []
        for path, (before, _) in (ours | theirs).items():
            unchanged = before, before
            courses.append(Course(Versions(before, ours.get(path, unchanged)[1], theirs.get(path, unchanged)[1])))
        return courses

    def changes(self, old: str, new: str) -> Changes:
        """From one commit to another, with the renames that git detects."""
        listing = self._tree.run("diff-tree", "-r", "-z", "--find-renames", "--no-abbrev", old, new, may_fetch=True)
        return self._parse_changes(listing)

    def steps(self, base: str, side: str) -> list[Change]:
        """What each commit of a side changed, the oldest first."""
        walk = "--no-merges", "--topo-order", "--reverse", f"--max-count={_MOST_STEPS}"
        commits = self._tree.run("rev-list", *walk, side, f"^{base}", "--").encode()
        options = "--stdin", "--no-commit-id", "-r", "-z", "--find-renames", "--no-abbrev"
        return list(self._parse(self._tree.run("diff-tree", *options, input=commits, may_fetch=True)))

    def with_new_identity(self, old: str, new: str, folders: Iterable[str]) -> Changes:
        """The files below the folders in which a title or a time of creation comes, goes or changes."""
        options = "-r", "-z", "--no-renames", "--no-abbrev", "--no-textconv", "-G^(# |created_date:)"
        inside = [os.path.relpath(folder, self._tree.top) for folder in folders if within(folder, self._tree.top)]
        return self._parse_changes(self._tree.run("diff-tree", *options, old, new, "--", *inside, may_fetch=True))

    def staged_since(self, revision: str) -> Changes:
        """From a commit to the index. A rename is a deletion and an addition."""
        options = "--cached", "-z", "--no-renames", "--no-abbrev", "--end-of-options"
        return self._parse_changes(self._tree.run("diff-index", *options, revision, "--", may_fetch=True))

    def _parse_changes(self, listing: str) -> Changes:
        return {file.path: (before, after) for before, after in self._parse(listing) if (file := before or after)}

    def _parse(self, listing: str) -> Iterator[Change]:
        words = iter(listing.split("\0")[:-1])
        for header in words:
            old_mode, new_mode, old_blob, new_blob, status = header.removeprefix(":").split()
            old_name = next(words)
            new_name = next(words) if status.startswith("R") else old_name
            self._names |= {old_blob: old_name, new_blob: new_name}
            old_path, new_path = self._tree.path(old_name), self._tree.path(new_name)
            before = File(old_path, old_blob) if old_mode.startswith("100") else None
            after = File(new_path, new_blob) if new_mode.startswith("100") else None
            yield before, after

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each file, by its absolute path."""
        blobs = parse_tree(self._tree.run("ls-tree", "-r", "-z", "--full-tree", commit, may_fetch=True))
        self._names |= {blob: name for name, blob in blobs.items()}
        return {self._tree.path(name): blob for name, blob in blobs.items()}

    def author_of(self, path: str, base: str, side: str) -> str:
        """The last commit of a side that touched a file, in words."""
        options = "--max-count=1", "--format=%h (%s)", side, f"^{base}"
        return (
            self._tree.run("rev-list", *options, "--", os.path.relpath(path, self._tree.top)).partition("\n")[2].strip()
        )

    def texts(self, blobs: Iterable[str | None]) -> dict[str, str | None]:
        """Each listed blob as git would check it out, among others. None if it is missing, too large or not UTF-8."""
        wanted = [blob for blob in set(blobs) if blob and blob not in self._texts]
        if wanted:
            self._tree.prefetch(wanted)
            self._texts |= {blob: self._text(blob) for blob in wanted}
        return self._texts

    def text_of(self, file: File) -> str:
        """Empty if it cannot be had."""
        return self.texts([file.blob])[file.blob] or ""

    def _text(self, blob: str) -> str | None:
        with suppress(GitError, UnicodeDecodeError):
            content = self._tree.read(self._names[blob], blob, limits.LEDGER_BYTES)
            return content.decode() if len(content) <= limits.LEDGER_BYTES else None
        return None

    def _bases(self, one: str, other: str) -> list[str]:
        # git fails if there is none.
        with suppress(GitError):
            return self._tree.run("merge-base", "--all", one, other).split()
        return []
