"""All the objections to one file's change."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memlint.core.findings import Fix
from memlint.edit.proof import life, merged, reading, renaming, text
from memlint.edit.proof.tokens import tokens, words_of
from memlint.edit.proof.unwrapping import takes_only_the_wrapper
from memlint.edit.proof.version import Objection, Version
from memlint.entity.conflicts import Conflict, find_markers
from memlint.entity.recovery.unreadable import NotUtf8
from memlint.entity.recovery.wrappers import Wrapped
from memlint.entity.tree import Tree
from memlint.graph.fates import Edge
from memlint.graph.graph import Node
from memlint.markdown.budget import OneFile, current
from memlint.markdown.model import TooDeepError
from memlint.project.inspector import tree_of
from memlint.project.project import Project

_UNDECODED = "\N{REPLACEMENT CHARACTER}".encode()


class Verdict(NamedTuple):
    objections: list[Objection]
    # The rows that come to life. Whether they close a cycle depends on the other files' repairs too.
    new_edges: set[Edge]


class Proof:
    """Judges changes to one file, against the project as it stands."""

    def __init__(self, project: Project, path: str, before: bytes) -> None:
        self._project = project
        self._path = path
        self._before = before
        self._nodes = project.nodes_at(path)
        # What the markdown parser has spent on all the versions so far.
        self.steps = 0

    def judge(self, after: bytes, fixes: Sequence[Fix], barred: Container[Edge] = ()) -> Verdict:
        """Of the fixes, only the evidence counts: what was renamed, and the versions that are merged."""
        renamed = list(dict.fromkeys(pair for fix in fixes for pair in fix.renamed))
        versions = next((fix.versions for fix in fixes if fix.versions), None)
        old, new = self._before.decode("utf-8-sig", "replace"), after.decode("utf-8-sig", "replace")
        if after.count(_UNDECODED) > self._before.count(_UNDECODED):
            return Verdict([Objection("bytes that are not UTF-8 would be lost")], set())
        verdict = Verdict([], set())
        try:
            if versions or self._holds_a_conflict(old):
                verdict.objections.extend(merged.objections(old, new, versions))
            elif not self._nodes:
                verdict.objections.extend(_plain_file(old, new, renamed))
            else:
                for node, before in zip(self._nodes, self._versions, strict=True):
                    self._judge_entity(before, self._version(node, after), renamed, barred, verdict)
        except TooDeepError:
            return Verdict([Objection("the result could not be parsed")], set())
        return verdict

    def _judge_entity(
        self, before: Version, after: Version, renamed: list[tuple[str, str]], barred: Container[Edge], verdict: Verdict
    ) -> None:
        id, objections = after.node.id, verdict.objections
        is_only_renamed = renaming.is_only_renamed(before.tree, after.tree, dict(renamed))
        objections += life.objections(before, after, dict(renamed), barred)
        objections += reading.objections(before, after, dict(renamed), is_only_renamed=is_only_renamed)
        if not objections and not is_only_renamed and not _is_only_unescaped(before.tree.text, after.tree.text):
            objections += text.objections(before, after, renamed)
        if id in self._project.vouched_for():
            objections.append(Objection("a check on which a gate rests would go stale", is_about_grade=True))
        known = {(rel_type, target) for rel_type, target, _ in before.graph.nodes[id].summary.rows}
        verdict.new_edges.update((id, rel_type, target) for rel_type, target in after.edges - known)

    def _holds_a_conflict(self, text: str) -> bool:
        if not self._nodes:
            return bool(find_markers(text))
        return any(self._versions[0].tree.of(Conflict))

    @cached_property
    def _versions(self) -> list[Version]:
        return [self._unwrapped(node, self._version(node, self._before)) for node in self._nodes]

    def _unwrapped(self, node: Node, version: Version) -> Version:
        """What a tool put around every line, or around the whole text, is markup."""
        tails = (undecodable.tail for undecodable in version.tree.of(NotUtf8))
        wrapped = next(version.tree.of(Wrapped), None) or next(tails, None)
        if wrapped and wrapped.text and takes_only_the_wrapper(wrapped.wrapper, self._before, wrapped.text):
            return self._version(node, wrapped.text.encode())
        return version

    def _version(self, node: Node, content: bytes) -> Version:
        with OneFile():
            tree: Tree = tree_of(node, content)
            self.steps += current().steps
            return Version(tree, node, self._project.graph)


def _is_only_unescaped(before: str, after: str) -> bool:
    """Whether the texts are equal but for backslashes before square brackets, which are markup."""
    if "\\" not in before:
        return False
    old, new = (one.replace("\\[", "[").replace("\\]", "]") for one in (before, after))
    return old == new


def _plain_file(before: str, after: str, renamed: Sequence[tuple[str, str]]) -> Iterator[Objection]:
    """In a file that is no entity, only names that have changed may differ."""
    # Only the lines that differ are read. JSON may be all one line, so that is also cut after each object and list.
    old_lines, new_lines = (Counter(re.split(r"\n|(?<=[]}]),", one)) for one in (before, after))
    old = Counter(token.text for line in (old_lines - new_lines).elements() for token in tokens(line))
    new = Counter(token.text for line in (new_lines - old_lines).elements() for token in tokens(line))
    names = words_of(" ".join(name for pair in renamed for name in pair))
    if differing := ((old - new) + (new - old)).keys() - names:
        yield Objection(f"`{min(differing)}` would be lost or added")
