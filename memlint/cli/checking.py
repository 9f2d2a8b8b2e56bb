"""`memlint check`: from its options to a run, and from the result to the streams."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

from memlint.cli.streams import Progress, emit, is_terminal, say, wants_color
from memlint.errors import UsageError
from memlint.report.report import FORMATS, FORMATS_WITHOUT_SUMMARY, Report
from memlint.session.options import Help, Options
from memlint.session.result import Result
from memlint.session.run import run

_CONFLICTS = (
    ("fix", "schema", "repairs follow the schema that a mem pins"),
    ("diff", "schema", "repairs follow the schema that a mem pins"),
    ("write_baseline", "baseline", "a new baseline records every finding"),
    ("write_baseline", "since", "a new baseline records every finding"),
    ("write_baseline", "diff", "a baseline records the files as they are on disk"),
    ("write_baseline", "stdin_filename", "a baseline records the files as they are on disk"),
)


class Output(NamedTuple):
    """The options that only say how the result is shown."""

    format: Annotated[str, Help("How to write the findings.", choices=FORMATS)] = "text"
    output_file: Annotated[str | None, Help("Write them to this file.", "FILE")] = None
    statistics: Annotated[bool, Help("Count the findings of each rule instead of listing them.")] = False
    color: str = "auto"


def check(paths: Sequence[str], options: Options, output: Output, keep: Callable[[object], None]) -> int:
    result = execute(paths, options, output)
    keep(result)
    return show(result, options, output)


def execute(paths: Sequence[str], options: Options, output: Output) -> Result:
    """Run the check, and write the patch or the repaired text if one was asked for."""
    _refuse_conflicts(paths, options, output)
    stdin = None
    if options.stdin_filename:
        paths, stdin = [options.stdin_filename], sys.stdin.buffer.read()
    progress = Progress()
    try:
        result = run(paths or [os.curdir], options, stdin=stdin, progress=progress.show)
    finally:
        progress.clear()
    for message in result.messages:
        say(message)
    if options.diff:
        from memlint.report.diff import render

        top, color = Report(result).repository, wants_color(output.color, sys.stdout)
        emit(sys.stdout, render(result.changes, top, terminal=is_terminal(sys.stdout), color=color))
    elif options.fix and stdin is not None:
        repaired = [change.after for change in result.changes if change.before == stdin and change.after]
        emit(sys.stdout, repaired[0] if repaired else stdin)
    return result


def show(result: Result, options: Options, output: Output) -> int:
    """Write the report, and return the exit code."""
    format = "statistics" if output.statistics else output.format
    # A patch or a repaired text has standard output to itself.
    stream = sys.stderr if options.repairs and not options.writes else sys.stdout
    if output.output_file:
        from memlint.edit.writer import save

        save(output.output_file, report(result, options, color=output.color == "always").render(format))
        format, stream = "summary", sys.stderr
    for piece in report(result, options, color=wants_color(output.color, stream)).pieces(format):
        emit(stream, piece)
    if format in FORMATS_WITHOUT_SUMMARY:
        for remark in result.remarks:
            say(remark)
    return int(result.failed or (options.diff and bool(result.changes)))


def report(result: Result, options: Options, *, color: bool) -> Report:
    return Report(result, notes=options.notes, unsafe_fixes=options.unsafe_fixes, color=color, written=options.writes)


def _refuse_conflicts(paths: Sequence[str], options: Options, output: Output) -> None:
    for first, second, reason in _CONFLICTS:
        if getattr(options, first) and getattr(options, second):
            raise UsageError(f"--{first} cannot be used with --{second}: {reason}".replace("_", "-"))
    if output.statistics and output.format not in ("text", "concise"):
        raise UsageError(f"--statistics cannot be used with --format {output.format}: it is a table for people")
    if options.stdin_filename and set(paths) - {"-", options.stdin_filename}:
        raise UsageError("--stdin-filename takes the place of PATH: give one or the other")
    if "-" in paths and not options.stdin_filename:
        raise UsageError("standard input needs --stdin-filename FILE, to tell which mem the text belongs to")
