"""Repairs on their way to the disk or to standard output."""

import errno
import os
import stat

import pytest

from tests.command import CUP, DANGLING, FIXABLE, FIXED, check, commit, found, git, linux_only, posix_only
from tests.support import mount, workspace, write

UNFIXED = [("pot.md", "malformed-row")]


@pytest.fixture
def root(tmp_path):
    return workspace(tmp_path / "kb", {"pot.md": FIXABLE, "cup.md": CUP})


def text(path):
    return path.read_bytes().decode()


def test_the_summary_names_the_flag(root):
    write(root, {"jug.md": CUP.replace("# Cup\n", "# Cup\n\nLead text.\n")})
    assert check(root).out.splitlines()[-2:] == [
        "[*] 1 finding can be fixed with --fix.",
        "1 finding can be fixed with --fix --unsafe-fixes.",
    ]
    assert "can be fixed" not in check(root, "--schema", "default@1.3.0").out
    assert found(root, "--fix") == [("jug.md", "dropped-text")]
    assert found(root, "--fix", "--unsafe-fixes") == []


def test_fix_writes_and_says_to_reload(root):
    done = check(root, "--fix")
    assert (done.code, text(root / "pot.md")) == (0, FIXED)
    assert "Fixed 1 finding in 1 file.\nIf an engine is running, reload it" in done.out
    assert sorted(os.listdir(root)) == [".memstead", "cup.md", "pot.md"]


def test_fix_touches_only_what_is_asked_for_and_shown(root):
    write(root, {"jug.md": FIXABLE})
    assert check(root, "--fix", "--ignore", "malformed-row", "--format=json").json["summary"]["fixed"] == 0
    assert check(root, "--fix", "jug.md", "--format=json").json["summary"]["fixed"] == 1
    assert (text(root / "pot.md"), text(root / "jug.md")) == (FIXABLE, FIXED)


def test_naming_an_entity_leaves_the_ledger_alone(root):
    line = '{"ts":"2026-03-0%dT09:00:00Z","kind":"update","entity":"kb--pot"}\n'
    conflict = f"<<<<<<< ours\n{line % 2}=======\n{line % 1}>>>>>>> theirs\n"
    ledger = write(root, {".memstead/changes.jsonl": conflict}) / ".memstead/changes.jsonl"
    check(root, "--fix", "pot.md")
    assert text(ledger) == conflict
    assert found(root, "--fix") == []
    assert text(ledger) == line % 1 + line % 2


@pytest.mark.parametrize("name", ["pot.md", "my notes/é pot.md", pytest.param('a"\tb.md', marks=posix_only)])
def test_a_diff_writes_nothing_and_git_applies_it(root, tmp_path, name):
    before, after = ("\ufeff" + content.replace("\n", "\r\n").rstrip() for content in (FIXABLE, FIXED))
    commit(write(root, {name: before}))
    done = check(root, "--diff", "--fix", "--fail-on=never", name)
    assert (done.code, text(root / name)) == (1, before)
    assert "No file was written" in done.err
    git(root, "apply", write(tmp_path, {"patch": done.raw}) / "patch")
    assert text(root / name) == after
    assert check(root, "--diff", name)[:2] == (0, b"")


def test_a_diff_on_a_terminal_holds_no_controls(root):
    write(root, {"pot.md": FIXABLE.replace("kitchen", "\x1b[2J")})
    assert "\\x1b[2J" in check(root, "--diff", "--color=never", terminal=True).out


@pytest.mark.parametrize(
    ("name", "before", "after", "code"),
    [
        ("pot.md", FIXABLE, FIXED, 0),
        ("new.md", FIXABLE, FIXED, 0),
        ("pot.md", DANGLING, DANGLING, 1),
        ("../x.md", FIXABLE, FIXABLE, 0),
    ],
    ids=["saved", "unsaved", "nothing to fix", "outside a mem"],
)
def test_standard_input_is_repaired_onto_standard_output(root, name, before, after, code):
    done = check(root, "--fix", "--stdin-filename", name, stdin=before.encode())
    assert (done.code, done.out) == (code, after)
    assert text(root / "pot.md") == FIXABLE
    assert not (root / "new.md").exists()


