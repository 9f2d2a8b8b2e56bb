"""Summarizing files, on every core if there are enough of them."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.checks.obligations.facts import Needs
from memlint.core import limits
from memlint.entity import ids
from memlint.errors import UsageError
from memlint.graph.summary import Packed, pack
from memlint.workspace.model import Mem

_BATCH = 250
# A worker must have this many files to pay for its start. Only Linux can fork one safely, and the others spawn.
_FILES_TO_FORK, _FILES_TO_SPAWN = 400, 2500


class Batch(NamedTuple):
    # The mem's index.
    mem: int
    paths: Sequence[str]


# What a worker process is told once, when it starts.
_shared: tuple[Sequence[Mem], Needs]


def summarize_all(
    mems: Sequence[Mem], paths: Sequence[Sequence[str]], needs: Needs, *, parallel: bool
) -> Iterator[tuple[Batch, list[Packed]]]:
    """`paths` has a list for each mem."""
    batches = [
        Batch(index, wanted[start : start + _BATCH])
        for index, wanted in enumerate(paths)
        for start in range(0, len(wanted), _BATCH)
    ]
    method = start_method()
    worthwhile = sum(map(len, paths)) // (_FILES_TO_FORK if method == "fork" else _FILES_TO_SPAWN)
    if parallel and _can_start(method) and (count := min(_cores(), worthwhile)) > 1:
        results = _in_workers(batches, count, method, mems, needs)
    else:
        results = (summarize_files(mems[batch.mem], batch.paths, needs) for batch in batches)
    return zip(batches, results, strict=True)


def summarize_files(mem: Mem, paths: Sequence[str], needs: Needs) -> list[Packed]:
    # A run that finds every file in the cache has no use for the parser.
    from memlint.checks.file.summarize import summarize

    contents = mem.source.read_many(paths, limits.ENTITY_BYTES)
    return [
        pack(summarize(content, mem.source.location(path), ids.entity_id(mem.name, path), mem.name, mem.schema, needs))
        for path, content in zip(paths, contents, strict=True)
    ]


def start_method() -> str:
    """A fork copies no thread but its own, and so could inherit a lock that nothing will release."""
    threading = sys.modules.get("threading")
    return "fork" if sys.platform == "linux" and (not threading or threading.active_count() == 1) else "spawn"


def _can_start(method: str) -> bool:
    """A spawned worker inherits `-E`, and would then ignore the variable that keeps the checkout off its path."""
    return method == "fork" or bool(sys.flags.safe_path) or not sys.flags.ignore_environment


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Windows can wait on no more than this.
    return min(cores, 61)


def _in_workers(
    batches: list[Batch], count: int, method: str, mems: Sequence[Mem], needs: Needs
) -> Iterator[list[Packed]]:
    import marshal
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # A spawned worker starts as `python -c`, which looks for every module in the current folder first.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = ProcessPoolExecutor(count, get_context(method), _start_worker, (mems, needs))
    try:
        yield from map(marshal.loads, pool.map(_work, batches))
    except BrokenProcessPool:
        raise UsageError("a worker process died, perhaps for lack of memory, so not every file was checked") from None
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


def _work(batch: Batch) -> bytes:
    import marshal

    mems, needs = _shared
    return marshal.dumps(summarize_files(mems[batch.mem], batch.paths, needs))
