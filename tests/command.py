"""Running the command line and git from tests."""

import io
import json
import os
import re
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from memlint.cli import main as cli
from tests.support import memo

REPOSITORY = Path(__file__).parent.parent

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX names, modes or symlinks")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux file system")

# Entities with one fault each: an error on line 11, a warning, a note, and an error that has a safe fix.
DANGLING = memo(claim="It fills [[nowhere]].")
WARNED = memo(end="## Aside\nUndeclared.")
NOTED = memo(claim="It is [[noted]].")
FIXABLE = memo(rows="* **REFERENCES**: [[cup]]", claim="It fills [[cup]].")
FIXED = FIXABLE.replace("* **", "- **")
CUP = memo("Cup")


class Done(NamedTuple):
    code: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.out)


class _Stream(io.TextIOWrapper):
    def __init__(self, content=b"", terminal=False):
        super().__init__(io.BytesIO(content), encoding="utf-8", write_through=True)
        self.terminal = terminal

    def isatty(self):
        return self.terminal


def memlint(folder, *arguments, stdin=b"", terminal=False):
    """Run a command line in this process."""
    out, err = _Stream(terminal=terminal), _Stream(terminal=terminal)
    with chdir(folder), redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", _Stream(stdin)):
        code = cli.run([str(argument) for argument in arguments])
    return Done(code, out.buffer.getvalue(), err.buffer.getvalue().decode())


def check(folder, *arguments, **streams):
    return memlint(folder, "check", *arguments, **streams)


def found(folder, *arguments, **streams):
    """The (path, rule) of each error and warning."""
    done = check(folder, "--format", "json", *arguments, **streams)
    assert done.code in (0, 1), done.err
    return [(one["path"], one["rule"]) for one in done.json["findings"] if one["severity"] != "note"]


def refusal(done):
    """The one line of a run that could not do its job."""
    assert (done.code, done.out) == (2, "")
    [line] = done.err.splitlines()
    assert "internal error" not in line
    return line


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    command = ["git", *identity, "-c", "core.autocrlf=false", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=check, capture_output=True, encoding="utf-8")


def commit(folder):
    """Commit everything, in a new repository if there is none."""
    if not Path(folder, ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Change")
    return Path(folder)


def snippets(page, language):
    """The fenced examples of one language on a page of the docs."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
