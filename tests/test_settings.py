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
        ('# fail_on\n\nfail_on = "never"', ":3: the key `fail_on` is unknown; did you mean `fail-on`?"),
        ('ignore = [\n "self-link", # dangling\n "dangling",\n]', ":3: no rule or code is named `dangling`"),
        ('\n[severity]\nsignal = "note"\nself-link = "warn"', ":4: `self-link` is "),
        ('[severity]\nself-lnk = "note"', ":2: no rule or code is named `self-lnk`; did you mean `self-link`?"),
        ('[per-file-ignores]\n"a#" = ["signal"]\n"b" = ["signl"]', ":3: no rule or code is named `signl`"),
        ('[per-file-ignores]\n"a" = "signal"', ":2: `a` is "),
        ('exclude = "drafts"', ":1: `exclude` is "),
        ('baseline = "a\\u0000"', ":1: `baseline` is "),
        ('exclude = [\n"drafts",\n"!drafts/keep.md"]', ":3: the pattern `!drafts/keep.md` starts with `!`"),
        ('[per-file-ignores]\n"!a" = ["signal"]', ":2: the pattern `!a` starts with `!`"),
        ("severity = 3", ":1: `severity` is `3`; make it a table"),
        ("fail-on = []", ":1: `fail-on` is a list"),
        ("[tool.memlint]", ":1: the settings go at the top"),
        ("\nselect = [oops]", ":2: this file is not valid TOML"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (limits.SETTINGS_BYTES + 1), "larger than 1 MiB", id="large"),
        ('mem-name = "é"'.encode("utf-16"), "saved as UTF-16"),
    ],
)
def test_a_fault_is_one_line_with_its_place(root, text, words):
    line = refusal(check(write(root, {"memlint.toml": text})))
    assert line.startswith("memlint: memlint.toml:")
    assert words in line


def test_a_line_in_pyproject_is_that_of_our_table(root):
    others = '[tool.poe]\nlint = "memlint check"\n[tool.ruff]\nselct = 1\n'
    write(root, {"pyproject.toml": others + '[tool.memlint]\nselct = ["signal"]'})
    assert "pyproject.toml:6: " in refusal(check(root))


@posix_only
def test_a_fifo_is_no_settings_file(root):
    os.mkfifo(root / "memlint.toml")
    assert found(root) == [POT, WARNING]
    assert "not a regular file" in refusal(check(root, "--config", "memlint.toml"))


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
        ("y*/", "x/y/", True),
        ("y*/", "x/y.md", False),
        ("x*/**", "x.md", False),
        ("x*/**", "x/a.md", True),
        ("[^a].md", "a.md", False),
        ("[^a].md", "b.md", True),
        ("[!a].md", "b.md", True),
        ("[a^].md", "^.md", True),
        (r"\!a\[1\].md", "!a[1].md", True),
        (r"a\*.md", "ab.md", False),
        ("x/*.md", "x/y/a.md", False),
        ("x/**/a.md", "x/a.md", True),
        ("x/**/a.md", "x/y/z/a.md", True),
        ("draft*.md", "drafts/a.md", False),
        ("../other", "../other/a.md", True),
        pytest.param("*a" * 40 + "b", "a" * 200, False, id="many stars"),
    ],
)
def test_patterns(pattern, path, matches):
    assert globs.matches(globs.parse(pattern), path.rstrip("/").split("/"), lambda: path.endswith("/")) == matches


def test_a_pattern_for_folders_leaves_out_no_file(tmp_path):
    files = {"memlint.toml": 'exclude = ["draft*/"]', "drafts/pot.md": DANGLING, "drafting.md": DANGLING}
    assert found(workspace(tmp_path, files)) == [("drafting.md", "dangling-link")]


@pytest.mark.parametrize("files", [{".gitignore": "second/"}, {"memlint.toml": 'exclude = ["second"]'}])
def test_a_workspace_that_the_search_passes_over_is_named(tmp_path, files):
    workspace(tmp_path / "second", {"pot.md": DANGLING})
    root = commit(write(tmp_path, files))
    assert "`second` was passed over" in refusal(check(root))
    workspace(root / "first", {"cup.md": CUP})
    assert "Passed over the mems in `second`" in check(root).out
    assert "Passed over the mems" not in check(root, ".", "second").out


