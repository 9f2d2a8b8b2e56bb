"""The files that commits deleted and added, found without comparing every commit with its parent.

In a large mem each comparison is slow. So recent commits are compared one by one, and older ones in stretches that
grow with their age. A stretch is halved only when it deletes a file that is asked about. The price is that a file
which came and went within one stretch is not seen.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from memlint.history.worktree import WorkTree

_MOST_COMMITS = 20_000
# This many commits of the main line are compared one by one, and at most as many again of the branches they merged.
_RECENT = 100
# An older stretch is as long as its age divided by this.
_AGE_PER_LENGTH = 8
# git's own guess at renames takes any two files from one template for the same, so it is not asked for.
_OPTIONS = ("-r", "-z", "--no-renames", "--no-abbrev", "--diff-filter=AD")
# What `git add --intent-to-add` puts in the index, under SHA-1 and under SHA-256.
_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")


class Step(NamedTuple):
    """What one commit, a stretch of commits or the user's own changes did to the markdown files."""

    # Newest first. The last is where the step starts, and no part of it. Empty for what is not committed.
    commits: Sequence[str]
    # The blob of each file, by its absolute path in NFC. A file that git does not have yet has no blob.
    deleted: dict[str, str]
    added: dict[str, str | None]


class Timeline:
    """Any question may raise GitError."""

    def __init__(self, tree: WorkTree, folder: str, present: Collection[str], merging: Sequence[str]) -> None:
        """Only `folder` is looked at, in which the files `present` are now. `merging` are commits not yet in HEAD."""
        self._tree = tree
        self._folder = folder
        listing = tree.run("rev-list", "--parents", f"--max-count={_MOST_COMMITS}", "HEAD", *merging, "--")
        self._parents = {commit: parents for commit, *parents in map(str.split, listing.splitlines())}
        line = self._first_parents(tree.run("rev-parse", "--verify", "HEAD").strip())
        self._seen = set(line)
        self._branch_commits_left = _RECENT
        incoming = self._compare(self._branch(merging))
        unstaged = self._unstaged(present)
        # Newest first.
        self.steps = [unstaged, *incoming, self._staged(unstaged), *self._compare(list(self._stretches(line)))]

    def narrow(self, paths: Collection[str]) -> None:
        """Halve stretches until each deletion of one of the paths is a single commit's."""
        while wide := [step for step in self.steps if len(step.commits) > 2 and step.deleted.keys() & paths]:
            halves = iter(self._compare([half for step in wide for half in _halves(step.commits)]))
            split = {id(step): [next(halves), next(halves)] for step in wide}
            self.steps = [part for step in self.steps for part in split.get(id(step), [step])]

    def _first_parents(self, commit: str) -> list[str]:
        line = [commit]
        while parents := self._parents.get(line[-1]):
            line.append(parents[0])
        return line

    def _stretches(self, line: list[str]) -> Iterator[Sequence[str]]:
        for commit, parent in pairwise(line[: _RECENT + 1]):
            # A branch's own commits tell more than the merge that sums them up, so they come first.
            yield from self._branch(self._parents[commit][1:])
            yield commit, parent
        age = _RECENT
        while age < len(line) - 1:
            end = age + age // _AGE_PER_LENGTH
            yield line[age : end + 1]
            age = end

    def _branch(self, tips: Sequence[str]) -> list[Sequence[str]]:
        """Each commit that leads to the tips and has not been seen, with its parent. Merges are left out."""
        found: list[Sequence[str]] = []
        waiting = list(tips)
        while waiting and self._branch_commits_left:
            commit = waiting.pop()
            if commit in self._seen:
                continue
            self._seen.add(commit)
            parents = self._parents.get(commit, [])
            waiting += parents
            if len(parents) == 1:
                found.append((commit, parents[0]))
                self._branch_commits_left -= 1
        return found

    def _compare(self, stretches: list[Sequence[str]]) -> list[Step]:
        if not stretches:
            return []
        pairs = "".join(f"{commits[0]} {commits[-1]}\n" for commits in stretches).encode()
        listing = self._tree.run("diff-tree", "--stdin", "--always", *_OPTIONS, "--", self._folder, input=pairs)
        steps: list[Step] = []
        words = iter(listing.split("\0")[:-1])
        for word in words:
            if word.startswith(":"):
                self._record(steps[-1], word, next(words))
            else:
                steps.append(Step(stretches[len(steps)], {}, {}))
        return steps

    def _staged(self, unstaged: Step) -> Step:
        step = Step((), {}, {})
        words = self._tree.run("diff-index", "--cached", *_OPTIONS, "HEAD", "--", self._folder).split("\0")
        for header, name in zip(words[:-1:2], words[1::2], strict=True):
            self._record(step, header, name)
        # `git add --update` stages only the first half of a move.
        step.added.update(unstaged.added)
        return step

    def _unstaged(self, present: Collection[str]) -> Step:
        """git is not asked to compare the work tree, since that would run the repository's filters."""
        indexed = {}
        for entry in self._tree.list_files("--stage", "--", self._folder):
            header, _, name = entry.partition("\t")
            mode, blob, _ = header.split()
            if _is_markdown(mode, name) and not blob.startswith(_EMPTY_BLOBS):
                indexed[self._path(name)] = blob
        deleted = {path: blob for path, blob in indexed.items() if path not in present}
        return Step((), deleted, {path: None for path in present if path not in indexed})

    def _record(self, step: Step, header: str, name: str) -> None:
        old_mode, new_mode, old_blob, new_blob, _ = header.removeprefix(":").split()
        if _is_markdown(old_mode, name):
            step.deleted[self._path(name)] = old_blob
        elif _is_markdown(new_mode, name):
            step.added[self._path(name)] = new_blob

    def _path(self, name: str) -> str:
        return normalize("NFC", self._tree.path(name))


def _halves(commits: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    middle = len(commits) // 2
    return commits[: middle + 1], commits[middle:]


def _is_markdown(mode: str, name: str) -> bool:
    return mode.startswith("100") and name.endswith(".md")
