import os

import pytest

from memlint.config import globs
from memlint.core import limits
from tests.command import CUP, DANGLING, FIXABLE, WARNED, check, commit, found, posix_only, refusal
from tests.support import PIN, memo, mount, workspace, write

POT, WARNING = ("pot.md", "dangling-link"), ("sub/warned.md", "unknown-section")


@pytest.fixture
def root(tmp_path):
    return workspace(tmp_path / "kb", {"pot.md": DANGLING, "sub/warned.md": WARNED})


@pytest.mark.parametrize(
    ("text", "left", "code"),
    [
        ("", [POT, WARNING], 1),
        ('select = ["unknown-section"]', [WARNING], 0),
        ('\ufeffignore = ["DANGLING_LINK_TARGET_MISSING"]\r\n', [WARNING], 0),
        ('fail-on = "never"', [POT, WARNING], 0),
        ('[severity]\ndangling-link = "warning"', [POT, WARNING], 0),
        ('[severity]\ndangling-link = "error"\nDANGLING_LINK_TARGET_MISSING = "note"', [WARNING], 0),
        ('[per-file-ignores]\n"sub/" = ["unknown-section", "dangling-link"]', [POT], 1),
        ('exclude = ["p*.md"]', [WARNING], 0),
    ],
)
def test_each_setting(root, text, left, code):
    write(root, {"memlint.toml": text})
    assert (found(root), check(root).code) == (left, code)


def test_options_outrank_settings(root):
    write(root, {"memlint.toml": 'ignore = ["dangling-link"]\nfail-on = "never"'})
    assert found(root, "--select", "dangling-link") == [POT]
    assert found(root, "--ignore", "unknown-section") == []
    assert check(root, "--fail-on", "warning").code == 1


def test_the_nearest_file_with_settings_wins(root):
    write(root.parent, {"pyproject.toml": '[tool.memlint]\nignore = ["dangling-link"]'})
    write(root, {"pyproject.toml": "[broken, and about other tools"})
    assert found(root) == [WARNING]
    write(root, {"pyproject.toml": '[dependency-groups]\ndev = ["memlint"]'})
    assert found(root) == [WARNING]
    assert "no `[tool.memlint]`" in refusal(check(root, "--config", "pyproject.toml"))
    write(root, {"memlint.toml": 'ignore = ["unknown-section"]'})
    assert found(root) == [POT]
    assert found(root, "--config", "../pyproject.toml") == [WARNING]


