"""The commands and their options."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module

import click

from memlint import ENGINE_VERSION, __version__
from memlint.cli.streams import emit
from memlint.errors import UsageError

# Each is the `command` of the module of its name, which is imported only when it is needed.
_COMMANDS = ("check", "diff", "explain", "merge", "rename", "server")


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


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return import_module(f"memlint.cli.{name}").command if name in _COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, message=f"memlint %(version)s (models Memstead {ENGINE_VERSION})")
def memlint() -> None:
    """Find and repair the damage that makes the Memstead engine drop content."""
