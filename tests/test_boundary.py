"""A checkout is untrusted: nothing outside its repository is quoted or named unless the user gave that path."""

import json
import re
import shlex
import shutil

import pytest

from memlint.report.report import FORMATS
from memlint.schema.builtin import MEMORY_KINDS_FOLDER
from memlint.session.session import open_sessions
from tests.command import CUP, DANGLING, check, commit, found, git, memlint, posix_only, refusal
from tests.support import PIN, memo, mount, workspace, write

MOUNTS = ".memstead/state/mounts.json"
TWICE = memo(end="## Claim\nSECRET")
MOUNTED = [mount("kb", "kb"), mount("far", "../private")]


def everything_said(root, *arguments):
    runs = [check(root, "--notes", f"--format={format}", *arguments) for format in FORMATS]
    runs.append(check(root, "--tracked", *arguments))
    runs += [check(root, "--diff", "--unsafe-fixes", *arguments), check(root, "--write-baseline=../b.json", *arguments)]
    baseline = root.parent / "b.json"
    return "".join(done.out + done.err for done in runs) + (baseline.read_text() if baseline.exists() else "")


def assert_kept_secret(root):
    assert not re.findall(".{0,80}secret.{0,80}", everything_said(root), re.IGNORECASE)


def following_the_help(root):
    [command] = set(re.findall(r"to see more, run `memlint check (.*?)`", check(root).out))
    return check(root, *shlex.split(command)).out


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "private", {"secret-plan.md": TWICE, "pot.md": DANGLING})
    return commit(workspace(tmp_path / "checkout", {"kb/cup.md": CUP}, MOUNTED, 'kb = ["far"]'))


def test_an_outside_mem_gives_one_finding_at_its_mount(root):
    done = check(root, "--format=json")
    [finding] = [one for one in done.json["findings"] if one["severity"] != "note"]
    assert (done.code, finding["path"]) == (1, MOUNTS)
    assert finding["message"] == "the mem `far` lies outside the repository, so its 2 findings are not shown"
    assert_kept_secret(root)
    assert "secret-plan.md" in following_the_help(root)


def test_settings_and_baselines_apply_to_what_is_withheld(root):
    assert found(root, "--ignore=dangling-link,duplicate-heading") == []
    assert check(root, "--write-baseline=known.json").code == 0
    assert check(root, "--baseline=known.json")[::2] == (0, "")
    write(root.parent, {"private/secret-plan.md": TWICE + "More.\n"})
    assert check(root, "--baseline=known.json").code == 1


def test_an_outside_entity_is_a_link_target_and_never_a_suggestion(root):
    write(root.parent, {"private/secret-plan.md": CUP, "private/pot.md": CUP})
    write(root, {"kb/jug.md": memo(claim="See [[far--pot]].", rows="- **REFERENCES**: [[far--pot]]")})
    assert found(root) == []
    write(root, {"kb/jug.md": memo(claim="See [[far:secrt-plan]].", rows="- **USES**: [[far:secrt-plans]]")})
    assert [path for path, _ in found(root)] == ["kb/jug.md"] * 2
    assert_kept_secret(root)
    assert "secret-plan" in check(root, ".", "../private").out


@posix_only
@pytest.mark.parametrize(
    ("link", "text"),
    [
        (".memstead/workspace.toml", 'format = "SECRET"'),
        (MOUNTS, '{"format": "SECRET"}'),
        (
            MOUNTS,
            json.dumps(
                {"format": "memstead-mounts-3", "mounts": [mount("secret", "nowhere"), mount("b", "../secret")]}
            ),
        ),
        ("kb/.memstead/config.json", '{"schema": "secret@1.0.0"}'),
        ("kb/.memstead/config.json", "SECRET"),
        ("kb/.memstead/changes.jsonl", "<<<<<<< SECRET\nSECRET\n=======\nSECRET\n>>>>>>> SECRET\n"),
        (".memstead/schemas/kit@1.0.0/schema.yaml", "SECRET: [SECRET"),
        ("memlint.toml", "SECRET = 1"),
        ("pyproject.toml", "[tool.memlint]\nselect = ['SECRET']"),
        ("known.json", '{"version": "SECRET"}'),
    ],
)
@pytest.mark.parametrize("target", ["../file", ".git/file"])
def test_a_symlinked_file_fails_the_run_and_is_not_quoted(tmp_path, link, text, target):
    root = commit(workspace(tmp_path / "checkout", {"kb/cup.md": CUP}, [mount("kb", "kb")]))
    write(root, {target: text, link: ""})
    if link == "known.json":
        write(root, {"memlint.toml": 'baseline = "known.json"'})
    (root / link).unlink()
    (root / link).symlink_to(root / target)
    assert check(root, "--fail-on=warning").code in (1, 2)
    assert_kept_secret(root)


@posix_only
@pytest.mark.parametrize("way", ["symlink", "setting"])
def test_what_an_outside_schema_says_is_not_quoted(tmp_path, way):
    package = shutil.copytree(MEMORY_KINDS_FOLDER, tmp_path / "schemas/own@1.0.0")
    for path in package.rglob("*.yaml"):
        text = path.read_text(encoding="utf-8").replace("name: memory-kinds", "name: own")
        write(path.parent, {path.name: text.replace("Content", "Secret").replace("content", "secret")})
    entity = "---\ntype: claim\n---\n\n# Pot\n"
    root = commit(workspace(tmp_path / "checkout", {"pot.md": entity}, [mount("kb", pin="own@1.0.0")]))
    if way == "symlink":
        (root / ".memstead/schemas").symlink_to(package.parent)
    else:
        write(root, {"memlint.toml": 'schema-paths = ["../schemas"]'})
    assert check(root).code == 1
    assert_kept_secret(root)
    assert "Secret" in check(root, ".", "../schemas").out


