"""Loading a workspace: its refusals, quarantines, warnings, grants and schemas."""

import json
import os

import pytest

import memlint
from memlint.checks import loading
from memlint.schema.versions import is_pin
from memlint.sources.disk import Disk
from memlint.workspace.discovery import LoadOptions, discover
from memlint.workspace.grants import Grants
from memlint.workspace.model import SKIPPED, UNLOADABLE
from tests.support import PIN, memo, mount, recorded, workspace, write

_AUTHORED = next(case for case in recorded("workspace") if case["name"].endswith("source-diverged"))["files"]
JOT = {name: _AUTHORED[f"authoring/jot/{name}"] for name in ("schema.yaml", "types/note.yaml")}
SETTINGS, MOUNTS, CONFIG = ".memstead/workspace.toml", ".memstead/state/mounts.json", ".memstead/config.json"
FORMAT = 'format = "memstead-git-branch-2"\n'
POT = {"pot.md": memo()}
INSTALLED = ".memstead/schemas/jot@0.1.0"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX files")


def load(path, **options):
    [target] = discover([str(path)], Disk(), LoadOptions(**options))
    return target.workspace


def found(path, **options):
    return loading.findings(load(path, **options))


def faults(path, **options):
    return [(finding.code, finding.severity) for finding in found(path, **options)]


def jot(folder, old="", new=""):
    return {f"{folder}/{name}": text.replace(old, new) for name, text in JOT.items()}


@pytest.mark.parametrize(
    ("text", "code", "line", "cause"),
    [
        ('format = "memstead-git-branch-1"', "LEGACY_WORKSPACE_LAYOUT", 1, "no longer supported"),
        ('\nformat = "other"', "WORKSPACE_STORE_FORMAT_MISMATCH", 2, "unknown"),
        ("", "WORKSPACE_STORE_PARSE", 1, "is missing `format`"),
        (FORMAT + "\n[memlint]\n", "WORKSPACE_STORE_PARSE", 3, "`memlint` is unknown"),
        (FORMAT + '[cross_mem_links]\r\n\r\nkb = "shed"', "WORKSPACE_STORE_PARSE", 4, '`"shed"`'),
        (FORMAT + 'cross_mem_links.kb = [\n"*",\n"a"]', "WORKSPACE_STORE_PARSE", 2, "and names"),
        (
            FORMAT + '[[mem_management.create]]\npattern = "a"\n[[mem_management.create]]',
            None,
            4,
            "is missing `pattern`",
        ),
        (FORMAT + "\r\n\r\na =", "WORKSPACE_STORE_PARSE", 4, "not valid TOML"),
        (FORMAT + "<<<<<<< ours\n", "WORKSPACE_STORE_PARSE", 2, "merge conflict"),
        (FORMAT.replace(" =", "\xa0="), "WORKSPACE_STORE_PARSE", 1, "no-break space"),
        (FORMAT + "a." * 5000 + "a = 1", "WORKSPACE_STORE_PARSE", 2, "too deeply"),
        (FORMAT.encode("utf-16"), "WORKSPACE_STORE_IO", 1, "UTF-16"),
    ],
    ids=range(12),
)
def test_a_refused_workspace_has_one_finding_and_no_mems(tmp_path, text, code, line, cause):
    loaded = load(workspace(tmp_path, {**POT, SETTINGS: text}))
    [finding] = loading.findings(loaded)
    assert (finding.code, finding.place.line, loaded.mems) == (code or "WORKSPACE_STORE_PARSE", line, ())
    assert cause in finding.message


@pytest.mark.parametrize("text", ["\ufeff" + FORMAT, FORMAT + "[plugin.memlint]\na = {\n  b = 1,\n}"])
def test_toml_is_read_as_the_engine_reads_it(tmp_path, text):
    assert faults(workspace(tmp_path, {**POT, SETTINGS: text})) == []


def test_every_fault_of_the_mounts_is_reported_at_its_key(tmp_path):
    misspelt = {key.replace("lifecycle", "lifecyle"): value for key, value in mount("c").items()}
    mounts = [mount("a", pin="default"), mount("b", capability="rw"), misspelt, mount("d", "\ud800")]
    findings = found(workspace(tmp_path, {}, mounts))
    assert [finding.excerpt.split('"')[1] for finding in findings] == ["schema", "capability", "lifecyle", "path"]
    assert findings[2].help == "did you mean `lifecycle`?"


