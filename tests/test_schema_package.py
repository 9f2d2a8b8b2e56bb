"""Loading schema packages: the engine's recorded verdicts, the tiers, the limits, and files of any content."""

import pickle
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from differential.schema_mutations import mutate
from differential.schemas import validate
from memlint.core import limits
from memlint.data import yaml_nodes
from memlint.schema import builtin, package
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from scripts import refresh_builtins
from tests.support import FIXTURES, recorded

MANIFEST, RECIPE, UTENSIL = "schema.yaml", "types/recipe.yaml", "types/utensil.yaml"
FULL = {name: (FIXTURES / "schema-full" / name).read_text(encoding="utf-8") for name in (MANIFEST, RECIPE, UTENSIL)}
TIERS = ("authored", "sealed", "legacy")


def load(files, tier="authored"):
    """Load a package from memory. None stands for a file that is gone."""
    folder = Folder(resolve("package"), Disk())
    for name, content in files.items():
        folder.disk.overlay[folder.location(name)] = content.encode() if isinstance(content, str) else content
    return package.load(folder, sorted(name for name in files if name.endswith(".yaml")), tier)


def found(files):
    return validate(load(files))


def edited(*edits):
    files = dict(FULL)
    for name, old, new in edits:
        assert old in files[name]
        files[name] = files[name].replace(old, new, 1)
    return files


def marked(findings):
    return [finding.excerpt[finding.place.column - 1 : finding.place.end_column - 1] for finding in findings]


def by_name(pack):
    return pytest.mark.parametrize("case", recorded(pack), ids=lambda case: case["name"])


@by_name("schema")
def test_recorded_packages(case):
    findings = found(case["files"])
    assert len(findings) == len(case["expect"])
    for finding, expected in zip(findings, case["expect"], strict=True):
        assert finding.severity == expected["severity"]
        if "path" in expected:
            assert Path(finding.place.path).match(expected["path"])
            assert finding.place.line in expected["lines"]


@by_name("schema-verdicts")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_one_edit_gets_the_engines_verdict_in_one_finding(case, line_end):
    files = edited((case["file"], case["old"], case["new"]))
    findings = found({name: text.replace("\n", line_end) for name, text in files.items()})
    assert len(findings) == (0 if case["engine_accepts"] else 1)
    assert marked(findings) == case["at"]


def test_one_run_finds_faults_of_every_stage():
    files = edited(
        (MANIFEST, "mode: strict", "mode: closed"),
        (MANIFEST, "0.1.0", "0.1"),
        (RECIPE, "heading: Amounts", "heading: Weights"),
        (RECIPE, "title_weight: 50.0", "title_weight: heavy"),
        (RECIPE, "text_fields: [method]", "text_fields: [cook]"),
        (RECIPE, "date_field: retry_on", "date_field: cook"),
        (RECIPE, "serves: 2,", "serves: two,"),
        (UTENSIL, "PART_OF", "IN"),
    )
    assert marked(found(files)) == ["0.1", "closed", "Weights", "heavy", "cook", "cook", "two", "IN"]


@pytest.mark.parametrize("name", FULL)
@pytest.mark.parametrize("content", ["a: [", "- a", None])
def test_an_unreadable_file_silences_what_refers_to_it(name, content):
    loaded = load({**FULL, name: content})
    assert [Path(finding.place.path).match(name) for finding in validate(loaded)] == [True]
    assert loaded.schema is None
    assert loaded.pin == (None if name == MANIFEST else "kitchen@0.1.0")


def test_a_renamed_type_file_is_one_fault():
    files = {MANIFEST: FULL[MANIFEST], "types/dish.yaml": FULL[RECIPE], UTENSIL: FULL[UTENSIL]}
    assert marked(found(files)) == ["recipe"]


def test_later_uses_of_an_unknown_name_are_related_places():
    [finding] = found(edited((RECIPE, "key: method", "key: methd")))
    assert finding.help.startswith("did you mean `methd`?")
    assert len(finding.related) == 4


def test_an_unknown_key_names_the_nearest_and_may_be_newer_than_memlint():
    [finding] = found(edited((UTENSIL, "leaf:", "leafs:")))
    assert (finding.rule, finding.code) == ("invalid-schema", "SCHEMA_VALIDATION_FAILED")
    assert "`leaf`" in finding.message
    assert "memlint is older" in finding.message