@pytest.mark.parametrize("way", ["source", "changed source", "setting"])
def test_an_outside_schema_that_no_mem_runs_on_withholds_nothing_about_entities(tmp_path, way):
    outside = shutil.copytree(MEMORY_KINDS_FOLDER, tmp_path / "schemas/own")
    manifest = (outside / "schema.yaml").read_text(encoding="utf-8").replace("name: memory-kinds", "name: own")
    write(outside, {"schema.yaml": manifest})
    entities = {"pot.md": "---\ntype: claim\n---\n\n# Pot\n", "cup.md": CUP}
    root = commit(workspace(tmp_path / "checkout", entities, [mount("kb", pin="own@1.0.0")]))
    installed = shutil.copytree(outside, root / ".memstead/schemas/own@1.0.0")
    before = check(root, "--format=json").json["findings"]
    if way == "setting":
        write(root, {"memlint.toml": 'schema-paths = ["../schemas"]'})
    else:
        write(installed, {"install-provenance.json": json.dumps({"authoring_path": str(outside)})})
    if way != "source":
        write(outside, {"schema.yaml": f"{manifest}\n# spec Relationships\nsecret: 1\n"})
    after = check(root, "--format=json").json["findings"]
    assert [one for one in after if one["entity"]] == [one for one in before if one["entity"]] != []
    assert not any("the full message" in one["message"] for one in after)
    assert_kept_secret(root)
    assert not open_sessions([str(root)])[0].uses_outside_files


@posix_only
def test_a_named_path_that_the_checkout_has_turned_into_a_symlink_opens_nothing(tmp_path):
    write(tmp_path / "private", {".memstead/config.json": f'{{"schema": "{PIN}"}}', "secret.md": TWICE})
    root = commit(write(tmp_path / "checkout", {"README.md": ""}))
    (root / "docs").symlink_to(tmp_path / "private")
    assert found(root, "docs") == [("docs", "duplicate-heading")]
    assert "secret" not in everything_said(root, "docs").lower()
    assert "secret.md" in check(root, "../private").out


@posix_only
@pytest.mark.parametrize("link", ["", "types/claim.yaml"])
@pytest.mark.parametrize("loads", [True, False])
def test_naming_a_schema_does_not_open_what_its_symlinks_lead_to(tmp_path, link, loads):
    outside = shutil.copytree(MEMORY_KINDS_FOLDER, tmp_path / "outside")
    manifest, claim = ((outside / name).read_text(encoding="utf-8") for name in ("schema.yaml", "types/claim.yaml"))
    write(outside, {"schema.yaml": manifest.replace("name: memory-kinds", "name: own")})
    root = commit(workspace(tmp_path / "checkout", {"cup.md": CUP}))
    package = root / ".memstead/schemas/own@1.0.0"
    package.parent.mkdir()
    if link:
        shutil.copytree(outside, package)
        (package / link).unlink()
    (package / link).symlink_to(outside / link)
    write(outside, {"types/claim.yaml": claim.replace("Content", "Secret").replace("content", "secret")})
    if not loads:
        write(outside, {"types/claim.yaml": f"secret: 1\n{claim}"})
    for command in (["explain", "claim"], ["check"]):
        for schema in ("own@1.0.0", ".memstead/schemas/own@1.0.0"):
            done = memlint(root, *command, "--schema", schema)
            assert "secret" not in (done.out + done.err).lower()
    done = memlint(root, "explain", "claim", "--schema", "../outside")
    assert "secret" in (done.out + done.err).lower()


def test_a_baseline_that_the_settings_place_outside_is_not_quoted(root):
    write(root, {"../other.json": '{"version": "SECRET"}', "memlint.toml": 'baseline = "../other.json"'})
    assert refusal(check(root)).startswith("memlint: memlint.toml:1: the baseline lies outside")
    assert "SECRET" in refusal(check(root, "--baseline=../other.json"))


def test_a_committed_repository_cannot_borrow_the_objects_of_another(tmp_path):
    private = commit(write(tmp_path / "private", {"secret.md": TWICE}))
    branch = mount("kb") | {"storage": {"type": "git-branch", "gitdir": "mems.git", "branch": "main"}}
    root = commit(workspace(tmp_path / "checkout", {}, [branch]))
    git(root, "clone", "--bare", "--shared", private, "mems.git")
    assert found(root) == [(MOUNTS, "duplicate-heading")]
    assert_kept_secret(root)


def test_an_editor_is_told_of_the_mount_and_of_no_file_outside(root):
    [session] = open_sessions([str(root)])
    mounts = str(root / MOUNTS)
    assert mounts in session.suspect_files()
    assert [path for path in session.suspect_files() if "private" in path] == []
    [finding] = [one for one in session.findings(mounts.__eq__) if one.severity == "error"]
    assert "its 2 findings" in finding.message
    assert not session.writable(str(root.parent / "private/pot.md"))
