"""`memlint check`: from its options to a request, and from the result to the streams."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple, TextIO

from memlint.cli.streams import Progress, emit, is_terminal, say, wants_color
from memlint.errors import UsageError
from memlint.findings import quote
from memlint.kinds import MemoryKind, csv_words
from memlint.report import Report
from memlint.request import Request, Result
from memlint.run import run
from memlint.settings import FailOn

_CONFLICTS = (
    ("fix", "schema", "repairs follow the schema that a mem pins"),
    ("diff", "schema", "repairs follow the schema that a mem pins"),
    ("write_baseline", "baseline", "a new baseline records every finding"),
    ("write_baseline", "since", "a new baseline records every finding"),
    ("write_baseline", "diff", "a baseline records the files as they are on disk"),
    ("write_baseline", "stdin_filename", "a baseline records the files as they are on disk"),
)


class Options(NamedTuple):
    paths: Sequence[str]
    format: str
    output_file: str | None
    fix: bool
    unsafe_fixes: bool
    diff: bool
    select: Sequence[str]
    ignore: Sequence[str]
    notes: bool
    fail_on: FailOn | None
    statistics: bool
    schema: str | None
    kind: Sequence[str]
    tracked: bool
    since: str | None
    baseline: str | None
    write_baseline: str | None
    stdin_filename: str | None
    no_cache: bool
    config: str | None
    color: str


def execute(options: Options) -> Result:
    _refuse_conflicts(options)
    request = _request(options)
    progress = Progress()
    try:
        result = run(request._replace(progress=progress.show))
    finally:
        progress.clear()
    for message in result.messages:
        say(message)
    if options.diff:
        from memlint.report.diff import render

        emit(sys.stdout, render(result, is_terminal(sys.stdout), wants_color(options.color, sys.stdout)))
    elif options.fix and request.text is not None:
        repaired = [change.after for change in result.changes if change.before == request.text]
        emit(sys.stdout, repaired[0] if repaired else request.text)
    return result


def show(options: Options, result: Result) -> int:
    """Write the report, and return the exit code."""
    # A diff or a repaired text has standard output to itself.
    stream = sys.stderr if options.diff or (options.fix and options.stdin_filename) else sys.stdout
    format = "statistics" if options.statistics else options.format
    if options.output_file:
        from memlint.writer import save

        save(options.output_file, report(options, result, None).render(format))
        emit(sys.stderr, report(options, result, sys.stderr).render("summary"))
    else:
        emit(stream, report(options, result, stream).render(format))
    return int(result.failed or (options.diff and bool(result.changes)))


def report(options: Options, result: Result, stream: TextIO | None) -> Report:
    written = not options.diff and not options.stdin_filename
    return Report(result, notes=options.notes, color=wants_color(options.color, stream), written=written)


def _refuse_conflicts(options: Options) -> None:
    for first, second, reason in _CONFLICTS:
        if getattr(options, first) and getattr(options, second):
            raise UsageError(f"--{first} cannot be used with --{second}: {reason}".replace("_", "-"))
    if options.statistics and options.format not in ("text", "concise"):
        raise UsageError(f"--statistics cannot be used with --format {options.format}: it is a table for people")
    if options.stdin_filename and set(options.paths) - {"-", options.stdin_filename}:
        raise UsageError("--stdin-filename takes the place of PATH: give one or the other")
    if "-" in options.paths and not options.stdin_filename:
        raise UsageError("standard input needs --stdin-filename FILE, to tell which mem the text belongs to")


def _request(options: Options) -> Request:
    name = options.stdin_filename
    return Request(
        paths=[name] if name else options.paths or [os.curdir],
        config=options.config,
        schema=options.schema,
        select=_selectors("--select", options.select) or None,
        ignore=_selectors("--ignore", options.ignore),
        kinds=_kinds(",".join(options.kind)),
        notes=options.notes,
        fail_on=options.fail_on,
        tracked=options.tracked,
        since=options.since,
        baseline=options.baseline,
        write_baseline=options.write_baseline,
        fix=options.fix or options.diff,
        unsafe_fixes=options.unsafe_fixes,
        write=options.fix and not options.diff and not name,
        text=sys.stdin.buffer.read() if name else None,
        cache=not options.no_cache,
    )


def _selectors(option: str, values: Sequence[str]) -> frozenset[str]:
    if not values:
        return frozenset()
    from memlint.hints import selector

    try:
        return frozenset(map(selector, csv_words(",".join(values))))
    except UsageError as error:
        raise UsageError(f"{option}: {error}") from None


def _kinds(text: str) -> list[MemoryKind] | None:
    words = csv_words(text)
    kinds = None if "all" in words else MemoryKind.parse_csv(text)
    if dropped := [word for word in words if word != "all" and not MemoryKind.parse(word)]:
        message = (
            f"--kind: no memory kind is named {', '.join(map(quote, dropped))}; use {', '.join(MemoryKind)} or all"
        )
        if kinds == []:
            raise UsageError(message)
        say(message)
    return kinds
