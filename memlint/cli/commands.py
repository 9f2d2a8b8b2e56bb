"""The commands and their options."""

import gc
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from memlint import ENGINE_VERSION, __version__
from memlint.cli.streams import emit
from memlint.errors import UsageError
from memlint.report import FORMATS

_color = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="When to use colour. auto follows the terminal and NO_COLOR.",
)


def invoke(command: click.Command, arguments: Sequence[str], keep: Callable[[object], None]) -> int:
    """Run a command for its exit code. A bad option is a UsageError, like any other job that cannot be done."""
    try:
        with command.make_context("memlint", list(arguments), obj=keep) as context:
            code: int = command.invoke(context)
            return code
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        emit(sys.stderr, error.format_message() + "\n")
        return 2
    except click.ClickException as error:
        raise UsageError(error.format_message()) from None
    except BrokenPipeError:
        return 0


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, message=f"memlint %(version)s (models Memstead {ENGINE_VERSION})")
def memlint() -> None:
    """Find and repair the damage that makes the Memstead engine drop content."""


@memlint.command()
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
@_color
@click.pass_obj
def check(keep: Callable[[object], None], /, **options: Any) -> int:
    """Check mems, schema packages and archives.

    PATH is an entity file, a folder, a schema package or a .mem archive, and defaults to the current folder.

    Exits with 0 if nothing at or above --fail-on remains, 1 if something does, and 2 if the job could not be done.
    """
    from memlint.cli.check import Options, execute, show

    chosen = Options(**options)
    result = execute(chosen)
    keep(result)
    return show(chosen, result)


@memlint.command()
@click.argument("name", required=False, metavar="[RULE|CODE]")
@_color
def explain(name: str | None, color: str) -> int:
    """Explain one rule, or list them all.

    Name a rule, one of the engine's codes, or a WarningHint variant.
    """
    from memlint.cli.explain import show

    show(name, color)
    return 0


@memlint.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def server() -> int:
    """Run the language server on standard input and output."""
    from memlint.lsp import serve

    gc.enable()
    serve()
    return 0
