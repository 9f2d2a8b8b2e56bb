"""`memlint check`: from its options to a request, and from the result to the streams."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TextIO

import click

from memlint.cli.options import color_option
from memlint.cli.streams import Progress, emit, is_terminal, say, wants_color
from memlint.config.settings import FailOn
from memlint.core.findings import quote
from memlint.core.kinds import MemoryKind, csv_words
from memlint.errors import UsageError
from memlint.report.report import FORMATS, Report
from memlint.session.request import Request, Result
from memlint.session.run import run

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


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--format", type=click.Choice(FORMATS), default="text", help="How to write the findings.")
@click.option("--output-file", metavar="FILE", help="Write them to this file.")
@click.option("--fix", is_flag=True, help="Make the repairs that keep every word and guess nothing.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, also those that guess or move text.")
@click.option("--diff", is_flag=True, help="Show the repairs, and write nothing.")
@click.option("--select", multiple=True, metavar="RULE,...", help="Report only these rules, codes or variants.")
@click.option("--ignore", multiple=True, metavar="RULE,...", help="Leave out these rules, codes or variants.")
@click.option("--notes", is_flag=True, help="List notes, and let --fix repair them.")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "never"]),
    help="The least severity that exits with 1.  [default: error]",
)
@click.option("--statistics", is_flag=True, help="Count the findings of each rule instead of listing them.")
@click.option("--schema", metavar="PIN|DIR", help="Check against this schema. It makes a plain folder a mem.")
@click.option("--kind", multiple=True, metavar="KIND,...", help="Report only on entities of these memory kinds.")
@click.option("--tracked", is_flag=True, help="Count entity files that git does not track as absent.")
@click.option("--since", metavar="REF", help="Hide the findings that this git revision already had.")
@click.option("--baseline", metavar="FILE", help="Hide the findings that this file records.")
@click.option("--write-baseline", metavar="FILE", help="Record today's findings in this file.")
@click.option("--stdin-filename", metavar="FILE", help="Check standard input as the text of this file.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--config", metavar="FILE", help="Take the settings from this file, not the nearest one.")
@color_option
@click.pass_obj
def command(keep: Callable[[object], None], /, **options: Any) -> int:
    """Check mems, schema packages and archives.

    PATH is an entity file, a folder, a schema package or a .mem archive, and defaults to the current folder.

    Exits with 0 if nothing at or above --fail-on remains, 1 if something does, and 2 if the job could not be done.
    """
    from memlint.cli.check import Options, execute, show

    chosen = Options(**options)
    result = execute(chosen)
    keep(result)
    return show(chosen, result)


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
        from memlint.edit.writer import save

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
    from memlint.checks.hints import selector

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
