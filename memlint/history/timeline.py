"""The files that commits deleted and added, found without comparing every commit with its parent.

In a large mem each comparison is slow. So recent commits are compared one by one, and older ones in stretches that
grow with their age. A stretch is cut only when the very commit of a deletion is needed. The price is that a file
which came and went within one stretch is not seen.
"""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import islice, pairwise
from unicodedata import normalize

from memlint.history.worktree import WorkTree

_MOST_COMMITS = 20_000
# Of the branches that recent commits merged, this many commits are compared one by one.
_MOST_BRANCH_COMMITS = 100
# A stretch is as long as its age divided by the fineness. A comparison's time grows with the number of files, so the
# fineness is the budget divided by that number.
_BUDGET = 80_000
_LEAST_FINENESS = 8
_MOST_PROCESSES = 4
_LEAST_LINES_EACH = 10
# git's own guess at renames takes any two files from one template for the same, so it is not asked for.
_OPTIONS = ("-r", "-z", "--no-renames", "--no-abbrev", "--diff-filter=AD")
# What `git add --intent-to-add` puts in the index, under SHA-1 and under SHA-256.
_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")


class Step:
    """What one commit, a stretch of commits or the user's own changes did to the markdown files."""

    def __init__(self, commits: Sequence[str] = ()) -> None:
        # Newest first. The last is where the step starts, and no part of it. Empty for what is not committed.
        self.commits = commits
        # The blob of each file, by its absolute path in NFC. A file that git does not have yet has no blob.
        self.deleted: dict[str, str] = {}
        self.added: dict[str, str | None] = {}

    @cached_property
    def moved_unchanged(self) -> dict[str, str]:
        """The new path by the old one, where just one file went and just one came with a certain content."""
        went, came = Counter(self.deleted.values()), Counter(self.added.values())
        paths = {blob: path for path, blob in self.added.items()}
        return {path: paths[blob] for path, blob in self.deleted.items() if went[blob] == came[blob] == 1}

    @cached_property
    def by_file_name(self) -> "dict[str, Step]":
        """The step in parts, each with the files of one name."""
        parts: dict[str, Step] = defaultdict(Step)
        for path, old_blob in self.deleted.items():
            parts[os.path.basename(path)].deleted[path] = old_blob
        for path, new_blob in self.added.items():
            parts[os.path.basename(path)].added[path] = new_blob
        return parts

    @property
    def is_stretch(self) -> bool:
        return len(self.commits) > 2


