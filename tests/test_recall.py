"""A run that takes over the last one's results prints what a run from nothing does."""

import random
import time

import pytest

from memlint.edit.sieve import Sieve
from memlint.history import timeline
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


@pytest.mark.parametrize("seed", range(3))
def test_after_any_work_in_git(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("memlint.project.loader._WRITES_PER_PARSE", 1)
    monkeypatch.setattr("memlint.project.project._WORTH_SAVING", 0)
    dice = random.Random(seed)
    names = ["cup", "jar", "lid", "mug", "urn"]

    def text(name):
        return memo(name, claim=f"The {name} is here.", rows=f"- **USES**: [[{dice.choice(names)}]]")

    commit(workspace(tmp_path, {f"{name}.md": text(name) for name in names[:3]}))
    for _ in range(12):
        file = dice.choice(sorted(tmp_path.glob("*.md")))
        match dice.randrange(6):
            case 0:
                file.replace(tmp_path / f"{dice.choice(names)}.md")
            case 1:
                git(tmp_path, "add", "--all")
            case 2:
                commit(tmp_path)
            case 3:
                git(tmp_path, "reset", "--soft", "HEAD~", check=False)
            case _:
                write(tmp_path, {file.name: text(dice.choice(names))})
        assert check(tmp_path, "--format", "json") == check(tmp_path, "--format", "json", "--no-cache")


@pytest.fixture
def renamed(tmp_path, monkeypatch):
    """A check has followed `cup` to `mug`."""
    monkeypatch.setattr("memlint.project.loader._WRITES_PER_PARSE", 1)
    files = {"pot.md": memo(rows="- **USES**: [[cup]]"), "cup.md": CUP, "urn.md": memo("Urn")}
    git(commit(workspace(tmp_path, files)), "mv", "cup.md", "mug.md")
    assert "renamed" in check(commit(tmp_path)).out
    return tmp_path


def test_the_history_is_not_searched_again_for_an_edit_that_has_no_bearing_on_it(renamed, monkeypatch):
    write(renamed, {"pot.md": memo(claim="It pours well.", rows="- **USES**: [[cup]]")})
    expected = check(renamed, "--no-cache")
    monkeypatch.setattr(timeline.Timeline, "__init__", None)
    assert check(renamed) == expected


def test_an_edit_to_the_renamed_file_is_noticed(renamed):
    write(renamed, {"mug.md": memo("Another", claim="Not the cup.").replace("2026-03", "2026-04")})
    assert "renamed" not in check(renamed).out


def test_a_history_that_is_cut_off_is_noticed(renamed):
    write(renamed, {".git/shallow": git(renamed, "rev-parse", "HEAD").stdout})
    assert "renamed" not in check(renamed).out


def test_a_failure_of_git_is_not_remembered(renamed, monkeypatch):
    commit(renamed)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert "renamed" not in check(renamed).out
    assert "renamed" in check(renamed).out


def test_a_mount_that_changes_is_noticed(tmp_path):
    files = {"kb/pot.md": memo(rows="- **USES**: [[shed:spade]]"), "shed/rake.md": CUP}
    workspace(tmp_path, files, [mount("kb", "kb"), mount("shed", "shed")])
    assert found(tmp_path)
    write(tmp_path, {"memlint.toml": 'skip-mems = ["shed"]'})
    assert found(tmp_path) == []