def test_each_workspace_below_a_folder_has_its_own_settings(root):
    workspace(root.parent / "other", {"pot.md": DANGLING, "memlint.toml": 'fail-on = "never"'})
    write(root, {"memlint.toml": 'exclude = ["pot.md", "sub"]'})
    assert found(root.parent) == [("other/pot.md", "dangling-link")]
    assert check(root.parent).code == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('# fail_on\n\nfail_on = "never"', ":3: no setting is named `fail_on`; did you mean `fail-on`?"),
        ('ignore = [\n "self-link", # dangling\n "dangling",\n]', ":3: no rule or code is named `dangling`"),
        ('\n[severity]\nsignal = "note"\nself-link = "warn"', ":4: `self-link` cannot be `warn`; "),
        ('[severity]\nself-lnk = "note"', ":2: no rule or code is named `self-lnk`; did you mean `self-link`?"),
        ('[per-file-ignores]\n"a#" = ["signal"]\n"b" = ["signl"]', ":3: no rule or code is named `signl`"),
        ('[per-file-ignores]\n"a" = "signal"', ":2: `a` takes a list"),
        ('exclude = "drafts"', ":1: `exclude` takes a list"),
        ('baseline = "a\\u0000"', ":1: `baseline` takes text"),
        ("severity = 3", ":1: `severity` takes a table"),
        ("fail-on = []", ":1: `fail-on` cannot be"),
        ("[tool.memlint]", ":1: the settings go at the top"),
        ("\nselect = [oops]", "line 2"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * (limits.SETTINGS_BYTES + 1), "limit", id="large"),
        ('mem-name = "é"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_one_line_with_its_place(root, text, words):
    line = refusal(check(write(root, {"memlint.toml": text})))
    assert line.startswith("memlint: memlint.toml:")
    assert words in line


def test_a_line_in_pyproject_is_that_of_our_table(root):
    write(root, {"pyproject.toml": '[tool.ruff]\nselct = 1\n\n[tool.memlint]\nselct = ["signal"]'})
    assert "pyproject.toml:5: " in refusal(check(root))


@posix_only
def test_a_fifo_is_no_settings_file(root):
    os.mkfifo(root / "memlint.toml")
    assert found(root) == [POT, WARNING]
    assert "Not a regular file" in refusal(check(root, "--config", "memlint.toml"))


def test_an_excluded_file_stays_a_target_and_is_untouched_when_named(tmp_path):
    linking = memo(claim="See [[pot]].", rows="- **REFERENCES**: [[pot]]")
    workspace(tmp_path, {"pot.md": FIXABLE, "cup.md": linking, "memlint.toml": 'exclude = ["pot.md"]'})
    assert found(tmp_path, "--fix", "pot.md", "cup.md") == []
    assert (tmp_path / "pot.md").read_bytes() == FIXABLE.encode()


@pytest.mark.parametrize("parent", ["node_modules", ".hidden", "drafts"])
def test_excludes_do_not_match_above_the_root(tmp_path, parent):
    files = {"pot.md": DANGLING, "node_modules/x.md": DANGLING, "memlint.toml": 'exclude = ["drafts"]'}
    assert found(workspace(tmp_path / parent / "kb", files)) == [POT]


def test_mem_name_names_a_bare_mem(tmp_path):
    write(
        tmp_path,
        {".memstead/config.json": f'{{"schema": "{PIN}"}}', "pot.md": DANGLING, "memlint.toml": 'mem-name = "tea"'},
    )
    assert [one["entity"] for one in check(tmp_path, "--format=json").json["findings"] if one["path"] == "pot.md"] == [
        "tea--pot"
    ]


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("a.md", "x/y/a.md", True),
        ("/a.md", "x/a.md", False),
        ("./x", "x/a.md", True),
        ("y/", "x/y/a.md", True),
        ("x/*.md", "x/y/a.md", False),
        ("x/**/a.md", "x/a.md", True),
        ("x/**/a.md", "x/y/z/a.md", True),
        ("draft*.md", "drafts/a.md", False),
        ("../other", "../other/a.md", True),
        pytest.param("*a" * 40 + "b", "a" * 200, False, id="many stars"),
    ],
)
def test_patterns(pattern, path, matches):
    assert globs.matches(globs.parse(pattern), path.split("/")) == matches


UNREAD = {
    "missing folder": lambda root: workspace(root, {"kb/cup.md": CUP}, [mount("kb", "kb"), mount("gone", "gone")]),
    "unknown pin": lambda root: workspace(
        root, {"kb/cup.md": CUP, "gone/cup.md": CUP}, [mount("kb", "kb"), mount("gone", "gone", "no@1.0.0")]
    ),
    "broken schema": lambda root: workspace(
        root,
        {"kb/cup.md": CUP, "gone/cup.md": CUP, ".memstead/schemas/own@1.0.0/schema.yaml": "name: ["},
        [mount("kb", "kb"), mount("gone", "gone", "own@1.0.0")],
    ),
    "broken mounts": lambda root: workspace(root, {"kb/cup.md": CUP, ".memstead/state/mounts.json": "{"}),
}
LOAD_RULES = ("unloadable-mem", "invalid-workspace", "invalid-schema")


@pytest.mark.parametrize("fault", UNREAD)
def test_nothing_hides_a_mem_that_cannot_load(tmp_path, fault):
    root = commit(UNREAD[fault](tmp_path))
    assert check(root, "--write-baseline", "baseline.json").code == 1
    for arguments in (
        ["kb/cup.md"],
        ["--kind", "claim"],
        ["--select", "signal"],
        ["--ignore", ",".join(LOAD_RULES)],
        ["--since", "HEAD"],
        ["--tracked"],
        ["--diff"],
        ["--baseline", "baseline.json"],
    ):
        assert check(root, *arguments).code == 1, arguments
    lowered = "".join(f'{rule} = "note"\n' for rule in LOAD_RULES)
    for text in (
        f"[severity]\n{lowered}",
        f'[per-file-ignores]\n"*" = {list(LOAD_RULES)}',
        'exclude = ["gone", ".memstead"]',
    ):
        assert check(write(root, {"memlint.toml": text})).code == 1, text


def test_skip_mems_does(tmp_path):
    root = write(UNREAD["missing folder"](tmp_path), {"memlint.toml": 'skip-mems = ["gone"]'})
    assert found(root) == []
