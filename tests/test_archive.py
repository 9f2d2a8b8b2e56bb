"""Archives, mounted and alone. Each verdict on a lone one is that of `memstead install`."""

import io
import json
import os
import random
import warnings
import zipfile

import pytest

import memlint
from memlint.checks import loading
from tests.support import PIN, memo, mount, workspace, write
from tests.test_workspace import CONFIG, JOT, POT, faults, jot, load

REFUSED = "ARCHIVE_VALIDATION_FAILED"
NOTE = "---\ntype: note\ncreated_date: 2026-01-05\nlast_modified: 2026-01-05\n---\n# Rain\n\n## Text\nIt falls.\n"
SCHEMA = ".memstead/schema"


def config(**keys):
    return json.dumps({"format": 4, "name": "seeds", "version": "0.1.0", "schema": PIN, **keys})


def zipped(files=None, extra=()):
    members = {CONFIG: config(), **POT, "cup.md": memo("Cup"), **(files or {})}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as container, warnings.catch_warnings(action="ignore"):
        for name, content in [*members.items(), *extra]:
            if content is not None:
                container.writestr(name, content)
    return buffer.getvalue()


def embedding(files=None, schema=None):
    package = jot(SCHEMA) if schema is None else schema
    return zipped({CONFIG: config(schema="jot@0.1.0"), "pot.md": NOTE, "cup.md": None, **package, **(files or {})})


def member(**attributes):
    info = zipfile.ZipInfo("a.md")
    for name, value in attributes.items():
        setattr(info, name, value)
    return zipped(extra=[(info, memo())])


def pot(**parts):
    return zipped({"pot.md": memo(**parts)})


def edited(old, new):
    return zipped({"pot.md": memo().replace(old, new, 1)})


def check(tmp_path, content):
    path = write(tmp_path, {"seeds.mem": content}) / "seeds.mem"
    return [finding for finding in memlint.check(path) if finding.severity != "note"]


