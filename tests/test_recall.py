"""A run that takes over the last one's results prints what a run from nothing does."""

import random
import time

import pytest

from memlint.edit.sieve import Sieve
from memlint.project.inspector import Inspector
from tests.command import CUP, DANGLING, FIXABLE, check, commit, found, git
from tests.support import memo, mount, workspace, write

NAMES = ["pot", "cup", "urn", "Jug", "lid"]


@pytest.fixture(autouse=True)
def later(monkeypatch):
    """Files look old, so their times are trusted."""
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 60 * 10**9)


def entity(dice):
    def target():
        return dice.choice([*NAMES, "ghost", "cupp", "shed:rake", "photo.png"])

    bullets, types = ["-", "-", "*"], ["USES", "PART_OF", "PART_OF", "REFERENCES", "BREWS"]
    rows = [f"{dice.choice(bullets)} **{dice.choice(types)}**: [[{target()}]]" for _ in range(dice.randrange(3))]
    claim = "Line.\n" * dice.randrange(2) + dice.choice(["It pours.", "It pours.", f"It fills [[{target()}]]."])
    text = memo(claim=claim, rows="\n".join(rows))
    return dice.choice([text] * 20 + ["", "A note.", text.replace("type: memo", "type: nothing")])


@pytest.mark.parametrize("seed", range(8))
def test_after_any_edits(seed, tmp_path, monkeypatch):
    # The summaries are saved after every edit, or after few.
    monkeypatch.setattr("memlint.project.loader._WRITES_PER_PARSE", 50 if seed % 2 else 1)
    dice = random.Random(seed)
    files = {f"kb/{name}.md": entity(dice) for name in NAMES}
    workspace(tmp_path, files | {"shed/rake.md": CUP}, [mount("kb", "kb"), mount("shed", "shed")])
    for _ in range(30):
        write(tmp_path, {dice.choice([*files, *files, "kb/photo.png"]): entity(dice)})
        arguments = ["--format", "json", "--notes", *dice.choice([[], [], [], ["kb/pot.md"]])]
        assert check(tmp_path, *arguments) == check(tmp_path, *arguments, "--no-cache")


def test_a_file_that_no_edit_touches_is_neither_inspected_nor_proved_again(tmp_path, monkeypatch):
    workspace(tmp_path, {"pot.md": FIXABLE, "urn.md": DANGLING, "cup.md": CUP})
    first = check(tmp_path)
    write(tmp_path, {"cup.md": memo("Cup", rows="- **USES**: [[urn]]")})
    monkeypatch.setattr(Inspector, "inspect", None)
    monkeypatch.setattr(Sieve, "grade", None)
    assert check(tmp_path) == first
    assert "[*]" in first.out


def test_what_git_knows_is_asked_again(tmp_path):
    commit(workspace(tmp_path, {"pot.md": memo(rows="- **USES**: [[cup]]"), "cup.md": CUP}))
    git(tmp_path, "rm", "cup.md")
    before = check(tmp_path)
    commit(tmp_path)
    assert before != check(tmp_path) == check(tmp_path, "--no-cache")


def test_a_mount_that_changes_is_noticed(tmp_path):
    files = {"kb/pot.md": memo(rows="- **USES**: [[shed:spade]]"), "shed/rake.md": CUP}
    workspace(tmp_path, files, [mount("kb", "kb"), mount("shed", "shed")])
    assert found(tmp_path)
    write(tmp_path, {"memlint.toml": 'skip-mems = ["shed"]'})
    assert found(tmp_path) == []
