"""`memlint check` as click declares it."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from memlint.cli.checking import Output, check
from memlint.cli.options import click_options, color_option, read_options
from memlint.session.options import Options


@click.command("check", params=[*click_options(Output), *click_options(Options)])
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@color_option
@click.pass_obj
def command(keep: Callable[[object], None], /, paths: Sequence[str], **values: Any) -> int:
    """Check mems, schema packages and archives.

    PATH is an entity file, a folder, a schema package or a .mem archive, and defaults to the current folder.

    Exits with 0 if nothing at or above --fail-on remains, 1 if something does, and 2 if the job could not be done.
    """
    return check(paths, read_options(Options, values), read_options(Output, values), keep)
