"""Merge random sequences of real engine edits with git and memlint. The judge is the engine making both in turn.

    python -m differential.merges [--sequences 200] [--seed 1]

The two sides never touch one paragraph, item or value, so every merge must come out whole.
"""

import argparse
import json
import os
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from differential import engine
from tests.command import check, commit, git, memlint
from tests.support import workspace, write

NAMES = ["anvil", "bellows", "chisel", "dowel"]
# Each section of a memo, and what a retype to a spec calls it.
SECTIONS = {"claim": "identity", "context": "purpose", "substance": "specifies", "outcome": "rationale"}
# One merge in so many goes through git's driver, which costs a process for each file.
DRIVER_EVERY = 10


class Mem:
    """Edits by the engine. An entity goes by its first name here, and a section by a memo's key."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def run(self, *arguments: str) -> None:
        answer = engine.run(self.root, *arguments)
        if "code" in answer:
            raise SystemExit(f"the engine refused {arguments}: {answer}")

    def slug(self, name: str) -> str:
        return f"new-{name}" if (self.root / f"new-{name}.md").exists() else name

    def id(self, name: str) -> str:
        return f"kb--{self.slug(name)}"

    def text(self, name: str) -> str:
        return (self.root / f"{self.slug(name)}.md").read_text()

    def key(self, name: str, section: str) -> str:
        return SECTIONS[section] if "\ntype: spec\n" in self.text(name) else section

    def update(self, name: str, *arguments: str) -> None:
        self.run("update", self.id(name), "--auto-hash", *arguments)

    def rewrite(self, name: str, section: str, change: Callable[[str], str]) -> None:
        key = self.key(name, section)
        old = re.search(rf"(?msi)^## {key}\n(.*?)(?=^## |\Z)", self.text(name))
        self.update(name, "--section", f"{key}={change(old[1].strip() if old else '').strip()}")

    def replace(self, name: str, section: str, pattern: str, replacement: str) -> None:
        self.rewrite(name, section, lambda old: re.sub(pattern, replacement, old, count=1, flags=re.MULTILINE))

    def retag(self, name: str, added: list[str], removed: str | None = None) -> None:
        old = re.findall(r"(?m)^tags: (.*)", self.text(name))[0].split(", ")
        self.update(name, "--metadata", "tags=" + ", ".join(tag for tag in old + added if tag != removed))

    def anchor(self, name: str, option: str, page: str) -> None:
        more = {"grain": "url", "class": "informed-by"} if option == "--anchor" else {}
        self.run("update", self.id(name), option, json.dumps({"artifact": f"https://example.org/{page}", **more}))

    def create(self, title: str, *arguments: str) -> None:
        sections = "--section", f"claim=The {title} holds.", "--section", f"context=Of the {title}."
        self.run("create", "--title", title, "--type", "memo", *(arguments or sections))

    def retype(self, name: str) -> None:
        text = self.text(name).lower()
        pairs = ",".join(f"{old}={new}" for old, new in SECTIONS.items() if f"\n## {old}\n" in text)
        options = "--type", "spec", "--auto-hash", "--drop-metadata", "status", "--section-map", pairs
        self.run("retype", self.id(name), *options)

    def knowledge(self) -> dict[str, object]:
        """Each file, exactly, but for times and the order of rows, tags and anchors."""
        found: dict[str, object] = {}
        for file in self.root.glob("*.md"):
            text = re.sub(r"(?m)^(created_date|last_modified):.*", "", file.read_text())
            text = re.sub(r"(?m)^tags: (.*)", lambda tags: str(sorted(tags[1].split(", "))), text)
            found[file.name] = re.sub(r"(?m)(^- \*\*.*\n)+", lambda rows: str(sorted(rows[0].splitlines())), text)
        anchors = json.loads((self.root / ".memstead/anchors.json").read_text())["entities"]
        found["anchors"] = {id: sorted(map(json.dumps, listed)) for id, listed in anchors.items()}
        # On a rename the engine copies the entity's checks. A merge must not make up such a line.
        lines = [line for file in self.root.glob(".memstead/**/*.jsonl") for line in file.read_text().splitlines()]
        found["ledgers"] = sum('"renamed_from"' not in line for line in lines)
        return found


class Edit(NamedTuple):
    description: str
    # What it changes. No two edits of one sequence share any of these.
    units: set[str]
    make: Callable[[Mem], object]


def furnish(mem: Mem) -> None:
    for title in ("spare", "oil", "wax", "glue"):
        mem.create(title)
    for name in NAMES:
        sections = {
            "claim": "\n\n".join(f"The {name} has side{n}, as any {name} would." for n in range(2)),
            "context": f"| Part | Use |\n|---|---|\n| row0 | {name} |\n| row1 | bench |",
            "substance": f"- item0 of the {name}\n- item1 needs [[oil]]\n- item2 needs more [[oil]]\n- the last",
        }
        options = [word for key, text in sections.items() for word in ("--section", f"{key}={text}")]
        mem.create(name, *options, "--metadata", "tags=tag0, tag1, tool")
        for target in ("wax", "glue"):
            mem.run("relate", mem.id(name), "USES", f"kb--{target}")
        mem.anchor(name, "--anchor", "old")
    mem.run("check", "kb--oil", "--verdict", "ok", "--method", "read")


def random_edit(rng: random.Random, word: str) -> Edit:
    # Most edits meet in one entity.
    name, other = rng.choice([NAMES[0]] * 4 + NAMES), rng.choice(NAMES[1:])
    n, item, target = rng.randrange(2), rng.randrange(3), rng.choice(["wax", "glue"])
    renamed = rng.choice([name, other, "oil", "wax"])
    kinds: dict[str, tuple[set[str], Callable[[Mem], object]]] = {
        "add a paragraph": (set(), lambda mem: mem.rewrite(name, "claim", lambda old: f"{old}\n\nAlso {word}.")),
        "change a paragraph": ({f"{name} side{n}"}, lambda mem: mem.replace(name, "claim", f"side{n}", word)),
        "add a table row": (set(), lambda mem: mem.rewrite(name, "context", lambda old: f"{old}\n| {word} | new |")),
        "change a table row": ({f"{name} row{n}"}, lambda mem: mem.replace(name, "context", f"row{n}", word)),
        "add an item": (set(), lambda mem: mem.rewrite(name, "substance", lambda old: f"{old}\n- {word}")),
        "add a link": (
            set(),
            lambda mem: mem.rewrite(name, "substance", lambda old: f"{old}\n- {word} by [[{mem.slug(target)}]]"),
        ),
        "change an item": ({f"{name} item{item}"}, lambda mem: mem.replace(name, "substance", f"item{item}", word)),
        "remove an item": (
            {f"{name} item{item}"},
            lambda mem: mem.replace(name, "substance", f"^- item{item}.*\n", ""),
        ),
        "write an outcome": ({f"{name} type"}, lambda mem: mem.rewrite(name, "outcome", lambda _: f"It is {word}.")),
        "set a field": ({f"{name} type"}, lambda mem: mem.update(name, "--metadata", "status=closed")),
        "add a tag": (set(), lambda mem: mem.retag(name, [word])),
        "remove a tag": ({f"{name} tag{n}"}, lambda mem: mem.retag(name, [], f"tag{n}")),
        "relate": ({f"{name} spare", "spare"}, lambda mem: mem.run("relate", mem.id(name), "USES", "kb--spare")),
        "support": ({f"{name} {target}+"}, lambda mem: mem.run("relate", mem.id(name), "SUPPORTS", mem.id(target))),
        "unrelate": (
            {f"{name} {target}"},
            lambda mem: mem.run("relate", mem.id(name), "USES", mem.id(target), "--remove"),
        ),
        "anchor": (set(), lambda mem: mem.anchor(name, "--anchor", word)),
        "unanchor": ({f"{name} anchor"}, lambda mem: mem.anchor(name, "--anchor-unset", "old")),
        "check": (set(), lambda mem: mem.run("check", mem.id(name), "--verdict", "ok", "--method", word)),
        "create": (set(), lambda mem: mem.create(word)),
        "delete": ({"spare"}, lambda mem: mem.run("delete", "kb--spare")),
        "retype": ({f"{name} type"}, lambda mem: mem.retype(name)),
        "rename": (
            {f"{renamed} name"},
            lambda mem: mem.run("rename", mem.id(renamed), f"New {renamed}", "--auto-hash"),
        ),
    }
    kind = rng.choice(sorted(kinds))
    return Edit(f"{kind} ({renamed if kind == 'rename' else name}, {word})", *kinds[kind])


def random_sides(rng: random.Random) -> tuple[list[Edit], list[Edit]]:
    sides: tuple[list[Edit], list[Edit]] = [], []
    taken: set[str] = set()
    for side, letter in zip(sides, "ot", strict=True):
        length = rng.randint(1, 3)
        while len(side) < length:
            edit = random_edit(rng, f"{letter}word{len(side)}")
            if not edit.units & taken:
                side.append(edit)
                taken |= edit.units
    return sides


def judge(template: Path, root: Path, seed: int) -> str | None:
    """What is wrong with one merge, if anything."""
    rng = random.Random(seed)
    ours, theirs = random_sides(rng)
    shutil.rmtree(root, ignore_errors=True)
    mem = Mem(Path(shutil.copytree(template, root)))
    if seed % DRIVER_EVERY == 0:
        memlint(root, "merge", "--install")
        commit(root)
    for branch, edits in (("theirs", theirs), ("ours", ours)):
        git(root, "switch", "--create", branch, "main")
        for edit in edits:
            edit.make(mem)
        commit(root)
    for edit in theirs:
        edit.make(mem)
    wanted = mem.knowledge()
    git(root, "add", "--all")
    git(root, "reset", "--hard")

    style = rng.choice(["merge", "diff3", "zdiff3"])
    git(root, "-c", f"merge.conflictStyle={style}", rng.choice(["merge", "cherry-pick"]), "theirs", check=False)
    done = check(root, "--fix", "--format", "concise", "--no-cache")
    if done.code:
        problem = (done.out or done.err).splitlines()[0]
    else:
        found = mem.knowledge()
        differing = sorted(name for name in found.keys() | wanted.keys() if found.get(name) != wanted.get(name))
        problem = f"differs from the engine's result in {differing}" if differing else ""
    edits = " | ".join(", ".join(edit.description for edit in side) for side in (ours, theirs))
    return f"seed {seed}: {edits}: {problem}" if problem else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sequences", type=int, default=200, metavar="N")
    parser.add_argument("--seed", type=int, default=1, help="that of the first sequence")
    arguments = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        os.environ["MEMLINT_CACHE_DIR"] = str(top / "cache")
        template = workspace(top / "template", {})
        furnish(Mem(template))
        # With older stamps in the base, each side's edit moves them.
        for file in template.glob("*.md"):
            write(template, {file.name: re.sub(r"\d{4}-\d\d-\d\dT", "2026-01-01T", file.read_text())})
        commit(template)
        for seed in range(arguments.seed, arguments.seed + arguments.sequences):
            if problem := judge(template, top / "repository", seed):
                wrong += 1
                print(problem, flush=True)
    print(f"merges: {arguments.sequences} tried, {wrong} wrong")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
