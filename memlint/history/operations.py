"""Whether git is in the middle of a merge. This only looks at files, so a run outside a merge starts no process."""

import os
import re
from typing import Literal, NamedTuple

from memlint.sources.disk import Disk

_COMMIT = r"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b"
_MOST_BYTES = 4096


class Operation(NamedTuple):
    name: Literal["merge", "squash merge", "rebase", "cherry-pick", "revert"]
    # The commits that are being merged into HEAD, or the one that is being applied to it.
    commits: list[str]


def in_progress(top: str, *, runs_hook: bool) -> Operation | None:
    """`runs_hook` says that git's variables in the environment are about this repository."""
    folder = _git_folder(top)

    def commits_in(name: str) -> list[str]:
        # Outside a merge, the pattern is not even compiled.
        text = _text(os.path.join(folder, name))
        return re.findall(_COMMIT, text) if text else []

    if commits := commits_in("MERGE_HEAD"):
        return Operation("merge", commits)
    # When git runs the pre-merge-commit hook it has not written MERGE_HEAD yet, and only these name the other side.
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    if runs_hook and (commits := [name for name in named if re.fullmatch(_COMMIT, name)]):
        return Operation("merge", commits)
    if commits := commits_in("CHERRY_PICK_HEAD"):
        return Operation("cherry-pick", commits)
    if commits := commits_in("REVERT_HEAD"):
        return Operation("revert", commits)
    if _rebase_has_stopped(folder) and (commits := commits_in("REBASE_HEAD")):
        return Operation("rebase", commits)
    # `git merge --squash` names the other side only in the message that it proposes, which lists the newest first.
    message = _text(os.path.join(folder, "SQUASH_MSG"))
    if message.startswith("Squashed commit") and (commits := re.findall(_COMMIT, message)):
        return Operation("squash merge", commits[:1])
    return None


def index_stamp(top: str) -> tuple[int, int] | None:
    """Differs once git has written the index again."""
    return _stamp(os.path.join(_git_folder(top), "index"))


def head_stamp(top: str) -> tuple[int, int] | None:
    """Differs once HEAD has moved, as its reflog tells."""
    return _stamp(os.path.join(_git_folder(top), "logs", "HEAD"))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns


def _rebase_has_stopped(folder: str) -> bool:
    """REBASE_HEAD outlives a rebase. It is also there when a rebase stops to `edit` a commit that it has applied."""
    is_rebasing = any(os.path.isdir(os.path.join(folder, name)) for name in ("rebase-merge", "rebase-apply"))
    return is_rebasing and not os.path.exists(os.path.join(folder, "rebase-merge", "amend"))


def _git_folder(top: str) -> str:
    """In a linked work tree or a submodule, `.git` is a file that names the folder."""
    folder = os.path.join(top, ".git")
    if os.path.isdir(folder):
        return folder
    return os.path.join(top, _text(folder).removeprefix("gitdir:").strip())


def _text(path: str) -> str:
    try:
        return Disk().read(path, _MOST_BYTES).decode(errors="surrogateescape")
    except (OSError, ValueError):
        return ""