@posix_only
def test_mode_and_owner_survive(root):
    path = root / "pot.md"
    owner = (1234, 5678) if os.geteuid() == 0 else (path.stat().st_uid, path.stat().st_gid)
    os.chown(path, *owner)
    path.chmod(0o664)
    os.utime(path, (0, 0))
    assert found(root, "--fix") == []
    status = path.stat()
    assert (stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid) == (0o664, *owner)
    assert status.st_mtime > 0


def test_a_read_only_file_is_skipped_and_reported_as_it_is(root):
    write(root, {"jug.md": FIXABLE})
    (root / "pot.md").chmod(0o444)
    done = check(root, "--fix")
    assert (done.code, done.err) == (1, "memlint: pot.md was not fixed: it is read-only\n")
    assert "Fixed 1 finding in 1 file" in done.out
    assert "can be fixed" not in done.out
    assert found(root, "--fix") == UNFIXED


def test_a_file_that_changed_meanwhile_is_kept_and_reported_as_it_is(root, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: write(root, {"pot.md": DANGLING}))
    done = check(root, "--fix", "--format=json")
    assert "changed after it was read" in done.err
    assert [one["rule"] for one in done.json["findings"]] == ["dangling-link"]
    assert (done.json["summary"]["fixed"], text(root / "pot.md")) == (0, DANGLING)


@pytest.mark.parametrize(("error", "code"), [(OSError(errno.ENOSPC, "No space left"), 1), (KeyboardInterrupt(), 130)])
def test_a_failed_write_leaves_the_old_file_and_no_other(root, monkeypatch, error, code):
    def fail(descriptor):
        raise error

    monkeypatch.setattr(os, "fsync", fail)
    assert (check(root, "--fix").code, text(root / "pot.md")) == (code, FIXABLE)
    assert sorted(os.listdir(root)) == [".memstead", "cup.md", "pot.md"]


@posix_only
def test_a_mem_reached_through_a_symlink_is_fixed(root, tmp_path):
    (tmp_path / "link").symlink_to(commit(root))
    assert found(tmp_path, "--fix", "link") == []
    assert text(root / "pot.md") == FIXED


@posix_only
@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("path", ["../outside", "{tmp}/outside", "link"])
def test_no_mount_leads_a_write_outside(tmp_path, path, in_git):
    outside = write(tmp_path / "outside", {"pot.md": FIXABLE, "cup.md": CUP})
    root = workspace(tmp_path / "checkout", {}, [mount("kb", path.format(tmp=tmp_path))])
    (root / "link").symlink_to(outside)
    done = check(commit(root) if in_git else root, "--fix")
    assert (done.code, text(outside / "pot.md")) == (1, FIXABLE)
    assert "outside the repository" in done.out


@posix_only
def test_nor_does_a_named_path_that_the_checkout_turned_into_a_symlink(root, tmp_path):
    checkout = commit(write(tmp_path / "checkout", {"README.md": ""}))
    (checkout / "docs").symlink_to(commit(root))
    assert check(checkout, "--fix", "docs").code == 1
    assert text(root / "pot.md") == FIXABLE


def test_nothing_is_written_in_gits_own_folder(tmp_path):
    root = commit(workspace(tmp_path, {}, [mount("kb", ".git/kb")]))
    write(root, {".git/kb/pot.md": FIXABLE, ".git/kb/cup.md": CUP})
    check(root, "--fix")
    assert text(root / ".git/kb/pot.md") == FIXABLE


@linux_only
def test_a_name_of_the_greatest_length_can_be_fixed(root):
    path = (root / "pot.md").rename(root / ("p" * 252 + ".md"))
    check(root, "--fix")
    assert text(path) == FIXED
