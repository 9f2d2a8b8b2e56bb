"""`memlint diff`: what a change does to the knowledge."""

import sys

import click

from memlint.cli.streams import emit, say


@click.command("diff")
@click.argument("old", default="HEAD", metavar="[REF")
@click.argument("new", required=False, metavar="[REF]]")
@click.option("--format", type=click.Choice(["text", "json", "markdown"]), default="text", help="How to write it.")
def command(old: str, new: str | None, format: str) -> int:
    """Show what a change does to the knowledge.

    Compares the mems at the current folder between two git revisions. The first defaults to HEAD, and the second to
    the files as they are. Removals come first, and reformatting is no change.

    Exits with 0 whatever has changed, and 2 if the job could not be done.
    """
    from memlint.report import knowledge
    from memlint.session.comparison import compare

    comparison = compare(old, new)
    for gap in comparison.gaps:
        say(gap)
    render = {"text": knowledge.text, "json": knowledge.json, "markdown": knowledge.markdown}[format]
    emit(sys.stdout, render(comparison.differences))
    return 0