class _Search:
    """The search for the commit of a stretch that deleted a file."""

    def __init__(self, step: Step, path: str, suspects: Sequence[int]) -> None:
        """`suspects` are the indexes of the commits to try first."""
        self.step = step
        self.path = path
        self._suspects = suspects
        # The indexes of a commit that lacks the file, and of an older one that has it.
        self.absent = 0
        self.present = len(step.commits) - 1

    def next_index(self) -> int | None:
        """The commit to look at next. None once one is left, which the comparison with its parent then confirms."""
        suspects = [index for index in self._suspects if self.absent <= index < self.present]
        if len(suspects) > 1:
            return suspects[len(suspects) // 2]
        if suspects:
            self.absent, self.present = suspects[0], suspects[0] + 1
        return (self.absent + self.present) // 2 if self.present - self.absent > 1 else None


class Timeline:
    """Any question may raise GitError."""

    def __init__(self, tree: WorkTree, folder: str, present: Collection[str], merging: Sequence[str]) -> None:
        """Only `folder` is looked at, in which the files `present` are now. `merging` are commits not yet in HEAD."""
        self._tree = tree
        self._prefix = os.path.join(tree.top, "")
        self._folder = folder
        listing = tree.run("rev-list", "--parents", f"--max-count={_MOST_COMMITS}", "HEAD", *merging, "--")
        self._parents = {commit: parents for commit, *parents in map(str.split, listing.splitlines())}
        line = self._first_parents(tree.run("rev-parse", "--verify", "HEAD").strip())
        self._seen = set(line)
        self._branch_commits_left = _MOST_BRANCH_COMMITS
        # How git spells each path that was deleted.
        self._names: dict[str, str] = {}
        # By git's name for the folder.
        self._file_counts: Counter[str] = Counter()
        fineness = max(_LEAST_FINENESS, _BUDGET // (len(present) + 1))
        incoming = self._compare(self._branch(merging))
        unstaged = self._unstaged(present)
        # Newest first.
        self.steps = [unstaged, *incoming, self._staged(unstaged), *self._compare(list(self._divide(line, fineness)))]

    def narrow(self, paths: Set[str]) -> None:
        """Cut stretches until each deletion of one of the paths is a single commit's."""
        while searches := self._searches(paths):
            self._bisect(searches)
            cuts: dict[Step, set[int]] = {}
            for search in searches:
                ends = {0, search.absent, search.present, len(search.step.commits) - 1}
                cuts.setdefault(search.step, set()).update(ends)
            self._cut(cuts)

    def _searches(self, paths: Set[str]) -> list[_Search]:
        sought: dict[tuple[Step, str], list[str]] = defaultdict(list)
        for step in (step for step in self.steps if step.is_stretch):
            for path in step.deleted.keys() & paths:
                sought[step, self._names[path].rpartition("/")[0]].append(path)
        # In a small folder it is quicker to look for the files than to ask for every size.
        large = [(step, folder) for step, folder in sought if self._file_counts[folder] >= len(step.commits)]
        shrinking = self._shrinking(large)
        searches = []
        for (step, folder), gone in sought.items():
            suspects = shrinking.get((step, folder), [])
            if 0 < len(suspects) <= len(gone):
                # The stretch will be cut at each of them, so it does not matter which file went in which.
                searches += [_Search(step, path, [index]) for path, index in zip(gone, suspects, strict=False)]
            else:
                searches += [_Search(step, path, suspects) for path in gone]
        return searches

    def _shrinking(self, folders: list[tuple[Step, str]]) -> dict[tuple[Step, str], list[int]]:
        """The indexes of a stretch's commits that made a folder's listing shorter, as most deletions do.

        To look for a file, git must rebuild the listing from its deltas. It tells the size without that.
        """
        names = (f"{commit}:{folder}\n" for step, folder in folders for commit in step.commits)
        answers = iter(self._ask(["cat-file", "--buffer", "--batch-check=%(objectsize)"], names).split("\n"))
        found = {}
        for step, folder in folders:
            # For a commit without the folder, the answer is in words.
            sizes = [int(answer) if answer.isdecimal() else 0 for answer in islice(answers, len(step.commits))]
            found[step, folder] = [index for index, (after, before) in enumerate(pairwise(sizes)) if after < before]
        return found

    def _bisect(self, searches: list[_Search]) -> None:
        """All searches advance together, so that git is started once for each halving."""
        while looks := [(search, index) for search in searches if (index := search.next_index()) is not None]:
            names = (f"{search.step.commits[index]}:{self._names[search.path]}\n" for search, index in looks)
            answers = self._ask(["cat-file", "--batch-check=%(objecttype)"], names)
            for (search, index), answer in zip(looks, answers.split("\n")[:-1], strict=True):
                if answer == "blob":
                    search.present = index
                else:
                    search.absent = index

    def _cut(self, cuts: Mapping[Step, set[int]]) -> None:
        """`cuts` has the indexes of the commits at which a step's parts start and end."""
        parts = [step.commits[start : end + 1] for step in cuts for start, end in pairwise(sorted(cuts[step]))]
        compared = iter(self._compare(parts))
        replacements = {step: list(islice(compared, len(cuts[step]) - 1)) for step in cuts}
        self.steps = [part for step in self.steps for part in replacements.get(step, [step])]

    def _first_parents(self, commit: str) -> list[str]:
        line = [commit]
        while parents := self._parents.get(line[-1]):
            line.append(parents[0])
        return line

    def _divide(self, line: list[str], fineness: int) -> Iterator[Sequence[str]]:
        age = 0
        while age < len(line) - 1:
            length = max(1, age // fineness)
            if length == 1:
                # A branch's own commits tell more than the merge that sums them up, so they come first.
                yield from self._branch(self._parents[line[age]][1:])
            yield line[age : age + length + 1]
            age += length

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
        pairs = (f"{commits[0]} {commits[-1]}\n" for commits in stretches)
        listing = self._ask(["diff-tree", "--stdin", "--always", *_OPTIONS, "--", self._folder], pairs)
        steps: list[Step] = []
        words = iter(listing.split("\0")[:-1])
        for word in words:
            if word.startswith(":"):
                self._record(steps[-1], word, next(words))
            else:
                steps.append(Step(stretches[len(steps)]))
        return steps

    def _ask(self, command: list[str], lines: Iterable[str]) -> str:
        """git answers each line by itself and on one core, so many lines are shared between several processes."""

        def run(part: list[str]) -> str:
            # Trees that lie far apart share few deltas, so filling git's large cache of them costs more than it saves.
            return self._tree.run("-c", "core.deltaBaseCacheLimit=16m", *command, input=os.fsencode("".join(part)))

        waiting = list(lines)
        processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
        size = max(_LEAST_LINES_EACH, math.ceil(len(waiting) / processes))
        parts = [waiting[start : start + size] for start in range(0, len(waiting), size)]
        with ThreadPoolExecutor(processes) as threads:
            return "".join(threads.map(run, parts))

    def _staged(self, unstaged: Step) -> Step:
        step = Step()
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
                self._file_counts[name.rpartition("/")[0]] += 1
        step = Step()
        step.deleted = {path: blob for path, blob in indexed.items() if path not in present}
        step.added = {path: None for path in present if path not in indexed}
        return step

    def _record(self, step: Step, header: str, name: str) -> None:
        old_mode, new_mode, old_blob, new_blob, _ = header.removeprefix(":").split()
        if _is_markdown(old_mode, name):
            step.deleted[self._path(name)] = old_blob
            self._names[self._path(name)] = name
        elif _is_markdown(new_mode, name):
            step.added[self._path(name)] = new_blob

    def _path(self, name: str) -> str:
        return normalize("NFC", self._prefix + name.replace("/", os.sep))


def _is_markdown(mode: str, name: str) -> bool:
    return mode.startswith("100") and name.endswith(".md") and "\n" not in name
