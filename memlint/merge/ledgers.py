"""The merge of a ledger: every line of either side, in time order."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from heapq import merge

from memlint.core.document import shared_start
from memlint.merge.blocks import lines_of
from memlint.merge.files import BOM
from memlint.merge.outcome import TooLargeError
from memlint.merge.versions import numbered
from memlint.merge.work import fits


def merge_ledger(ours: str, theirs: str) -> str:
    """The engine only ever appends, so no base is needed. Each side's own order stays, even if its clock jumped."""
    our_lines, their_lines = lines_of(ours), lines_of(theirs)
    shared = shared_start(our_lines, their_lines)
    our_rest, their_rest = our_lines[shared:], their_lines[shared:]
    if not (fits("".join(our_rest)) and fits("".join(their_rest))):
        raise TooLargeError("its sides differ in too many lines")
    known = set(numbered(map(str.strip, our_rest)))
    keys = numbered(map(str.strip, their_rest))
    further = [line for line, key in zip(their_rest, keys, strict=True) if key not in known]
    in_order = merge(_timed(our_rest), _timed(further), key=lambda pair: pair[0])
    return "".join([*our_lines[:shared], *(line for _, line in in_order)])


def lost_lines(base: str, side: str, results: Sequence[str]) -> list[str]:
    """The lines that a side added and that none of the results has."""
    known = {""} | {line.strip() for text in (base, *results) for line in lines_of(text.removeprefix(BOM))}
    return [f"{line.strip()}\n" for line in lines_of(side.removeprefix(BOM)) if line.strip() not in known]


def _time_of(line: str) -> float | None:
    """In seconds. A check gives them as a number, and a change as a date."""
    with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
        time = json.loads(line)["ts"]
        return time if type(time) is int else datetime.fromisoformat(time).timestamp()
    return None


def _timed(lines: list[str]) -> list[tuple[float, str]]:
    """A line without a time stays below the line that it follows."""
    timed, time = [], 0.0
    for line in lines:
        time = _time_of(line) or time
        timed.append((time, line))
    return timed