REFUSALS = {
    "not a whole zip": lambda: zipped()[:-30],
    "Git LFS": lambda: b"version https://git-lfs.github.com/spec/v1\n",
    "larger than 2 MiB": lambda: zipped({f".memstead/{n}": random.Random(n).randbytes(2**20) for n in range(2)}),
    "more than 20 MiB": lambda: zipped({f"{n}.md": bytes(2**20) for n in range(40)}),
    "larger than 1 MiB": lambda: zipped({"a.md": bytes(2**26)}),
    "larger than 64 KiB": lambda: zipped({CONFIG: config().ljust(2**16 + 1)}),
    "10,000 members": lambda: zipped({f"{n}/": "" for n in range(10_000)}),
    "512 bytes": lambda: zipped({"a" * 510 + ".md": memo()}),
    "16 segments": lambda: zipped({"a/" * 16 + "a.md": memo()}),
    "symbolic link": lambda: member(create_system=3, external_attr=0o120777 << 16),
    "not deflated": lambda: member(compress_type=zipfile.ZIP_BZIP2),
    "absolute": lambda: zipped({"/a.md": memo()}),
    "leads out": lambda: zipped({"../a.md": memo()}),
    "two members": lambda: zipped({"./pot.md": memo()}),
    "not UTF-8": lambda: zipped({"a.md": b"\xff"}),
    "has no `.memstead/config.json`": lambda: zipped({CONFIG: None}),
    "not an entity": lambda: zipped({"a.txt": ""}),
    "markdown inside": lambda: zipped({".memstead/a.md": ""}),
    "not a file of a schema": lambda: embedding({f"{SCHEMA}/a.txt": ""}),
    "`version` is `9`": lambda: zipped({".memstead/anchors.json": '{"version": 9}'}),
    "no entity `gone`": lambda: zipped({".memstead/checks.json": '{"version": 1, "entities": {"gone": {}}}'}),
    "is missing `id`": lambda: zipped({".memstead/proposals.json": '{"proposals": [{}]}'}),
    "`format` is `1`": lambda: zipped({CONFIG: config(format=1)}),
    "`name` is": lambda: zipped({CONFIG: config(name="Seeds")}),
    "`language` is unknown": lambda: zipped({CONFIG: config(language="en")}),
    "no front matter": lambda: zipped({"README.md": "# Seeds\n"}),
    "has no front matter": lambda: zipped({"blank.md": ""}),
    "no type `memmo`": lambda: edited("memo", "memmo"),
    "no field `colour`": lambda: pot(fields="colour: red"),
    "is missing `status`": lambda: edited("status: active\n", ""),
    "`tags` is `7`": lambda: pot(fields="tags: 7"),
    "`status` is `gone`": lambda: edited("active", "gone"),
    "no `# Title`": lambda: edited("# Pot\n", ""),
    "no text under `## Claim`": lambda: pot(claim=""),
    "not a valid row": lambda: pot(rows="- **supports**: [[cup]]"),
    "another mem": lambda: pot(rows="- **SUPPORTS**: [[shed:cup]]"),
    "`[[]]`": lambda: pot(claim="See [[]]."),
    "`[[cup#top]]`": lambda: pot(claim="See [[cup#top]]."),
    "`[[a::b]]`": lambda: pot(claim="See [[a::b]]."),
    "`[[Two Words]]`": lambda: pot(claim="See [[Two Words]]."),
    "not part of a whole link": lambda: pot(claim="See a[b[0]]."),
    "not closed": lambda: pot(end="```"),
    "two files": lambda: zipped({"caf\xe9.md": memo(), "cafe\u0301.md": memo()}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_each_refusal_is_one_error(tmp_path, cause):
    [finding] = [finding for finding in check(tmp_path, REFUSALS[cause]()) if finding.severity == "error"]
    assert finding.code == REFUSED
    assert cause in finding.message
    assert os.listdir(tmp_path) == ["seeds.mem"]


@pytest.mark.parametrize(
    "content",
    [
        zipped({".memstead/other.txt": "", ".memstead/anchors.json": "", "folder/": ""}),
        zipped(extra=[("pot.md", memo())]),
        zipped({"pot.md": "\ufeff" + memo().replace("\n", "\r\n")}),
        member(create_system=0, external_attr=0o120777 << 16),
        pot(rows="- **SUPPORTS**: [[gone]]"),
        pot(claim="See [[shed:cup]] and `[[`."),
        embedding(),
        embedding({"cup.md": memo()}),
    ],
    ids=range(8),
)
def test_what_installs_has_no_error(tmp_path, content):
    assert [finding for finding in check(tmp_path, content) if finding.severity == "error"] == []


def test_the_first_type_picks_the_rules(tmp_path):
    findings = check(tmp_path, embedding({"pot.md": NOTE.replace("\n---", "\ntype: memo\n---")}))
    assert REFUSED not in {finding.code for finding in findings}


def test_a_refusal_replaces_the_ordinary_finding_and_keeps_its_help(tmp_path):
    [finding] = check(tmp_path, edited("memo", "memmo"))
    assert (finding.place.path, finding.place.line) == (f"{tmp_path / 'seeds.mem'}!/pot.md", 2)
    assert "`memo`" in finding.help


@pytest.mark.parametrize(
    ("content", "rule"),
    [(pot(end="## Claim\nIt leaks."), "duplicate-heading"), (zipped(extra=[("pot.md", memo("Jug"))]), "dropped-text")],
    ids=range(2),
)
def test_text_that_installing_loses_is_still_an_error(tmp_path, content, rule):
    assert [(finding.rule, finding.severity) for finding in check(tmp_path, content)] == [(rule, "error")]


@pytest.mark.parametrize(
    ("schema", "code"),
    [
        (jot(SCHEMA, "types:", "colour: red\ntypes:"), "EMBEDDED_SCHEMA_INVALID"),
        (jot(SCHEMA, "0.1.0", "0.2.0"), "EMBEDDED_SCHEMA_INVALID"),
        ({f"{SCHEMA}/types/note.yaml": JOT["types/note.yaml"]}, "EMBEDDED_SCHEMA_INVALID"),
        ({}, "SCHEMA_NOT_FOUND"),
    ],
)
def test_the_schema_must_load_and_match_the_pin(tmp_path, schema, code):
    assert [finding.code for finding in check(tmp_path, embedding(schema=schema))] == [code]


@pytest.mark.parametrize(("file", "severity"), [("other.md", "error"), ("pot.md", "warning")])
def test_a_writable_mem_of_the_name_is_an_error_unless_it_is_the_source(tmp_path, monkeypatch, file, severity):
    monkeypatch.chdir(workspace(tmp_path, {file: memo()}, [mount("seeds")]))
    assert [(one.code, one.severity) for one in check(tmp_path, zipped())] == [("READ_MEM_SHADOWS_WRITABLE", severity)]


def mounted(root, content, **storage):
    storage = storage or {"type": "archive", "path": "seeds.mem"}
    return workspace(root, {"seeds.mem": content}, [mount("seeds", pin=None, storage=storage, capability="read-only")])


def test_a_mount_checks_little(tmp_path):
    loaded = load(mounted(tmp_path, zipped({"a.txt": "", "README.md": "", ".memstead/a.md": ""})))
    assert (loaded.mems[0].paths, loading.findings(loaded)) == (["README.md", "cup.md", "pot.md"], [])


@pytest.mark.parametrize("cause", ["not a whole zip", "symbolic link", "leads out", "larger than 1 MiB"])
def test_a_mount_that_does_not_open(tmp_path, cause):
    assert faults(mounted(tmp_path, REFUSALS[cause]())) == [("MEM_ERROR", "error")]


def test_an_embedded_schema_resolves_only_from_a_sound_container(tmp_path):
    anchors = '{"version": 2, "other": ' + "[" * 200 + "]" * 200 + "}"
    assert load(mounted(tmp_path, embedding({".memstead/anchors.json": anchors}))).mems[0].schema.pin == "jot@0.1.0"
    assert faults(mounted(tmp_path, embedding({"a.txt": ""}))) == [("SCHEMA_NOT_FOUND", "error")]


@pytest.mark.parametrize(("kind", "key"), [("cached-archive", "file"), ("archive", "path")])
def test_an_installed_archive_is_read_from_the_cache(tmp_path, kind, key):
    name = "seeds-0123456789abcdef.mem"
    mounted(tmp_path, b"", type=kind, **{key: name})
    assert faults(tmp_path) == [("ARCHIVE_NOT_INSTALLED", "warning")]
    write(os.environ["MEMSTEAD_MEM_CACHE"], {name: zipped()})
    assert load(tmp_path).mems[0].paths == ["cup.md", "pot.md"]


def test_a_legacy_read_mem_is_mounted_from_the_cache(tmp_path):
    write(os.environ["MEMSTEAD_MEM_CACHE"], {"seeds-1.mem": zipped()})
    legacy = json.dumps({"readMems": {"seeds": {"source": {"type": "local"}, "cacheKey": "1"}}})
    loaded = load(workspace(tmp_path, {**POT, CONFIG: legacy}))
    assert [(mem.name, mem.read_only) for mem in loaded.mems] == [("kb", False), ("seeds", True)]


def test_no_damaged_byte_raises(tmp_path):
    whole = embedding()
    directory = whole.index(b"PK\1\2")
    for offset in [*range(60), *range(directory, directory + 60), *range(len(whole) - 22, len(whole))]:
        findings = check(tmp_path, whole[:offset] + b"\xff" + whole[offset + 1 :])
        assert {finding.rule for finding in findings} <= {"invalid-archive", "unloadable-mem"}
