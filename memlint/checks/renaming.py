"""Help that gives a `memlint rename` command."""

import shlex


def rename_command(kind: str, old: str, new: str, *options: str) -> str:
    """The command in backticks, with each name quoted for a shell."""
    names = ["--", old, new] if old.startswith("-") or new.startswith("-") else [old, new]
    return f"`{shlex.join(['memlint', 'rename', kind, *options, *names])}`"
