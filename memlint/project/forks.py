"""Sharing work between this process and copies of it.

`multiprocessing` takes as long to import as 200 files take to check, and its workers cannot run a closure.
"""

import marshal
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import BinaryIO, NoReturn, TypeVar

from memlint.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKER_DIED = "a worker process died, perhaps for lack of memory, so not every file was checked"
_SIGKILL = 9


def can_fork() -> bool:
    """Only Linux forks safely. A fork copies no other thread, and so could inherit a lock that nothing will release."""
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (not threading or threading.active_count() == 1)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Windows can wait on no more than this.
    return min(usable, 61)


def processes_for(count: int, least_each: int) -> int:
    """How many processes to share some items between, if each must have `least_each` to pay for its start."""
    return max(1, min(cores(), count // least_each)) if can_fork() else 1


def share(work: Callable[[Item], Result], items: Sequence[Item], processes: int) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in no set order. A result must be made of built-in types."""
    own, *others = (items[start::processes] for start in range(processes))
    with ExitStack() as cleanup:
        copies = [cleanup.enter_context(_Copy(work, part)) for part in others]
        for item in own:
            yield item, work(item)
        for part, copy in zip(others, copies, strict=True):
            # If a copy has met an exception, doing its work again raises that here.
            yield from zip(part, copy.results() or map(work, part), strict=True)


class _Copy:
    def __init__(self, work: Callable[[Item], object], items: Sequence[Item]) -> None:
        reading, writing = os.pipe()
        self._answer = open(reading, "rb")  # noqa: SIM115
        self._pid = 0
        with open(writing, "wb") as pipe:
            try:
                self._pid = os.fork() or _serve(work, items, pipe)
            except OSError:
                # The system allows no more processes, so the work falls back to this one.
                return

    def results(self) -> list[Result] | None:
        if not self._pid:
            return None
        answer = self._answer.read()
        status, self._pid = os.waitpid(self._pid, 0)[1], 0
        if os.WIFSIGNALED(status):
            raise UsageError(WORKER_DIED)
        return None if status else marshal.loads(answer)

    def __enter__(self) -> "_Copy":
        return self

    def __exit__(self, *exception: object) -> None:
        self._answer.close()
        if self._pid:
            os.kill(self._pid, _SIGKILL)
            os.waitpid(self._pid, 0)


def _serve(work: Callable[[Item], object], items: Sequence[Item], pipe: BinaryIO) -> NoReturn:
    """Whatever happens, the copy must not return into the code of the process that made it."""
    try:
        pipe.write(marshal.dumps([work(item) for item in items]))  # type: ignore[arg-type,unused-ignore]
        pipe.flush()
        os._exit(0)
    finally:
        os._exit(1)
