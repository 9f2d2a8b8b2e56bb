"""Timing whole processes. This needs `wait4`, so it runs on Linux and macOS."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

_MOST_SECONDS, _MOST_BYTES = 60, 2 * 2**30


class Sample(NamedTuple):
    seconds: float
    # The peak of the largest process, not counting its workers.
    mebibytes: float


def memlint(*options: str) -> list[str]:
    return [str(Path(sys.executable).with_name("memlint")), "check", *options]


def run(command: Sequence[str], folder: Path, *, stdin: Path | None = None, capped: bool = False) -> Sample:
    """Exit code 1 only means that something was found."""
    with open(stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=_cap if capped else None,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} ended with {process.returncode} in {folder}")
    return Sample(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def medians(runs: int, *contenders: Callable[[], Sample]) -> list[Sample]:
    """Take turns, so that a busy moment slows all alike. The first round only warms up."""
    rounds = [[contender() for contender in contenders] for _ in range(runs + 1)][1:]
    return [Sample(*map(statistics.median, zip(*samples, strict=True))) for samples in zip(*rounds, strict=True)]


def _cap() -> None:
    # The tests import this module on Windows too.
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
