"""Summarizing files, on every core if there are enough of them."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.checks.file.summarize import summarize
from memlint.checks.obligations.facts import Needs
from memlint.core import limits
from memlint.entity import ids
from memlint.errors import UsageError
from memlint.graph.summary import Summary, pack
from memlint.markdown.budget import OneFile
from memlint.project import forks
from memlint.workspace.archive_budget import ArchiveBudget
from memlint.workspace.model import Mem

_BATCH = 50
# A process must have this many files to pay for its start.
_FILES_TO_FORK, _FILES_TO_SPAWN = 40, 2500


class Batch(NamedTuple):
    # The mem's index.
    mem: int
    paths: Sequence[str]


# What a spawned worker is told once, when it starts.
_shared: tuple[Sequence[Mem], Needs]


def summarize_all(
    mems: Sequence[Mem], paths: Sequence[Sequence[str]], needs: Needs, *, parallel: bool
) -> Iterator[tuple[Batch, list[bytes]]]:
    """The packed summaries of each batch, in no set order. `paths` has a list for each mem."""
    # An archive has one budget, so it is one batch, and stays in this process.
    for index, wanted in enumerate(paths):
        if mems[index].is_archive:
            batch = Batch(index, wanted)
            yield batch, _packed(batch, mems, needs)
    paths = [() if mem.is_archive else wanted for mem, wanted in zip(mems, paths, strict=True)]
    batches = [
        Batch(index, wanted[start : start + _BATCH])
        for index, wanted in enumerate(paths)
        for start in range(0, len(wanted), _BATCH)
    ]
    total = sum(map(len, paths)) if parallel else 0
    if not forks.can_fork() and _can_spawn() and (count := min(forks.cores(), total // _FILES_TO_SPAWN)) > 1:
        yield from zip(batches, _in_spawned_workers(batches, count, mems, needs), strict=True)
    else:
        processes = forks.processes_for(total, _FILES_TO_FORK)
        yield from forks.share(lambda batch: _packed(batch, mems, needs), batches, processes)


def summarize_files(mem: Mem, paths: Sequence[str], needs: Needs) -> list[Summary]:
    summaries, budget = [], ArchiveBudget()
    for path, content in zip(paths, mem.source.read_many(paths, limits.ENTITY_BYTES), strict=True):
        location, id = mem.source.location(path), ids.entity_id(mem.name, path)
        with OneFile():
            summary = summarize(content, location, id, mem.name, mem.schema, needs)
            budget.spend(mem, path, summary.type, summary.findings)
        summaries.append(summary)
    return summaries


def _packed(batch: Batch, mems: Sequence[Mem], needs: Needs) -> list[bytes]:
    return list(map(pack, summarize_files(mems[batch.mem], batch.paths, needs)))


def _can_spawn() -> bool:
    """A spawned worker inherits `-E`, and would then ignore the variable that keeps the checkout off its path."""
    return bool(sys.flags.safe_path) or not sys.flags.ignore_environment


def _in_spawned_workers(batches: list[Batch], count: int, mems: Sequence[Mem], needs: Needs) -> Iterator[list[bytes]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # A spawned worker starts as `python -c`, which looks for every module in the current folder first.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = ProcessPoolExecutor(count, get_context("spawn"), _start_worker, (mems, needs))
    try:
        yield from pool.map(_work, batches, chunksize=5)
    except BrokenProcessPool:
        raise UsageError(forks.WORKER_DIED) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(mems: Sequence[Mem], needs: Needs) -> None:
    import gc
    import signal

    global _shared
    _shared = mems, needs
    gc.disable()
    # Ctrl-C reaches every process of the terminal, and the first one deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _work(batch: Batch) -> list[bytes]:
    return _packed(batch, *_shared)
