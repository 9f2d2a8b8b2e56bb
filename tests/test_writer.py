"""Change sets on their way to the disk or into a patch, and the files that a user names."""

import errno
import hashlib
import json
import os
import random
import threading

import pytest

from memlint.edit import lock
from memlint.edit.changes import Change
from memlint.report import diff
from memlint.session.options import Options
from memlint.session.session import open_sessions
from tests.command import CUP, FIXABLE, FIXED, check, commit, git, posix_only, refusal
from tests.support import memo, workspace, write

BEFORE = {"cup.md": CUP, "jug.md": "jug\n", "old.md": "old\n", "same.md": "same\n", "gone.md": "gone\n", "nil.md": ""}
AFTER = {
    "cup.md": CUP + "gone\n",
    "jug.md": "j",
    "sub/ne w.md": "new\n",
    "deep/moved.md": "moved\n",
    "é.md": "same\n",
    "blank.md": "",
}


@pytest.fixture
def root(tmp_path):
    return workspace(tmp_path / "kb", BEFORE)


def change_set(root):
    def change(old, new):
        before, after = BEFORE.get(old), AFTER.get(new)
        moved_to = str(root / new) if old and new and old != new else None
        contents = [None if text is None else text.encode() for text in (before, after)]
        return Change(str(root / (old or new)), *contents, moved_to=moved_to)

    pairs = [("cup.md", "cup.md"), ("jug.md", "jug.md"), ("old.md", "deep/moved.md"), ("same.md", "é.md")]
    pairs += [(None, "sub/ne w.md"), (None, "blank.md"), ("gone.md", None), ("nil.md", None)]
    return sorted((change(*pair) for pair in pairs), key=lambda change: change.path)


def files(root):
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    mine = (path for path in paths if path.parts[0] not in (".git", ".memstead"))
    return {path.as_posix(): (root / path).read_bytes().decode() for path in mine}


def apply(root, **keywords):
    [session] = open_sessions([str(root)], Options(no_cache=True))
    return session.apply(change_set(root), **keywords)


def test_a_change_set_edits_creates_moves_and_deletes(root):
    assert apply(root, whole=True) == {}
    assert files(root) == AFTER


def test_git_ignores_the_lock(root):
    apply(commit(root))
    assert (root / ".memstead/locks/write.lock").exists()
    assert "locks" not in git(root, "status", "--porcelain", "--untracked-files=all").stdout


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda root: (root / "jug.md").chmod(0o444), "read-only"),
        (lambda root: write(root, {"gone.md": "edited"}), "changed after it was read"),
        (lambda root: write(root, {"deep/moved.md": "mine"}), "already exists"),
        (lambda root: write(root, {"blank.md": "mine"}), "already exists"),
        (lambda root: os.link(root / "cup.md", root.parent / "link"), "hard links"),
        pytest.param(lambda root: (root / "deep").symlink_to(root.parent), "outside", marks=posix_only),
        pytest.param(lambda root: (root / "sub").symlink_to(root / ".git"), "outside", marks=posix_only),
        pytest.param(lambda root: (root / ".memstead/locks").symlink_to(root.parent), "lock", marks=posix_only),
    ],
)
def test_a_whole_change_set_is_checked_before_the_first_write(root, spoil, words):
    spoil(root)
    before = files(root)
    messages = apply(root, whole=True)
    assert len(messages) == len(change_set(root))
    assert any(words in message for message in messages.values())
    assert files(root) == before


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("step", range(14))
def test_a_failure_at_any_step_loses_nothing(root, monkeypatch, step, whole):
    calls = []

    def failing(real):
        def call(path, *rest):
            if not (real.__name__ == "unlink" and path.endswith(".tmp")):
                calls.append(path)
                if len(calls) == step + 1:
                    raise OSError(errno.ENOSPC, "No space left")
            return real(path, *rest)

        return call

    with monkeypatch.context() as patched:
        for name in ("fsync", "replace", "rename", "unlink"):
            patched.setattr(os, name, failing(getattr(os, name)))
        messages = apply(root, whole=whole)
    left = files(root)
    assert any("No space left" in message for message in messages.values())
    assert not [name for name in left if name.endswith(".tmp")]
    assert all(text in (BEFORE.get(name), AFTER.get(name), "moved\n") for name, text in left.items())
    assert "gone.md" in left or left["cup.md"] == AFTER["cup.md"]
    assert ("old.md" in left) != ("deep/moved.md" in left)
    if "deep/moved.md" in left:
        assert (left["cup.md"], left["jug.md"]) == (AFTER["cup.md"], AFTER["jug.md"])
    if whole and step < 5:
        assert left == BEFORE


