"""The Action's Python half. `tests_integration` runs the whole of it."""

import json

import pytest

from memlint.cli import action
from tests.command import DANGLING, WARNED, commit
from tests.support import workspace, write


@pytest.fixture
def run(tmp_path, monkeypatch):
    workspace(tmp_path / "checkout/my notes", {"pot.md": DANGLING, "warned.md": WARNED})
    monkeypatch.chdir(commit(tmp_path / "checkout"))
    monkeypatch.setenv("GITHUB_OUTPUT", str(write(tmp_path, {"output": "earlier=1\n"}) / "output"))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))

    def run(**inputs):
        for name, value in inputs.items():
            monkeypatch.setenv(f"INPUT_{name.upper()}", value)
        return action.main()

    return run


def test_one_run_writes_everything(run, tmp_path, capsys):
    assert run(paths='"my notes"\n', sarif_file="out/memlint.sarif", since="", fail_on="") == 1
    assert capsys.readouterr().out.startswith("::error file=my notes/pot.md,line=11,")
    assert (tmp_path / "output").read_text() == "earlier=1\nerrors=1\nwarnings=1\nnotes=0\nfiles=2\n"
    assert (tmp_path / "summary").read_text(encoding="utf-8").count("<code>my notes/") == 2
    assert len(json.loads((tmp_path / "checkout/out/memlint.sarif").read_bytes())["runs"][0]["results"]) == 2


def test_sarif_doubles_the_braces_in_a_message(run, tmp_path):
    write(tmp_path, {"checkout/my notes/warned.md": WARNED.replace("Aside", "Aside {0}")})
    run(paths='"my notes/warned.md"', sarif_file="memlint.sarif")
    [result] = json.loads((tmp_path / "checkout/memlint.sarif").read_bytes())["runs"][0]["results"]
    assert "Aside {{0}}" in result["message"]["text"]


@pytest.mark.parametrize(
    ("inputs", "code"),
    [
        ({"fail_on": "never"}, 0),
        ({"since": "HEAD"}, 0),
        ({"args": "--ignore dangling-link"}, 0),
        ({"args": "--ignore 'dangling-link"}, 2),
        ({"fail_on": "sometimes"}, 2),
        ({"paths": "--fail-on=never"}, 2),
    ],
)
def test_inputs(run, inputs, code):
    assert run(**inputs) == code


def test_a_backslash_in_an_input_is_kept(monkeypatch):
    monkeypatch.setenv("INPUT_PATHS", 'docs\\kb "my notes\\" #1')
    assert action._arguments()[-3:] == ["docs\\kb", "my notes\\", "#1"]


def test_with_a_revision_the_summary_says_what_has_changed(run, tmp_path):
    (tmp_path / "checkout/my notes/warned.md").unlink()
    assert run(since="HEAD") == 0
    assert "kb--warned" in (tmp_path / "summary").read_text(encoding="utf-8").partition("## Changes")[2]