def test_gates_do_not_stop_an_installed_package():
    files = edited((RECIPE, "heading: Amounts", "heading: How Much"), (RECIPE, "serves: 2,", "serves: two,"))
    loaded = load(files)
    assert marked(validate(loaded)) == ["How Much", "two"]
    assert loaded.schema
    assert not loaded.errors
    finding = validate(loaded)[0]
    assert (finding.rule, finding.code) == ("heading-roundtrip", "SCHEMA_HEADING_ROUNDTRIP_VIOLATION")
    violation = {"type_name": "recipe", "key": "amounts", "heading": "How Much", "derived_key": "how_much"}
    assert finding.details == {"schema_ref": "kitchen@0.1.0", "violations": [violation]}


@pytest.mark.parametrize(
    ("old", "new", "accepting"),
    [
        ("no_self_loop_relationships", "propagating_relationships", ["sealed", "legacy"]),
        ("boundaries", "examples", ["sealed", "legacy"]),
        ("target: kettle, rel_type:", "to: kettle, type:", ["sealed", "legacy"]),
        ("field_type: date", "field_type: date, optional: true", ["legacy"]),
    ],
)
def test_only_sealed_packages_keep_retired_keys(old, new, accepting):
    schemas = {tier: load(edited((RECIPE, old, new)), tier).schema for tier in TIERS}
    assert [tier for tier, schema in schemas.items() if schema] == accepting
    recipe = schemas["legacy"].types["recipe"]
    assert recipe.no_self_loop_relationships == ("NEEDS",)
    assert recipe.exemplar.relations[0].target == "kettle"


def test_fields_are_required_by_default_only_without_the_marker():
    def required(tier, files=FULL):
        return [field.key for field in load(files, tier).schema.types["recipe"].metadata_fields if field.required]

    assert required("sealed") == ["type", "created_date", "last_modified", "stage"]
    files = edited((RECIPE, "field_type: date", "field_type: date, optional: true"))
    assert required("legacy", files) == [*required("sealed"), "cook", "serves", "vegan", "heat"]


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (FULL[UTENSIL].encode("utf-16"), "UTF-16", 1),
        (FULL[UTENSIL].encode("utf-8-sig"), "BOM", 1),
        (FULL[UTENSIL].replace("gear", "géar").encode("latin-1"), "0xE9 is not UTF-8", 2),
    ],
    ids=["utf-16", "bom", "latin-1"],
)
def test_an_encoding_fault_is_named(content, cause, line):
    [finding] = found({**FULL, UTENSIL: content})
    assert cause in finding.message
    assert finding.place.line == line


ALIAS_BOMB = "- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
PATTERNS = ", ".join(f"{{key: f{n}, description: x, field_type: string, value_pattern: {n}}}" for n in range(101))
LARGE_PATTERNS = ", ".join(
    f"{{key: f{n}, description: x, field_type: string, value_pattern: '\\w{{200}}{n}'}}" for n in range(31)
)
FIELDS = ", ".join(f"{{key: f{n}, description: x, field_type: string}}" for n in range(limits.SCHEMA_NAMES + 1))
OVER_LIMIT = {
    "size": FULL[UTENSIL] + "#" * limits.SCHEMA_FILE_BYTES,
    "block depth": "- " * 100,
    "flow depth": "[" * 100_000,
    "alias loop": "&a [*a]",
    "alias bomb": ALIAS_BOMB,
    "repeated text": f"[&a {'x' * 100_000}{', *a' * 1000}]",
    "patterns": FULL[UTENSIL].replace("metadata_fields: []", f"metadata_fields: [{PATTERNS}]"),
    "large patterns": FULL[UTENSIL].replace("metadata_fields: []", f"metadata_fields: [{LARGE_PATTERNS}]"),
    "fields": FULL[UTENSIL].replace("metadata_fields: []", f"metadata_fields: [{FIELDS}]"),
    "long names": FULL[UTENSIL].replace("heading: ", f"heading: {'A' * limits.SCHEMA_NAME_CHARACTERS}", 1),
    "expression": FULL[UTENSIL].replace("catch_all: true", f"catch_all: true, content: {'list* ' * 200}"),
    "markdown": FULL[UTENSIL].replace("catch_all: true", "catch_all: true, content: blockquote")
    + f"exemplar: {{title: Pan, sections: {{settings: '{'>' * 200} a'}}}}",
}


@pytest.mark.parametrize("name", OVER_LIMIT)
def test_input_past_a_limit_is_one_finding(name):
    assert [finding.rule for finding in found({**FULL, UTENSIL: OVER_LIMIT[name]})] == ["over-limit"]


