"""The documented hook configurations, under real commits."""

import subprocess

import pytest

from tests.command import CUP, DANGLING, FIXABLE, FIXED, WARNED, commit, git, snippets
from tests.support import mount, workspace, write

CHECKING, FIXING = (text for text in snippets("integrations.md", "yaml") if "\nrepos:" in text)


@pytest.fixture(params=["pre-commit", "prek"])
def hooked(request, published, tmp_path, tmp_path_factory, monkeypatch):
    """Makes a repository with a healthy mem and an installed hook."""
    # One home for all tests, so that each client builds the hook's environment once.
    for variable in ("PRE_COMMIT_HOME", "PREK_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.getbasetemp() / variable))

    def make(config=CHECKING, folder="docs/kb"):
        root = tmp_path / "repository"
        workspace(root / folder, {"pot.md": FIXED, "cup.md": CUP})
        config = config.replace("https://github.com/OWNER/memlint", str(published))
        commit(write(root, {".pre-commit-config.yaml": config}))
        subprocess.run([request.param, "install"], cwd=root, check=True, capture_output=True)
        return root / folder

    return make


def attempt(folder, *arguments):
    """Whether a commit went through, and what the hook said."""
    done = git(folder, "commit", "--message=Change", *arguments, check=False)
    return done.returncode == 0, done.stdout + done.stderr


def refused(folder, *arguments):
    passed, said = attempt(folder, *arguments)
    assert not passed, said
    return said


@pytest.mark.parametrize("folder", [".", "docs/kb"])
def test_a_warning_is_shown_on_a_pass_and_an_error_stops_the_commit(hooked, folder):
    kb = hooked(folder=folder)
    git(write(kb, {"warned.md": WARNED, "scratch.md": DANGLING}), "add", "warned.md")
    passed, said = attempt(kb)
    assert passed, said
    assert "unknown-section" in said
    git(kb, "add", "scratch.md")
    assert "scratch.md:11" in refused(kb)


def test_a_commit_that_only_deletes_a_linked_entity_fails(hooked):
    kb = hooked()
    git(kb, "rm", "cup.md")
    assert "dangling-link" in refused(kb)


def test_a_commit_that_only_changes_the_schema_fails(hooked):
    kb = workspace(hooked(), {}, [mount("kb", pin="memory-kinds@1.0.0")])
    assert "unknown-type" in refused(kb, "--all")


def test_a_link_to_a_file_never_added_fails_in_a_worktree_too(hooked, tmp_path):
    git(hooked(), "worktree", "add", tmp_path / "worktree")
    kb = write(tmp_path / "worktree/docs/kb", {"pot.md": FIXED.replace("cup", "jug"), "jug.md": CUP})
    assert "dangling-link" in refused(kb, "--all")
    git(kb, "add", "jug.md")
    passed, said = attempt(kb, "--all")
    assert passed, said


def test_a_merge_without_conflicts_is_checked(hooked):
    kb = hooked(folder=".")
    commit(write(kb, {"jug.md": CUP}))
    git(kb, "switch", "--create", "topic")
    commit(write(kb, {"lid.md": FIXED.replace("cup", "jug")}))
    git(kb, "switch", "main")
    git(kb, "rm", "jug.md")
    commit(kb)
    done = git(kb, "merge", "--no-edit", "topic", check=False)
    assert done.returncode != 0
    assert "dangling-link" in done.stdout + done.stderr


def test_the_fixing_hook_repairs_and_stops_the_commit_once(hooked):
    kb = hooked(FIXING)
    git(write(kb, {"jug.md": FIXABLE, "scratch.md": FIXABLE}), "add", "jug.md")
    assert "Fixed 1 finding" in refused(kb)
    assert [(kb / name).read_text() for name in ("jug.md", "scratch.md")] == [FIXED, FIXABLE]
    passed, said = attempt(kb, "--all")
    assert passed, said
