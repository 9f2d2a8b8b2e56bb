"""What the last run worked out from the whole graph, so that a run after a few edits need not do it all again."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlint.core.paths import repository_root
from memlint.core.plain import Plain
from memlint.project.cache import Cache
from memlint.project.loader import Summaries
from memlint.sources.folder import Folder
from memlint.workspace.ledgers import Ledger
from memlint.workspace.model import Mem, Workspace


class Recall(NamedTuple):
    """It holds for the summaries in the cache. Every part is made of built-in types."""

    # The ids of the entities that may have a finding, and of those that may have one from a graph rule.
    noisy: set[str]
    suspects: set[str]
    # Their graph findings, where those rest on nothing but summaries, the entity's own file and `past`.
    found: dict[str, Plain]
    # What the proof made of each file's fixes.
    proofs: dict[str, Plain]
    # The entities that lie on a cycle, miss an obligation, or are the first to link to a mem that was not read.
    in_cycles: set[str]
    in_breach: set[str]
    first_unchecked: set[str]
    # What git said of the missing targets, with what that rests on. None if no finding here rests on it.
    past: Plain | None


def load(workspace: Workspace, parts: Sequence[Summaries], ledgers: Iterable[Ledger]) -> Recall | None:
    stored = _cache(workspace, parts, ledgers).load() if all(part.edition for part in parts) else None
    return Recall(*stored) if stored else None


def save(recall: Recall, workspace: Workspace, parts: Sequence[Summaries], ledgers: Iterable[Ledger]) -> None:
    for part in parts:
        part.save()
    _cache(workspace, parts, ledgers).save(tuple(recall))


def _cache(workspace: Workspace, parts: Sequence[Summaries], ledgers: Iterable[Ledger]) -> Cache:
    """The key has all that a graph rule or the proof can see besides the summaries."""
    mems = [(part.edition, _settings_of(part.mem), part.left_out) for part in parts]
    contents = [(ledger.location, len(ledger.content), zlib.crc32(ledger.content)) for ledger in ledgers]
    return Cache(f"{workspace.root} graph", (mems, dict(workspace.absent), workspace.bare, contents))


def _settings_of(mem: Mem) -> object:
    repository = repository_root(mem.source.root) if isinstance(mem.source, Folder) else None
    previous = mem.previous_pin, mem.previous_schema and mem.previous_schema.fingerprint
    return mem.read_only, mem.grants, previous, repository