@pytest.mark.parametrize(
    ("count", "text", "cause"),
    [
        (limits.SCHEMA_PACKAGE_FILES, "", "files"),
        (5, "#" * limits.SCHEMA_FILE_BYTES, "MiB"),
        (3, f"[&a [{'a,' * 1000}]{',*a' * 90}]", "nodes"),
    ],
    ids=["files", "bytes", "nodes"],
)
def test_a_package_has_limits_as_a_whole(count, text, cause):
    [finding] = found({**FULL, **{f"types/t{n}.yaml": text for n in range(count)}})
    assert (finding.rule, cause in finding.message) == ("over-limit", True)


@pytest.mark.parametrize(
    "content",
    [FULL[UTENSIL], "\ufeff" + FULL[UTENSIL], "\ufeff# A comment.\n" + FULL[UTENSIL], "é: \x01", "a: [", "[" * 999],
    ids=range(6),
)
def test_the_verdicts_hold_without_libyaml(monkeypatch, content):
    def verdict():
        return [(finding.rule, finding.place.line, finding.excerpt) for finding in found({**FULL, UTENSIL: content})]

    with_libyaml = verdict()
    monkeypatch.setattr(yaml_nodes, "_LOADER", yaml.BaseLoader)
    assert verdict() == with_libyaml


def test_a_packages_findings_are_bounded():
    text = FULL[UTENSIL] + "".join(f"key{n}: 1\n" for n in range(1000))
    assert len(found({**FULL, UTENSIL: text})) == limits.SCHEMA_PACKAGE_FINDINGS


def test_content_ignores_layout_but_not_prose():
    content = load(FULL).content
    assert load(edited((UTENSIL, "leaf: true", "# Gear.\nleaf:   True\nlast_resort: false"))).content == content
    assert load(edited((UTENSIL, "One piece", "A piece"))).content != content
    assert load(edited((RECIPE, "key: heat,", "key: heat, required: false,"))).content != content


def test_a_schema_pickles_and_its_fingerprint_follows_edits():
    schema = load(FULL).schema
    copy = pickle.loads(pickle.dumps(schema))
    assert repr(copy.types) == repr(schema.types)
    assert copy.fingerprint == load(FULL).schema.fingerprint
    assert copy.fingerprint != load(FULL, "legacy").schema.fingerprint
    assert copy.fingerprint != load(edited((UTENSIL, "leaf: true", "leaf: false"))).schema.fingerprint


def test_every_builtin_loads_without_prose():
    assert len(builtin.pins()) == 29
    for pin in builtin.pins():
        schema = builtin.load(pin)
        assert schema.pin == pin
        assert list(schema.types) == sorted(schema.manifest.types)
        for entity_type in schema.types.values():
            assert [field.key for field in entity_type.metadata_fields][:2] == ["type", "created_date"]
            records = (entity_type, *entity_type.sections, *entity_type.metadata_fields, *schema.relations.values())
            assert not any(record.description for record in records)
    assert builtin.load("../builtins/default@1.3.0") is None


def test_the_shipped_memory_kinds_is_its_package():
    schema = refresh_builtins.load(Path(builtin.MEMORY_KINDS_FOLDER), "authored")
    shipped = Path(builtin.FOLDER, f"{builtin.MEMORY_KINDS}.json").read_text(encoding="utf-8")
    assert refresh_builtins.serialize(schema) == shipped
    assert len(builtin.load(builtin.MEMORY_KINDS).types) == 10


def assert_sound(files, tier):
    loaded = load(files, tier)
    assert loaded.schema or loaded.errors
    for finding in validate(loaded):
        [content] = [files[name] for name in files if Path(finding.place.path).match(name)]
        lines = content.decode("utf-8-sig", "replace").split("\n")
        for _, line, column, end_line, end_column in [finding.place, *(other.place for other in finding.related)]:
            assert (1, 1) <= (line, column) <= (end_line, end_column)
            assert end_column <= len(lines[end_line - 1]) + 1


ENCODED = {name: text.encode() for name, text in FULL.items()}
YAML_PIECES = [*"-:?[]{},&*!|>'\"#\n\r\t é😀\x85\ufeff", "a", "  ", "---", "name", "sections", "constraints", "kind"]


@settings(max_examples=150)
@given(st.randoms(use_true_random=True), st.sampled_from(TIERS))
def test_mutated_packages_load_or_have_findings_inside_their_files(random, tier):
    assert_sound(mutate(ENCODED, random)[1], tier)


@given(
    st.sampled_from(list(FULL)),
    st.binary(max_size=30) | st.lists(st.sampled_from(YAML_PIECES), max_size=20).map("".join).map(str.encode),
    st.sampled_from(TIERS),
)
def test_any_bytes_give_findings_inside_their_file(name, content, tier):
    assert_sound({**ENCODED, name: content}, tier)
