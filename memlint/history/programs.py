"""Which of the programs that git's settings name may run.

The user's own settings are trusted, as git runs their programs at every checkout. A repository's are not: they can come
with a copied folder, and they often name a script of the checkout, which any commit can change.
"""

import re
import shlex

from memlint.core.findings import quote
from memlint.sources.git import GitError

_FETCH_PROGRAM = (
    r"core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\.(.*\.)?helper|remote\..*\.(uploadpack|vcs)"
)
_FILTER_PROGRAM = r"filter\.(.+)\.(?:smudge|process)"
# Its program downloads, and takes settings from the checkout. memlint reads the objects that are already here.
_LFS = "lfs"


class Programs:
    def __init__(self, listing: str) -> None:
        """`listing` is the output of `git config -z --list --show-scope`."""
        self._users: dict[str, str] = {}
        self._repositorys: dict[str, str] = {}
        fields = listing.split("\0")[:-1]
        for scope, setting in zip(fields[::2], fields[1::2], strict=True):
            key, _, value = setting.partition("\n")
            settings = self._repositorys if scope in ("local", "worktree") else self._users
            settings[key] = value
        self._all = self._repositorys | self._users

    @property
    def can_fetch(self) -> bool:
        """Whether this is a partial clone that can get what it lacks."""
        is_partial = any(key.endswith(".promisor") or key == "extensions.partialclone" for key in self._all)
        return is_partial and not self._untrusted_for_fetching()

    def filter_options(self) -> list[str]:
        """git's options to run just the user's filters, and to give no content at all where it cannot be filtered."""
        options = []
        for name in self._filters():
            if "=" in name:
                raise GitError(f"git's filter {quote(name)} cannot be switched off; give it another name")
            if self._is_skipped(name):
                settings = {"smudge": "", "process": "", "required": "false"}
            else:
                settings = {"required": "true"}
                for kind in ("smudge", "process"):
                    if (key := f"filter.{name}.{kind}") in self._repositorys:
                        settings[kind] = self._users.get(key, "")
            for kind, value in settings.items():
                options += ["-c", f"filter.{name}.{kind}={value}"]
        return options

    def why_not_filtered(self, name: str) -> str:
        """What to say of a file whose `filter` attribute is `name`, if git has its blob and cannot convert it."""
        if name not in self._filters() or self._is_skipped(name):
            return "git cannot convert it; check its attributes with `git check-attr --all`"
        for key in (f"filter.{name}.process", f"filter.{name}.smudge"):
            if key in self._repositorys and key not in self._users:
                copy = f'git config --global {shlex.quote(key)} "$(git config {shlex.quote(key)})"'
                return (
                    f"it needs the filter {quote(name)}, and memlint runs no program that only the repository's own "
                    f"settings name; if you trust it, run `{copy}`"
                )
        return f"git's filter {quote(name)} failed on it; run `git cat-file --filters` on the file to see why"

    def how_to_fetch(self) -> str:
        if key := self._untrusted_for_fetching():
            return (
                f"memlint runs no program that the repository's own settings name, so move {quote(key)} to your "
                "global git settings, or clone it without a --filter"
            )
        return "check the connection to its remote, or clone it without a --filter"

    def _untrusted_for_fetching(self) -> str | None:
        return next((key for key in self._repositorys if re.fullmatch(_FETCH_PROGRAM, key)), None)

    def _filters(self) -> set[str]:
        """Those that do something at a checkout."""
        matches = (re.fullmatch(_FILTER_PROGRAM, key) for key in self._all)
        return {match[1] for match in matches if match}

    def _is_skipped(self, name: str) -> bool:
        """`cat` is the usual way to write that a filter does nothing at a checkout."""
        programs = {self._all.get(f"filter.{name}.{kind}", "") for kind in ("smudge", "process")}
        return name == _LFS or programs <= {"", "cat"}