def test_another_format_hides_the_other_faults_of_the_mounts_only(tmp_path):
    workspace(tmp_path, {SETTINGS: 'format = "other"\n[memlint]', MOUNTS: '{"format": "memstead-mounts-1"}'})
    codes = ["WORKSPACE_STORE_FORMAT_MISMATCH", "WORKSPACE_STORE_PARSE", "LEGACY_WORKSPACE_LAYOUT"]
    assert [code for code, _ in faults(tmp_path)] == codes


def test_a_repeated_key_is_refused_in_the_mounts_and_harmless_in_a_config(tmp_path):
    workspace(tmp_path, {**POT, CONFIG: '{"format": 9, "format": 1}'})
    assert faults(tmp_path) == []
    text = (tmp_path / MOUNTS).read_text()
    assert faults(write(tmp_path, {MOUNTS: text.replace('"mem"', '"mem": "a", "mem"')})) == [
        ("WORKSPACE_STORE_PARSE", "error")
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\ufeff{}", "BOM"),
        ("{}".encode("utf-16-le"), "UTF-16"),
        (b'{"title": "\xe9"}', "not UTF-8"),
        ("", "empty"),
        ('{"format": 1,}', "trailing comma"),
        ("// why\n{}", "comment"),
        ("```json\n{}\n```", "fence"),
        ("{“format”: 1}", "quotation mark"),
        ('{"a": NaN}', "`NaN`"),
        ('{"a": "\\ud800"}', "surrogate"),
        ('{"a": ' + "[" * 127 + "]" * 127 + "}", "too deeply"),
        ("[" * 100_000, "too deeply"),
        (" " * 2**21, "larger than 1 MiB"),
        ('{"format": 1.0}', "`format` is `1.0`"),
        ('{"syncState": null}', "`syncState` is `null`"),
        ('{"subject": {"scope": "a", "b": 1}}', "`b` is unknown"),
    ],
    ids=range(16),
)
def test_a_discarded_config_names_the_cause_and_the_mount_pin_applies(tmp_path, text, cause):
    loaded = load(workspace(tmp_path, {**POT, CONFIG: text}))
    [finding] = loading.findings(loaded)
    assert cause in finding.message
    assert (finding.rule, loaded.mems[0].schema.pin) == ("invalid-workspace", PIN)


def test_a_discarded_config_that_held_the_only_pin_is_one_finding(tmp_path):
    write(tmp_path, {**POT, CONFIG: "\ufeff" + json.dumps({"schema": PIN})})
    assert faults(tmp_path) == [("MEM_CONFIG_INCOMPLETE", "error")]


@posix
@pytest.mark.parametrize("name", [SETTINGS, MOUNTS, CONFIG, ".memstead/anchors.json"])
@pytest.mark.parametrize("plant", [lambda path: os.mkfifo(path), lambda path: os.symlink(path, path), os.mkdir])
def test_a_fifo_a_loop_or_a_folder_in_place_of_a_file_is_an_error(tmp_path, name, plant):
    (workspace(tmp_path, POT) / name).unlink(missing_ok=True)
    plant(tmp_path / name)
    [finding] = found(tmp_path)
    assert (finding.severity, "cannot be read" in finding.message) == ("error", True)


@posix
def test_a_link_to_another_kind_of_file_shows_none_of_it(tmp_path):
    write(tmp_path, {"elsewhere.txt": "private words"})
    (workspace(tmp_path / "space", POT) / CONFIG).symlink_to(tmp_path / "elsewhere.txt")
    [finding] = memlint.check(tmp_path / "space")
    assert "private" not in finding.message + finding.excerpt


@pytest.mark.parametrize("text", ["", '{"version": 4}', '{"version": 2, "entities": {"a": [{}]}}'])
def test_unreadable_anchors(tmp_path, text):
    workspace(tmp_path, {**POT, ".memstead/anchors.json": text})
    assert faults(tmp_path) == [("ANCHORS_SIDECAR_UNREADABLE", "error")]


@pytest.mark.parametrize("path", ["gone", "a\0b", "a" * 5000], ids=range(3))
def test_a_missing_mem_is_an_error_until_it_is_skipped(tmp_path, path):
    workspace(tmp_path, POT, [mount("kb"), mount("gone", path)])
    loaded = load(tmp_path)
    assert (loaded.absent, loading.findings(loaded)[0].severity) == ({"gone": UNLOADABLE}, "error")
    assert "`skip-mems`" in loading.findings(loaded)[0].help
    loaded = load(tmp_path, skip_mems=["gone"])
    assert (loaded.absent, loading.findings(loaded)) == ({"gone": SKIPPED}, [])


