"""A summary of every entity file in a workspace: from the cache where it can be, and from the file otherwise."""

import os
from collections.abc import Callable, Hashable, Sequence

from memlint.checks.obligations.facts import Needs
from memlint.graph.summary import unpack
from memlint.project.cache import Cache
from memlint.workspace.model import Mem

# Parsing one file again takes as long as writing about this many to the cache.
_WRITES_PER_PARSE = 50


class Summaries:
    """The packed summaries of some of one mem's files."""

    def __init__(self, mem: Mem, paths: Sequence[str], needs: Needs, *, cached: bool) -> None:
        self.mem = mem
        self.paths = list(paths)
        self.packed: dict[str, bytes] = {}
        # The files that are to be read, and what the cache had for those of them that have changed.
        self.wanted = self.paths
        self.replaced: dict[str, bytes] = {}
        # Names the copy in the cache, if that is about the same files. Each save gives a new name.
        self.edition: bytes | None = None
        self._cache = None
        if cached:
            self._cache = Cache(f"{mem.source.location('')} {mem.name}", (mem.schema.fingerprint, tuple(needs)))
            # The stamps are taken before any file is read, so a change in between cannot pass for what was read.
            self._stamps = mem.source.stamps(paths)
            if stored := self._cache.load():
                self._take(*stored)

    @property
    def left_out(self) -> set[str]:
        """The mem's other files."""
        return set() if len(self.paths) == len(self.mem.paths) else set(self.mem.paths).difference(self.paths)

    @property
    def is_worth_saving(self) -> bool:
        return not self.edition or len(self.wanted) * _WRITES_PER_PARSE > len(self.paths)

    def save(self) -> None:
        if not self._cache or (self.edition and not self.wanted):
            return
        packed = [self.packed[path] for path in self.paths]
        # A file that could not be read may be readable next time, although it has not changed.
        stamps = [None if _is_refused(one) else stamp for stamp, one in zip(self._stamps, packed, strict=True)]
        self.edition, self.wanted = os.urandom(16), []
        self._cache.save((self.edition, self.paths, stamps, packed))

    def _take(self, edition: bytes, paths: list[str], stamps: list[Hashable], packed: list[bytes]) -> None:
        self.packed = dict(zip(paths, packed, strict=True))
        if paths == self.paths:
            self.edition = edition
        else:
            stamp_of = dict(zip(paths, stamps, strict=True))
            stamps = list(map(stamp_of.get, self.paths))
            self.packed = {path: self.packed[path] for path in self.paths if path in self.packed}
        self.wanted = [path for path, old, new in zip(self.paths, stamps, self._stamps, strict=True) if old != new]
        self.replaced = {path: self.packed[path] for path in self.wanted if path in self.packed}


def load_summaries(
    parts: Sequence[Summaries], needs: Needs, *, parallel: bool, progress: Callable[[int, int], None] | None
) -> None:
    """Read the files that are wanted."""
    wanted = [part.wanted for part in parts]
    done, total = 0, sum(map(len, wanted))
    if not total:
        return
    from memlint.project.workers import summarize_all

    for batch, packed in summarize_all([part.mem for part in parts], wanted, needs, parallel=parallel):
        parts[batch.mem].packed.update(zip(batch.paths, packed, strict=True))
        done += len(packed)
        if progress:
            progress(done, total)


def _is_refused(packed: bytes) -> bool:
    # The state comes first, so few summaries need be unpacked.
    return b"refused" in packed[:20] and unpack(packed).state == "refused"