def test_a_patch_makes_the_same_change_set(root, tmp_path):
    patch = write(tmp_path, {"patch": diff.render(change_set(root), str(root))}) / "patch"
    git(commit(root), "apply", patch)
    assert files(root) == AFTER


@pytest.mark.parametrize("seed", range(12))
def test_a_patch_is_exact_across_the_windows_of_its_search(root, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("memlint.merge.matching._WINDOW", 12)
    chance = random.Random(seed)
    lines = [f"{chance.randrange(2 + seed * 5)}\n" for _ in range(200)]
    before = "".join(lines).encode()
    for _ in range(seed + 1):
        start = chance.randrange(len(lines))
        lines[start : start + chance.randrange(15)] = ["new\r\n"] * chance.randrange(15)
    after = "".join(lines).encode() + b"end"
    write(root, {"jug.md": before})
    patch = diff.render([Change(str(root / "jug.md"), before, after)], str(root))
    git(commit(root), "apply", write(tmp_path, {"patch": patch}) / "patch")
    assert (root / "jug.md").read_bytes() == after


def test_a_patch_counts_from_the_root_and_is_exact_in_a_github_job(tmp_path, monkeypatch):
    def entity(text):
        return text.replace("A kitchen note.", "::error::x ##[group]")

    root = tmp_path / "repository"
    workspace(root / "docs/kb", {"pot.md": entity(FIXABLE), "cup.md": CUP})
    commit(root)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    done = check(root / "docs/kb", "--diff")
    first, *_, last = done.out.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    git(root, "apply", write(tmp_path, {"patch": done.raw}) / "patch")
    assert (root / "docs/kb/pot.md").read_bytes().decode() == entity(FIXED)


def test_a_fix_waits_for_the_engines_lock_and_then_gives_up(tmp_path, monkeypatch):
    root = workspace(tmp_path, {"pot.md": FIXABLE, "cup.md": CUP})
    held = lock.write_lock(str(root))
    held.__enter__()
    assert (root / ".memstead/locks/write.lock").is_file()
    with monkeypatch.context() as patched:
        patched.setattr(lock, "_WAIT_SECONDS", 0)
        assert "write lock" in check(root, "--fix").err
    assert files(root)["pot.md"] == FIXABLE
    release = threading.Timer(0.3, held.__exit__, [None] * 3)
    release.start()
    assert check(root, "--fix").code == 0
    release.join()


def test_a_fix_names_the_check_records_that_it_makes_stale(tmp_path):

    def record(entity, text):
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        fields = {"ts": 1, "entity": entity, "verdict": "ok", "entity_hash": digest, "role": "checker", "actor": "cli"}
        return json.dumps(fields) + "\n"

    ledger = record("kb--pot", FIXABLE) + record("kb--cup", CUP) + record("kb--jug", "an older text")
    jug = memo("Jug", rows="* **USES**: [[cup]]")
    files = {"pot.md": FIXABLE, "cup.md": CUP, "jug.md": jug, ".memstead/state/checks/checks.jsonl": ledger}
    last = check(workspace(tmp_path, files), "--fix").out.splitlines()[-1]
    assert last.startswith("1 check record is now stale") and last.endswith("check `kb--pot` again.")


@pytest.mark.parametrize("option", ["--write-baseline", "--output-file"])
class TestANamedFile:
    def test_is_replaced_whole(self, root, option, monkeypatch):
        def fail(descriptor):
            raise OSError(errno.ENOSPC, "No space left")

        before = files(write(root, {"out": "old"}))
        monkeypatch.setattr(os, "fsync", fail)
        assert "No space left" in refusal(check(root, option, "out"))
        assert files(root) == before

    def test_keeps_its_hard_links(self, root, option):
        os.link(root / "jug.md", root / "out")
        assert "hard links" in refusal(check(root, option, "out"))
        assert (root / "out").samefile(root / "jug.md")

    @posix_only
    def test_stays_out_of_gits_folder(self, root, option):
        before = (commit(root) / ".git/config").read_bytes()
        (root / "out").symlink_to(".git/config")
        assert "git's own folder" in refusal(check(root, option, "out"))
        assert (root / ".git/config").read_bytes() == before

    @posix_only
    def test_may_be_a_pipe(self, root, option):
        reader, writer = os.pipe()
        assert check(root, option, f"/dev/fd/{writer}", "cup.md").code == 0
        os.close(writer)
        with open(reader, "rb") as pipe:
            assert pipe.read().endswith(b"\n")


def test_a_file_that_would_be_skipped_is_not_called_fixable(tmp_path):
    root = workspace(tmp_path / "kb", {"pot.md": FIXABLE, "cup.md": CUP})
    assert "[*]" in check(root).out
    os.link(root / "pot.md", tmp_path / "link")
    assert "[*]" not in check(root).out