def test_a_folder_that_cannot_be_listed_is_an_error(tmp_path, monkeypatch):
    workspace(tmp_path, {**POT, "locked/cup.md": memo()})
    scandir = os.scandir

    def refusing(path):
        if os.path.basename(os.path.normpath(path)) == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    [finding] = found(tmp_path)
    assert (finding.severity, "`locked/`" in finding.message) == ("error", True)


@pytest.mark.parametrize(("pin", "meant"), [("default@9.0.0", PIN), ("defualt@1.1.0", "default@1.1.0")])
def test_an_unknown_pin_names_the_nearest(tmp_path, pin, meant):
    [finding] = found(workspace(tmp_path, POT, [mount("kb", pin=pin)]))
    assert finding.code == "SCHEMA_NOT_FOUND"
    assert f"`{meant}`" in finding.help and "`schema-paths`" in finding.help


def test_the_migration_target_outranks_both_pins(tmp_path):
    files = {**POT, CONFIG: json.dumps({"schema": PIN})}
    workspace(tmp_path, files, [mount("kb", migration_target="software@0.5.0")])
    assert load(tmp_path).mems[0].schema.pin == "software@0.5.0"


def test_schema_paths_come_before_the_builtins(tmp_path):
    write(tmp_path, jot("schemas/mine", "name: jot\nversion: 0.1.0", "name: default\nversion: 1.3.0"))
    loaded = load(workspace(tmp_path / "space", POT), schema_paths=[str(tmp_path / "schemas")])
    assert list(loaded.mems[0].schema.types) == ["note"]


def test_the_bundled_schema_needs_installing_only_in_a_workspace(tmp_path):
    pin = "memory-kinds@1.0.0"
    assert faults(write(tmp_path / "bare", {**POT, CONFIG: json.dumps({"schema": pin})})) == []
    assert faults(workspace(tmp_path / "space", POT, [mount("kb", pin=pin)])) == [("SCHEMA_NOT_FOUND", "warning")]


def test_a_read_only_mount_has_only_load_time_warnings(tmp_path):
    config = {"schema": "default@1.0.0", "mutationStamp": {"engineVersion": "0.1.0", "schema": PIN}}
    files = {**POT, CONFIG: json.dumps(config), ".memstead/anchors.json": "{"}
    workspace(tmp_path, files, [mount("kb", capability="read-only")])
    assert faults(tmp_path) == [("SCHEMA_PIN_MISMATCH", "warning")]


@pytest.mark.parametrize(
    ("source", "codes"),
    [
        (jot("source", "types:", "# A comment.\ntypes:"), []),
        (jot("source", "Short notes", "Brief notes"), ["SCHEMA_AUTHORING_SOURCE_DIVERGED"]),
        (
            jot("source", "types:", "colour: red\ntypes:"),
            ["SCHEMA_VALIDATION_FAILED", "SCHEMA_AUTHORING_SOURCE_DIVERGED"],
        ),
        ({}, ["SCHEMA_AUTHORING_SOURCE_MISSING"]),
    ],
)
def test_drift_from_the_authored_package(tmp_path, source, codes):
    stamp = {f"{INSTALLED}/install-provenance.json": '{"authoring_path": "source"}'}
    workspace(tmp_path, {**POT, **jot(INSTALLED), **stamp, **source}, [mount("kb", pin="jot@0.1.0")])
    assert [code for code, _ in faults(tmp_path)] == codes


def test_a_broken_copy_of_a_builtin_is_one_warning(tmp_path):
    workspace(tmp_path, {**POT, **jot(f".memstead/schemas/{PIN}", "types:", "colour: red\ntypes:")})
    assert faults(tmp_path) == [("SCHEMA_UNSTAMPED_SOURCE_ROT", "warning")]


def test_a_heading_that_misses_its_key_is_reported_at_the_schema(tmp_path):
    workspace(tmp_path, {**POT, **jot(INSTALLED, "heading: Text", "heading: Body")}, [mount("kb", pin="jot@0.1.0")])
    [finding] = found(tmp_path)
    violation = {"type_name": "note", "key": "text", "heading": "Body", "derived_key": "body"}
    assert finding.details == {"mem": "kb", "schema_ref": "jot@0.1.0", "violations": [violation]}
    assert finding.excerpt.strip() == "heading: Body"


