"""Timing whole processes, and watching their memory."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MOST_SECONDS, _MOST_BYTES = 60, 2 * 2**30


class Command(NamedTuple):
    arguments: Sequence[str]
    folder: Path
    stdin: Path | None = None
    # What to do before each run, untimed.
    prepare: Callable[[], object] | None = None
    # Whether to run under a cap on processor time and memory.
    capped: bool = False


class Sample(NamedTuple):
    seconds: float
    mebibytes: float


def memlint(*options: str) -> list[str]:
    return [str(Path(sys.executable).with_name("memlint")), "check", *options]


def measure(runs: int, *commands: Command) -> list[Sample]:
    """The median time of each, taking turns so that a busy moment slows all alike. The first round only warms up.

    Watching a process slows it, so memory has a round of its own.
    """
    rounds = [[_run(command, watched=False).seconds for command in commands] for _ in range(runs + 1)][1:]
    times = map(statistics.median, zip(*rounds, strict=True))
    return [Sample(seconds, _run(one, watched=True).mebibytes) for seconds, one in zip(times, commands, strict=True)]


def _run(command: Command, *, watched: bool) -> Sample:
    if command.prepare:
        command.prepare()
    with open(command.stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            cwd=command.folder,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=_cap if command.capped else None,
        )
        peak = _peak_bytes(process) if watched else 0
        # Exit code 1 only means that something was found. Awkward input may also be refused, with 2.
        if process.wait() not in ((0, 1, 2) if command.capped else (0, 1)):
            raise SystemExit(f"{' '.join(command.arguments)} ended with {process.returncode} in {command.folder}")
    return Sample(time.perf_counter() - start, peak / 2**20)


def _peak_bytes(process: subprocess.Popen[bytes]) -> int:
    """The memory of the process and its workers together. Where the system can tell, a shared page counts once."""
    import psutil

    watched, peak = psutil.Process(process.pid), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            usages = [one.memory_full_info() for one in (watched, *watched.children(recursive=True))]
            peak = max(peak, sum(getattr(usage, "pss", usage.rss) for usage in usages))
    return peak


def _cap() -> None:
    # The tests import this module on Windows too.
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
