"""A result on its way to the user. Each format is a module of its name, with a `render(report)`."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib import import_module

from memlint.core.findings import Finding, Fix, Severity
from memlint.core.paths import relative, repository_root, within
from memlint.session.result import Result
from memlint.sources.disk import resolve

FORMATS = ("text", "concise", "json", "github", "sarif", "gitlab", "junit")
# These have no place for the summary's sentences.
FORMATS_WITHOUT_SUMMARY = ("json", "sarif", "gitlab", "junit")


class Report:
    """A result, and how the user wants to see it."""

    def __init__(
        self,
        result: Result,
        *,
        notes: bool = False,
        unsafe_fixes: bool = False,
        color: bool = False,
        written: bool = True,
    ) -> None:
        self.result = result
        self.notes = notes
        self.unsafe_fixes = unsafe_fixes
        self.color = color
        # Whether the result's changes are on disk.
        self.written = written
        self.counts: Counter[Severity] = Counter(finding.severity for finding in result.findings)
        self._folder = resolve(os.curdir)

    @cached_property
    def listed(self) -> Sequence[Finding]:
        """The findings to list. Notes are only counted, unless they are asked for."""
        return [finding for finding in self.result.findings if self.notes or finding.severity != "note"]

    @cached_property
    def worst_first(self) -> Sequence[Finding]:
        """The listed findings, for a reader who may see only the first few: errors first, and lost text before all."""
        ranks = {"error": 0, "warning": 1, "note": 2}
        return sorted(self.listed, key=lambda finding: (ranks[finding.severity], not finding.dropped))

    def offered_fix(self, finding: Finding) -> Fix | None:
        """The finding's fix, unless `--fix` would not write its file."""
        return None if finding.place.path in self.result.unfixable else finding.fix

    def path(self, path: str) -> str:
        """A path from the current folder."""
        return relative(path, self._folder)

    def repository_path(self, path: str) -> str:
        """A path from the repository's root, as CI systems need it."""
        return relative(path, self.repository)

    @cached_property
    def repository(self) -> str:
        here = repository_root(self._folder)
        roots = self.result.roots
        if here and any(within(root, here) for root in roots):
            return here
        return next(filter(None, map(repository_root, roots)), here or self._folder)

    def render(self, format: str) -> str:
        text: str = import_module(f"memlint.report.{format}").render(self)
        return text

    def pieces(self, format: str) -> Iterable[str]:
        """What `render` gives, a piece at a time where the format can, so that a long report is never held whole."""
        module = import_module(f"memlint.report.{format}")
        pieces: Iterable[str] = module.pieces(self) if format == "text" else [module.render(self)]
        return pieces
