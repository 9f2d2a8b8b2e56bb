"""`memlint merge`: git's merge driver, and the command that sets it up."""

import sys
from collections.abc import Sequence

import click

from memlint.cli.streams import emit
from memlint.entity.conflicts import USUAL_SIZE
from memlint.errors import UsageError


@click.command("merge")
@click.argument("files", nargs=-1, metavar="[BASE OURS THEIRS PATH]")
@click.option("--install", is_flag=True, help="Have git merge this repository's mems with memlint.")
@click.option("--marker-size", type=click.IntRange(1), default=USUAL_SIZE, metavar="N", help="The length of markers.")
def command(files: Sequence[str], install: bool, marker_size: int) -> int:
    """Merge entities, ledgers and anchors for git.

    Run it once in each clone with --install. From then on git calls it with the three versions of the file at PATH,
    and it writes the result over OURS.

    Exits with 0 if nothing clashes, 1 if markers remain, and 2 if the job could not be done.
    """
    if install and not files:
        from memlint.session.merges.install import install_driver

        emit(sys.stdout, "".join(f"{line}\n" for line in install_driver()))
        return 0
    if install or len(files) != 4:
        raise UsageError("give either --install, or the four files BASE OURS THEIRS PATH")
    from memlint.cli.merging import merge

    return merge(files, marker_size)
