"""Seeded workspaces with every sort of damage: what holds for the fixer, the cache and updates in memory."""

import re
import shutil
from random import Random

import pytest

from differential.entity_mutations import MARKER, Mutator
from differential.entity_samples import build
from memlint.checks.table import rules_in
from memlint.entity.plain import is_plain
from memlint.project.inspector import open_entities
from memlint.project.project import Project
from memlint.sources.disk import Disk, resolve
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions
from tests.command import check
from tests.invariants import tree_holds
from tests.support import write

PINS = ["default@1.3.0", "software@0.5.0", "project@0.6.0"]
seeds = pytest.mark.parametrize("seed", range(3))


def entities(root):
    return {path: path.read_bytes() for path in sorted(root.rglob("*.md"))}


def markers(content):
    """The words that occur once in a workspace, less those on a conflict's own lines."""
    return set(re.findall(MARKER, re.sub(r"(?m)^[<>]{7} .*", "", content.decode().lower())))


def project(root):
    [target] = discover([str(root)], Disk(), LoadOptions())
    return Project(target.workspace, cache=False)


def edit(root, random):
    """Damage, delete, copy or touch up a random entity. Returns its path."""
    files = entities(root)
    path, mutator = random.choice(list(files)), Mutator(random)
    mutator.targets = [other.stem for other in random.sample(list(files), 4)]
    mutator.relations = ["PART_OF", "REFERENCES", "FOLLOWS"]
    text = files[path].decode()
    change = random.choice(["damage", "damage", "delete", "copy", "shift", "retype"])
    if change == "delete":
        path.unlink()
        return path
    if change == "copy":
        path = path.with_name(f"e{random.randrange(12)}.md")
    variants = {
        "damage": mutator.damage(text),
        "shift": text.replace("\n# ", "\n\n# "),
        "retype": text.replace("task", "goal"),
    }
    path.write_bytes(variants.get(change, text).encode())
    return path


@seeds
@pytest.mark.parametrize("flags", [["--fix"], ["--fix", "--unsafe-fixes"]])
def test_fixing_settles_in_one_run_and_leaves_healthy_files_alone(flags, seed, tmp_path):
    build(tmp_path, Random(seed), 240, PINS, damage=0.7)
    before = entities(tmp_path)
    findings = check(tmp_path, "--format", "json").json["findings"]
    faulty = {tmp_path / finding["path"] for finding in findings if finding["severity"] != "note"}
    first = check(tmp_path, "--format", "json", *flags)
    after = entities(tmp_path)
    changed = {path for path in before if before[path] != after[path]}
    assert "internal error" not in first.err and len(changed) > 20
    assert changed <= faulty
    assert not any(path.is_relative_to(tmp_path / "library") for path in changed)
    if flags == ["--fix"]:
        assert [
            path for path in changed if not all(word in after[path].decode().lower() for word in markers(before[path]))
        ] == []
    assert check(tmp_path, "--format", "json", *flags).json["summary"]["fixed"] == 0
    assert entities(tmp_path) == after


@seeds
def test_a_cached_run_prints_what_a_cold_one_does(seed, tmp_path):
    random, root = Random(seed), tmp_path / "now"
    build(root, random, 48, PINS, damage=0.2)
    build(tmp_path / "other", Random(seed + 100), 6, PINS, damage=0)
    mounts = root / ".memstead/state/mounts.json"
    rare = {
        4: lambda: shutil.copytree(
            tmp_path / "other/.memstead/schemas", root / ".memstead/schemas", dirs_exist_ok=True
        ),
        6: lambda: mounts.write_text(mounts.read_text().replace("default@1.3.0", "planning@0.4.0")),
        8: lambda: write(root, {"memlint.toml": 'exclude = ["deep"]'}),
        10: lambda: write(root, {"memlint.toml": 'ignore = ["dropped-text"]'}),
    }
    for step in range(12):
        rare.get(step, lambda: edit(root, random))()
        assert check(root, "--format", "json").out == check(root, "--format", "json", "--no-cache").out


@seeds
def test_an_updated_project_finds_what_a_fresh_one_does_and_names_what_changed(seed, tmp_path):
    random = Random(seed)
    build(tmp_path, random, 48, PINS, damage=0.2)
    live = project(tmp_path)
    last = live.findings()
    for _ in range(40):
        for path in [edit(tmp_path, random) for _ in range(random.choice([1, 1, 3]))]:
            live.update(resolve(str(path)), path.read_bytes() if path.exists() else None)
        changed, now = live.changed(), live.findings()
        assert now == project(tmp_path).findings()
        differing = [one for one in now if one not in last] + [one for one in last if one not in now]
        assert {finding.place.path for finding in differing} <= changed
        last = now


@seeds
def test_the_tests_on_summaries_hide_no_graph_finding(seed, tmp_path, monkeypatch):
    build(tmp_path, Random(seed), 300, PINS, damage=0.4)
    filtered = project(tmp_path).findings()
    monkeypatch.setattr("memlint.project.checker.suspects", lambda nodes, *_: {node.id for node in nodes})
    monkeypatch.setattr("memlint.project.inspector.rules_for", lambda *_: rules_in("graph"))
    assert project(tmp_path).findings() == filtered


@seeds
def test_every_tree_is_lossless_and_no_damaged_file_passes_for_plain(seed, tmp_path):
    build(tmp_path, Random(seed), 600, PINS, damage=0.6)
    trees = [tree for _, tree in open_entities(list(project(tmp_path).graph.nodes.values())) if tree]
    assert 50 < sum(map(is_plain, trees)) < len(trees) - 50
    for tree in trees:
        tree_holds(tree)
