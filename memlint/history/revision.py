"""`--since`: a repository's files as a git revision had them."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress

from memlint.core import limits
from memlint.core.findings import Finding, quote
from memlint.core.paths import repository_root
from memlint.errors import UsageError
from memlint.history.tracked import list_files
from memlint.session.jobs import Job, load_jobs
from memlint.sources.disk import Disk, resolve
from memlint.sources.git import GitError, git, list_tree, read_blobs

# What memlint can read: entities, schemas, archives, and the files of a `.memstead` folder.
_SUFFIXES = (".md", ".yaml", ".mem", ".json", ".jsonl", ".toml")


class Revision:
    def __init__(self, name: str, root: str) -> None:
        top = repository_root(root)
        if not top:
            raise UsageError(f"--since needs a git repository, and {root} is not in one")
        self._name = name
        self._top = top
        # A hook's GIT_DIR describes the repository that runs it, and no other.
        self._own = top == repository_root(resolve(os.curdir))
        tree = list_tree(self._commit(), top, own_repository=self._own)
        self._blobs = {self._path(name): blob for name, blob in tree.items() if name.endswith(_SUFFIXES)}

    def reload(self, job: Job, schema: str | None) -> Job | None:
        """The job's workspace as it was, or None if it was not there."""
        disk = self._disk()
        for path in job.paths if job.workspace.archive else [job.workspace.root]:
            try:
                olds = load_jobs([path], disk, job.settings, schema)
            except UsageError:
                continue
            for old in olds:
                if old.workspace.root == job.workspace.root:
                    return old
        return None

    def holding(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings in the revision's own files. It cannot vouch for a mem that is stored elsewhere."""
        return [finding for finding in findings if _stored_in(finding.place.path) in self._blobs]

    def _commit(self) -> str:
        with suppress(GitError):
            # For `^NAME`, which is a range, git prints the id after a `^`.
            if (commit := self._git("rev-parse", "--verify", "--end-of-options", f"{self._name}^{{commit}}")).isalnum():
                return commit
        cure = "check the name, or fetch it with `git fetch`"
        if self._git("rev-parse", "--is-shallow-repository") == "true":
            cure = "the clone is shallow, so run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
        raise UsageError(f"--since: the repository has no revision {quote(self._name)}; {cure}")

    def _disk(self) -> Disk:
        """The work tree, under the revision's text of each file that differs, and without the files added since."""
        listed = list_files(self._top, "--cached", "--others", "--exclude-standard", own_repository=self._own)
        present = (self._path(name) for name in listed if name.endswith(_SUFFIXES))
        overlay: dict[str, bytes | None] = {path: None for path in present if path not in self._blobs}
        changed = [path for path, blob in self._blobs.items() if not _has_id(path, blob)]
        ids = [self._blobs[path] for path in changed]
        contents = read_blobs(ids, self._top, own_repository=self._own, limit=limits.ENTITY_BYTES)
        for path, content in zip(changed, contents, strict=True):
            if isinstance(content, OSError):
                raise UsageError(
                    f"--since: the repository lacks the files of {quote(self._name)}; clone it without a --filter"
                )
            overlay[path] = content
        return Disk(overlay)

    def _git(self, *arguments: str) -> str:
        return git(arguments, self._top, own_repository=self._own).decode().strip()

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._top, name))


def _has_id(path: str, blob: str) -> bool:
    """Whether a file is that blob. Asking git would run the repository's filters."""
    try:
        content = Disk().read(path, limits.ENTITY_BYTES)
    except OSError:
        return False
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest() == blob


def _stored_in(path: str) -> str:
    """The file that holds a finding's path: the path itself, or the archive around it."""
    archive, inside, _ = path.partition(".mem!/")
    return f"{archive}.mem" if inside else path
