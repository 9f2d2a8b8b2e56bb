"""Limits on a workspace's other files: ledgers, anchors, schemas, settings and archives."""

import json
import random

import pytest

import memlint
from benchmarks import workspace_shapes as shapes
from memlint.config import globs
from memlint.core import limits
from memlint.workspace.ledgers import CHECKS
from tests.command import CUP, DANGLING, check, found, refusal
from tests.support import memo, workspace, write

ANCHORS = ".memstead/anchors.json"


def with_baseline(root):
    check(root, "--write-baseline", "known.json")
    return ["--baseline", "known.json"]


@pytest.mark.parametrize(("count", "rules"), [(3, ["stale-acknowledgement"] * 3), (4, ["over-limit"])])
def test_too_many_stale_acknowledgements_are_one_finding(tmp_path, monkeypatch, count, rules):
    monkeypatch.setattr(limits, "FINDINGS_IN_A_FILE", 3)
    root = workspace(tmp_path, {"cup.md": CUP, **shapes.stale_acknowledgements(count)})
    assert found(root) == [(CHECKS, rule) for rule in rules]


@pytest.mark.parametrize("limit", ["FINDINGS_IN_A_FILE", "LEDGER_BYTES", "LEDGER_LINES"])
def test_no_baseline_hides_a_ledger_that_is_past_a_limit(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    root = workspace(tmp_path, {"cup.md": CUP, **shapes.stale_acknowledgements(4)})
    assert found(root, *with_baseline(root)) == [(CHECKS, "over-limit")]


def test_a_baseline_knows_a_large_file_of_bad_anchors_until_it_changes(tmp_path):
    text = shapes.anchors(12_000, grain="fiel")[ANCHORS]
    assert len(text) > limits.WORKSPACE_FILE_BYTES
    root = workspace(tmp_path, {"cup.md": CUP, ANCHORS: text})
    assert max(len(finding.stake) for finding in memlint.check(root)) < 100
    baseline = with_baseline(root)
    write(root, {ANCHORS: text.replace("\n", "\r\n")})
    assert found(root, *baseline) == []
    write(root, {ANCHORS: text.replace("kb--e11999", "kb--cup")})
    assert set(found(root, *baseline)) == {(ANCHORS, "invalid-workspace")}


@pytest.mark.parametrize("shape", [shapes.misspelt_sections, shapes.misspelt_fields, shapes.misspelt_relations])
def test_a_schema_of_too_many_names_is_refused_whatever_the_baseline(tmp_path, shape):
    within = workspace(tmp_path / "within", shape(1, declared=limits.SCHEMA_NAMES))
    assert {path for path, _ in found(within)} == {"kb/pot.md"}
    past = workspace(tmp_path / "past", shape(1, declared=limits.SCHEMA_NAMES + 1))
    assert sorted(rule for _, rule in found(past, *with_baseline(past))) == ["over-limit", "unloadable-mem"]
    assert "memlint cannot load the mem `kb`" in check(past).out


COSTLY = {
    "malformed rows": memo(rows="* **USES**: [[e0]]\n" * 30),
    "invalid rows": memo(rows="".join(f"- **USE**: [[e{n}]]\n" for n in range(30))),
    "dropped text": memo(rows="- **USES**: [[e0]]\n" + "text\n" * 300),
    "YAML": memo(fields=f"tags: [{'a, ' * 400}b]"),
    "markdown for the parser": memo(claim="- a\n" * 60 + "\n ```\n ```\n[[e0]]"),
}


def archived(root, entities, is_mounted):
    """The arguments that check an archive of the entities."""
    if is_mounted:
        return [workspace(root, {"cup.md": CUP, **shapes.mounted_archive(entities)})]
    return [write(root, {"tea.mem": shapes.archive(entities)}), "tea.mem"]


@pytest.mark.parametrize("is_mounted", [False, True])
@pytest.mark.parametrize("entity", COSTLY.values(), ids=COSTLY)
def test_the_members_of_an_archive_share_one_budget(tmp_path, monkeypatch, entity, is_mounted):
    monkeypatch.setattr(limits, "ARCHIVE_STEPS", 100_000)
    assert check(*archived(tmp_path, [memo()] * 200 + [entity], is_mounted)).code in (0, 1)
    arguments = archived(tmp_path, [entity] * 200, is_mounted)
    # The second run meets whatever the first left in the cache.
    for _ in range(2):
        assert "the archive of the mem `tea` is not checked" in refusal(check(*arguments))


def test_an_archive_cannot_grow_past_its_budget_through_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_STEPS", 30_000)
    entity = COSTLY["malformed rows"]
    assert check(*archived(tmp_path, [entity] * 3, is_mounted=True)).code == 0
    assert "`skip-mems`" in refusal(check(*archived(tmp_path, [entity] * 6, is_mounted=True)))
    write(tmp_path, {"memlint.toml": 'skip-mems = ["tea"]'})
    assert check(tmp_path).code == 0


def test_the_budget_lets_through_the_fullest_archive_of_ordinary_entities(tmp_path, monkeypatch):
    """Both are a hundredth of their real size. Each entity has 2 KB of text, five links and a fault."""
    monkeypatch.setattr(limits, "ARCHIVE_STEPS", limits.ARCHIVE_STEPS // 100)
    claim = (
        "It pours, as the `kettle` does, and it keeps the tea warm for an hour or more, whatever the weather.\n" * 18
    )
    rows = "".join(f"- **{name}**: [[e0]]\n" for name in ("REFERENCES", "USES", "SUPPORTS", "DEPENDS_ON"))
    entity = memo(claim=f"{claim}See [[e0]].", rows=rows, end="## Care\nRinse it.")
    assert check(*archived(tmp_path, [entity] * (limits.ARCHIVE_MEMBERS // 100), is_mounted=True)).code == 0


def test_rows_that_are_too_much_for_the_rules_of_install_do_not_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", 1000)
    rows = "".join(f"- **USES**: [[e{n}]] — why\n" for n in range(1, 40))
    assert found(*archived(tmp_path, [memo(rows=rows)], is_mounted=False)) == [("tea.mem!/e0.md", "over-limit")]


def test_thousands_of_patterns_all_apply(tmp_path):
    count = 2 * limits.ALIKE_PATTERNS
    excluded = json.dumps([f"drafts/old{n}-*.md" for n in range(count)])
    ignores = "".join(f'"notes/e{n}.md" = ["dangling-link"]\n' for n in range(count))
    files = dict.fromkeys(("drafts/old3999-a.md", "drafts/old4000-a.md", "notes/e7.md", "notes/e.md"), DANGLING)
    root = workspace(tmp_path, {**files, "memlint.toml": f"exclude = {excluded}\n[per-file-ignores]\n{ignores}"})
    assert [path for path, _ in found(root)] == ["drafts/old4000-a.md", "notes/e.md"]


def test_too_many_patterns_that_are_alike_are_refused(tmp_path):
    patterns = json.dumps([f"*[x{n}]" for n in range(limits.ALIKE_PATTERNS + 1)])
    root = workspace(tmp_path, {"cup.md": CUP, "memlint.toml": f"exclude = {patterns}"})
    assert "memlint.toml:1: over 2,000 of these patterns" in refusal(check(root))


def test_the_index_of_patterns_misses_no_match():
    rng = random.Random(1)
    parts = ["a", "b", "ab", ".", "/", "*", "**", "?", "[", "]", "!", "[ab]", "[!a]", "[]a]", "\\", ".."]
    patterns = {"".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(600)}
    index = globs.Globs(patterns)
    unindexed = {pattern: globs.parse(pattern)._replace(least_length=0) for pattern in patterns}
    for _ in range(150):
        names = ["".join(rng.choices("aabb.[]!*", k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
        expected = {pattern for pattern, glob in unindexed.items() if globs.matches(glob, names, lambda: False)}
        assert expected and set(index.matching(names, lambda: False)) == expected


@pytest.mark.parametrize(("pattern", "name"), [("a[b", "a[b"), ("[ab][[", "a[["), (r"[\*", "[*"), (r"\[[", "[[")])
def test_a_bracket_that_nothing_closes_is_plain(pattern, name):
    assert globs.matches(globs.parse(pattern), [name], lambda: False)


@pytest.mark.parametrize("is_mounted", [False, True])
def test_one_member_past_its_own_limit_leaves_the_rest_of_an_archive_checked(tmp_path, is_mounted):
    done = check(*archived(tmp_path, [memo().ljust(limits.ARCHIVE_MEMBER_BYTES, "\n")], is_mounted))
    assert (done.err, "[over-limit]" in done.out) == ("", True)