@pytest.mark.parametrize("arguments", [["--select=dangling-link"], ["--ignore=unreadable-file"]])
def test_no_choice_of_rules_passes_a_file_whose_text_was_never_downloaded(tmp_path, arguments):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 3\n"
    assert found(workspace(tmp_path, {"pot.md": pointer}), *arguments) == [("pot.md", "unreadable-file")]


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


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [(".*", False), ("/??", False), ("/*/kb", False), ("[.][.]", False), ("pot.md", True), ("../kb/p*", True)],
)
def test_no_wildcard_matches_the_way_up_to_a_mem(tmp_path, pattern, excluded):
    write(tmp_path, {"kb/pot.md": DANGLING})
    top = workspace(tmp_path / "top", {"memlint.toml": f'exclude = ["{pattern}"]'}, [mount("kb", "../kb")])
    commit(tmp_path)
    assert found(top) == ([] if excluded else [("../kb/pot.md", "dangling-link")])


def test_a_run_says_what_it_passed_over(tmp_path):
    files = {"kb/cup.md": CUP, "kb/draft.md": DANGLING, "notes.md": ""}
    files["memlint.toml"] = 'exclude = ["draft.md"]\nskip-mems = ["private"]'
    root = workspace(tmp_path, files, [mount("kb", "kb"), mount("private", "private")])
    remarks = [
        "Passed over the mem `private`, and links into it: the `skip-mems` setting names it.",
        "Passed over 1 file that the `exclude` setting matches.",
        "Passed over `notes.md`, which no mem loads.",
    ]
    assert check(root, ".", "notes.md").out.splitlines()[1:] == remarks
    assert check(root, ".", "notes.md", "--format=json").err.splitlines() == [f"memlint: {one}" for one in remarks]


@pytest.fixture
def cause(tmp_path):
    """A link and its row both lack their target, and only the link is reported."""
    return workspace(tmp_path, {"pot.md": memo(claim="See [[gone]].", rows="- **REFERENCES**: [[gone]]")})


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ([], ["dangling-link"]),
        (["--select=dangling-relation"], ["dangling-relation"]),
        (["--select=UNRESOLVED_STUB"], ["dangling-relation"]),
        (["--ignore=dangling-link"], ["dangling-relation"]),
        (["--ignore=dangling-link,dangling-relation"], []),
        (["--select=signal"], []),
    ],
)
def test_a_finding_is_shown_under_a_selected_rule_that_it_stands_for(cause, options, rules):
    assert [rule for _, rule in found(cause, *options)] == rules


def test_a_baseline_knows_a_cause_under_either_rule(cause):
    for writing, reading in [([], ["--select=dangling-relation"]), (["--select=dangling-relation"], [])]:
        assert check(cause, "--write-baseline=known.json", *writing).code == 0
        assert found(cause, "--baseline=known.json", *reading) == []


def test_selecting_dropped_text_shows_all_that_is_dropped_and_fixes_none_of_it(tmp_path):
    root = workspace(tmp_path, {"cup.md": CUP, "pot.md": memo(rows="* **USES**: [[cup]]")})
    assert found(root) == [("pot.md", "malformed-row")]
    assert found(root, "--select=dropped-text", "--fix") == [("pot.md", "dropped-text")]
    assert found(root, "--ignore=malformed-row") == []


@pytest.mark.parametrize(
    "text",
    [
        'select = ["signal"]',
        'ignore = ["unreadable-file"]',
        '[severity]\nLOAD_ERROR = "note"',
        '[per-file-ignores]\n"*" = ["unreadable-file"]',
    ],
)
def test_no_setting_hides_a_file_that_cannot_load(tmp_path, text):
    root = workspace(
        tmp_path, {"pot.md": memo(claim="Caf\xe9.").encode("latin-1"), "cup.md": CUP, "memlint.toml": text}
    )
    assert (found(root), check(root).code) == ([("pot.md", "unreadable-file")], 1)
