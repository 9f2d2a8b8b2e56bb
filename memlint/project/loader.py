"""A summary of every entity file in a workspace: from the cache where it can be, and from the file otherwise."""

from collections.abc import Callable, Hashable, Sequence

from memlint.checks.obligations.facts import Needs
from memlint.graph.summary import Packed
from memlint.project.cache import Cache
from memlint.project.workers import summarize_all
from memlint.workspace.model import Mem

# Parsing one file again takes as long as writing about this many to the cache.
_WRITES_PER_PARSE = 50


class _Share:
    """One mem's files, and which of them have no summary yet."""

    def __init__(self, mem: Mem, paths: Sequence[str], needs: Needs, *, cached: bool) -> None:
        self.summaries: dict[str, Packed] = {}
        self.wanted = paths
        self._cache = None
        if not cached:
            return
        self._cache = Cache(f"{mem.source.location('')} {mem.name}", (mem.schema.fingerprint, tuple(needs)))
        # The stamps are taken before any file is read, so a change in between cannot pass for what was read.
        self._stamps: dict[str, Hashable] = dict(zip(paths, mem.source.stamps(paths), strict=True))
        entries = self._cache.load()
        self.summaries = {
            path: entry[1] for path, stamp in self._stamps.items() if (entry := entries.get(path)) and entry[0] == stamp
        }
        self.wanted = [path for path in paths if path not in self.summaries]

    def save(self) -> None:
        if self._cache and len(self.wanted) * _WRITES_PER_PARSE > len(self.summaries):
            # A file that could not be read may be readable next time, although it has not changed.
            summaries = ((path, summary) for path, summary in self.summaries.items() if summary[0] != "refused")
            self._cache.save({path: (self._stamps[path], summary) for path, summary in summaries})


def load_summaries(
    mems: Sequence[Mem],
    needs: Needs,
    included: Callable[[Mem], Sequence[str]],
    *,
    cache: bool,
    parallel: bool,
    progress: Callable[[int, int], None] | None,
) -> list[dict[str, Packed]]:
    """For each mem, the summaries of its included files, by path."""
    shares = [_Share(mem, included(mem), needs, cached=cache) for mem in mems]
    wanted = [share.wanted for share in shares]
    done, total = 0, sum(map(len, wanted))
    for batch, summaries in summarize_all(mems, wanted, needs, parallel=parallel):
        shares[batch.mem].summaries.update(zip(batch.paths, summaries, strict=True))
        done += len(summaries)
        if progress:
            progress(done, total)
    for share in shares:
        share.save()
    return [share.summaries for share in shares]