def test_read_mems_are_noted_even_in_a_read_only_host(tmp_path):
    config = json.dumps({"readMems": {"kb": {"source": {"type": "local"}}}})
    [note] = found(workspace(tmp_path, {**POT, CONFIG: config}, [mount("kb", capability="read-only")]))
    assert (note.rule, note.details) == ("legacy-read-mems", {"mems": ["kb"], "from_host_mems": ["kb"]})


def rules(*patterns):
    return {"mem_management": {"create": [{"pattern": one, "default_cross_links": [one]} for one in patterns]}}


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("*", ["shed"]),
        ("**", ["shed", "plans/north", "plans/a/north"]),
        ("plans/*", ["plans/north"]),
        ("pl**", []),
        ("**/north", ["plans/north", "plans/a/north"]),
        ("plans/**/north", ["plans/north", "plans/a/north"]),
        ("{s{h,x}?d,a}", ["shed"]),
        ("[!a-r]hed", ["shed"]),
        ("shed{,s}", []),
        ("*?" * 200 + "x", []),
    ],
    ids=range(10),
)
def test_create_rules_are_globs(pattern, matched):
    grants = Grants(rules(pattern))
    assert [mem for mem in ("shed", "plans/north", "plans/a/north") if grants.of(mem) != frozenset()] == matched


def test_only_the_first_matching_rule_adds_to_a_grant():
    assert Grants({"cross_mem_links": {"shed": ["a"]}, **rules("s*", "shed")}).of("shed") == {"a", "s*"}
    assert Grants({"cross_mem_links": {"shed": "*"}}).of("shed") is None


@pytest.mark.parametrize("invalid", ["[", "{a", "a}", "[z-a]", "a\\"])
def test_one_invalid_glob_disables_every_rule(invalid):
    grants = Grants(rules("shed", invalid))
    assert (grants.of("shed"), grants.invalid_rules) == (frozenset(), [1])


def test_a_pin_is_a_name_and_an_exact_version():
    assert all(map(is_pin, ["a@1.0.0", " a@0.0.0-rc.1+b.01 ", "A b@1.2.3-0a", f"a@{2**64 - 1}.0.0"]))
    assert not is_pin(f"a@{2**64}.0.0")
    assert not any(map(is_pin, ["a", "@1.0.0", "a@1.0", "a@^1.0.0", "a@01.0.0", "a@1.0.0-01", "a@1.0.0+"]))


@pytest.mark.parametrize(("pin", "resolved"), [(PIN, PIN), ("gone@1.0.0", None)])
def test_a_migrating_mem_knows_the_pin_that_it_leaves(tmp_path, pin, resolved):
    workspace(tmp_path, POT, [mount("new", pin=pin, migration_target="software@0.5.0"), mount("settled")])
    migrating, settled = load(tmp_path).mems
    assert (migrating.previous_pin, migrating.previous_schema and migrating.previous_schema.pin) == (pin, resolved)
    assert (settled.previous_pin, settled.previous_schema) == (None, None)


@pytest.mark.parametrize("name", [CONFIG, ".memstead/anchors.json", f"{INSTALLED}/types/note.yaml"])
@pytest.mark.parametrize("start", [b"[\n", b"\xff\n", b"\xff\xfe\n"])
def test_all_of_a_file_that_does_not_parse_is_at_stake(tmp_path, name, start):
    def stakes(root, end):
        return [finding.stake for finding in found(workspace(root, {**POT, **jot(INSTALLED), name: start + end}))]

    assert stakes(tmp_path / "a", b"old") == stakes(tmp_path / "b", b"old") != stakes(tmp_path / "c", b"new")


def test_no_stake_holds_a_path_of_the_machine(tmp_path):
    stamp = {f"{INSTALLED}/install-provenance.json": json.dumps({"authoring_path": str(tmp_path / "source")})}
    mounts = [mount("kb", pin="jot@0.1.0"), *(mount(name, str(tmp_path / name)) for name in ("gone", "empty"))]
    findings = found(workspace(tmp_path, {**POT, **jot(INSTALLED), **stamp, "empty/.keep": ""}, mounts))
    assert len({finding.stake for finding in findings}) == 3
    assert not any(tmp_path.name in finding.stake for finding in findings)


def test_patterns_times_names_have_a_limit(tmp_path):
    settings = f'{FORMAT}[[mem_management.create]]\npattern = "{"*a" * 5000}"'
    [finding] = found(workspace(tmp_path, {SETTINGS: settings}, [mount("a" * 5000)]))
    assert "too many for memlint" in finding.message
