"""The examples of the manual's pages on usage and adoption, pasted into a fresh repository."""

import subprocess
import sys
from contextlib import chdir

import pytest

from tests.command import CUP, DANGLING, FIXABLE, check, commit, posix_only, snippets
from tests.support import workspace, write


@pytest.fixture
def root(tmp_path):
    return commit(workspace(tmp_path, {"pot.md": FIXABLE, "cup.md": CUP, "jug.md": DANGLING}))


def paste(script, root):
    """Run a shell snippet, which stops at the first command that cannot do its job."""
    function = f'memlint() {{ "{sys.executable}" -m memlint "$@"; code=$?; [ $code -lt 2 ] || exit 2; return $code; }}'
    return subprocess.run(["sh", "-c", f"{function}\n{script}"], cwd=root, capture_output=True, encoding="utf-8")


@posix_only
@pytest.mark.parametrize(
    "script",
    snippets("usage.md", "sh") + snippets("integrations.md", "sh") + snippets("memory-kinds.md", "sh")[:1],
    ids=lambda script: script[8:32],
)
def test_commands(root, script):
    done = paste(script, root)
    assert done.returncode in ((0,) if "baseline" in script or "since" in script else (0, 1)), done.stderr


def test_settings(root):
    [text] = snippets("usage.md", "toml")
    write(root, {"memlint.toml": text, "AGENTS.md": "# Agents", "archive/old.md": DANGLING, "jug.md": CUP})
    assert check(root, "--fix").code == 0


def test_python(root, capsys):
    [script] = snippets("usage.md", "python")
    with chdir(root):
        exec(script, {})
    assert "jug.md 11 dangling-link" in capsys.readouterr().out
