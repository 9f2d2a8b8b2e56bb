"""`--tracked`: the current repository as its next commit will hold it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from memlint.core.paths import relative, repository_root, within
from memlint.errors import UsageError
from memlint.history.worktree import WorkTree
from memlint.sources.disk import resolve
from memlint.sources.git import GitError
from memlint.workspace.store import Mount

# An entry of `git ls-files -z --stage --debug`: its mode and name, then what git saw of the file, and its flags in hex.
_INDEX_ENTRY = r"(\d+) \w+ \d\t([^\0]*)\0[^\0]*?flags: (\w+)\n"
_SYMLINK = "120000"
# Set by `git add --intent-to-add`, after which a commit still leaves the file out.
_INTENT_TO_ADD = 1 << 29


class Untracked:
    """The files and folders that git does not track, ignored ones included."""

    def __init__(self) -> None:
        top = repository_root(resolve(os.curdir))
        if not top:
            raise UsageError("--tracked needs a git repository, and the current folder is not in one")
        self._tree = WorkTree(top)
        self.top = top
        # A folder with no tracked file in it is one entry, however much it holds.
        names = self._tree.list_files("--others", "--directory")
        self._paths = set(map(self._tree.path, names))
        self._prefixes = tuple(os.path.join(self._tree.path(name), "") for name in names if name.endswith("/"))
        links = []
        for mode, name, flags in re.findall(_INDEX_ENTRY, self._tree.run("ls-files", "-z", "--stage", "--debug")):
            if int(flags, 16) & _INTENT_TO_ADD:
                self._paths.add(self._tree.path(name))
            elif mode == _SYMLINK:
                links.append(self._tree.path(name))
        self._links = tuple(links)
        self._revealed: list[str] = []
        self._asked: set[str] = set()

    def hides(self, path: str) -> bool:
        """A clone has a tracked symlink, but not its untracked target."""
        if self._is_untracked(path):
            return True
        return path.startswith(self._links) and self._is_untracked(resolve(path))

    def _is_untracked(self, path: str) -> bool:
        if path not in self._paths and not path.startswith(self._prefixes):
            return False
        self._asked.add(path)
        return not any(within(path, revealed) for revealed in self._revealed)

    def passed_over(self) -> list[str]:
        """The files and folders that would have been read so far, had git tracked them."""
        return [path for path in sorted(self._asked) if self.hides(path) and os.path.lexists(path)]

    def reveal(self, path: str) -> bool:
        """Let a file or a folder be seen after all. True if it was hidden."""
        was_hidden = self.hides(path)
        self._revealed.append(path)
        return was_hidden

    def uncommittable(self, mounts: Iterable[Mount]) -> list[Mount]:
        """The mounts whose files no commit of this repository can hold."""
        elsewhere, here = [], {}
        for mount in mounts:
            if self._lies_here(mount):
                # With the slash, git matches a folder's pattern even though the folder is absent.
                name = relative(mount.folder or mount.path, self.top) + ("/" if mount.folder else "")
                here[f"./{name}"] = mount
            elif mount.storage != "in-memory":
                elsewhere.append(mount)
        return elsewhere + [here[name] for name in self._ignored(here)]

    def _lies_here(self, mount: Mount) -> bool:
        if mount.storage in ("git-branch", "cached-archive", "in-memory"):
            return mount.checkout == self.top
        return repository_root(mount.path) == self.top

    def _ignored(self, names: Iterable[str]) -> list[str]:
        """git counts no folder as ignored that has a tracked file in it."""
        # git fails if it ignores none of them. After any other failure every mem is checked, which hides nothing.
        with suppress(GitError):
            wanted = os.fsencode("".join(f"{name}\0" for name in names if name != "././"))
            listing = self._tree.run("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", input=wanted)
            return listing.split("\0")[:-1]
        return []
