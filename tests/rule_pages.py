"""Reads the examples of `rules/*.md`, and builds each as a workspace.

Each `## Repaired by …` section of a page holds one example, as changes to the stock workspace below.

- A fence names its file: ```diff kb/pot.md. `-` lines are the fault, and `+` lines its repair. A side with no lines is
  no file, and git's `rename from` and `rename to` lines give each side a name of its own.
- A fence in another language is the same on both sides.
- A fence that names a stock file is an excerpt. It replaces the passage that equals one side, or its unchanged lines.
- `<0xE9>` is that byte, in a file or in its name.
- `tea.mem!/pot.md` is a member of an archive, and then the archive is what gets checked.
- `../.gitignore` puts the workspace inside a git repository, and gives it a mem-repo.
"""

import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from tests.command import REPOSITORY, git
from tests.support import memo, mount, workspace, write

PAGES = REPOSITORY / "rules"

# Each heading, in the order in which pages have them, with the options that it promises will make the repair.
# None stands for picking the suggestion.
REPAIRS = {
    "Repaired by `--fix`": ("--fix",),
    "Repaired by `--fix --notes`": ("--fix", "--notes"),
    "Repaired by `--fix --unsafe-fixes`": ("--fix", "--unsafe-fixes"),
    "Repaired by a suggestion": None,
    "Repaired by hand": (),
}

_MANIFEST = """\
name: kitchen
version: 0.1.0
description: Dishes and how they relate.
when_to_use: For a household cookbook.
types: [recipe]
relationships:
  mode: open
  definitions:
    - {name: PART_OF, description: A course., default_weight: 1}
    - name: GOES_WITH
      per_edge_description: optional
      description: Served together.
      default_weight: 1
    - name: REPLACES
      per_edge_description: required
      description: Takes its place.
      default_weight: 1
    - {name: _default, description: Any other edge., default_weight: 1}
community: {resolution: 1, seed: 7}
"""

_RECIPE = """\
name: recipe
description: One dish.
when_to_use: When a dish is worth cooking again.
sections:
  - key: method
    heading: Method
    content: list(ordered)
    required: true
    search_weight: 1
  - key: side_notes
    heading: Side notes
    catch_all: true
    search_weight: 1
metadata_fields:
  - key: course
    required: true
    enum_values: [drink, side, main]
    field_type: string
    description: Its place in a meal.
  - {key: oven, field_type: string, description: The oven's setting.}
  - {key: memory_kind, field_type: string, description: The kind of memory.}
required_outgoing:
  - relationships: [GOES_WITH]
    cardinality: at_least_one
    when_field: course
    when_value: side
constraints:
  - kind: requires_when
    field: oven
    when_field: course
    when_value: main
signals:
  - name: overloaded
    kind: edge_load
    relationships: [PART_OF]
    direction: out
    thresholds: [{at_least: 2, level: warn}]
hierarchy_relationship: PART_OF
title_weight: 1
text_fields: [method]
updatable_fields: [title, method]
health_required_fields: []
staleness_threshold_days: 365
write_rules: []
"""

_MOUNTS = [
    mount("kb", "kb"),
    mount("tool-shed", "tool-shed"),
    mount("recipes", "recipes", "kitchen@0.1.0"),
    mount("decisions", "decisions", "engineering@0.4.0"),
    mount("almanac", "almanac", capability="read-only"),
]

_FILES = {
    "kb/cup.md": memo("Cup"),
    "kb/tea-tray.md": memo("Tea tray"),
    "tool-shed/rake.md": memo("Rake"),
    "decisions/boil.md": memo("Boil"),
    "almanac/frost.md": memo("Frost"),
    **{
        f"recipes/{name.lower()}.md": f"---\ntype: recipe\ncourse: drink\n---\n# {name}\n\n## Method\n1. Brew it.\n"
        for name in ("Coffee", "Cocoa")
    },
    # The schema as it is written, and as it is installed.
    "schemas/kitchen/schema.yaml": _MANIFEST,
    "schemas/kitchen/types/recipe.yaml": _RECIPE,
    ".memstead/schemas/kitchen@0.1.0/schema.yaml": _MANIFEST,
    ".memstead/schemas/kitchen@0.1.0/types/recipe.yaml": _RECIPE,
}

FAULT, REPAIR = "-", "+"


class Fence(NamedTuple):
    path: str
    # As in a diff: each starts with `-`, `+` or a space.
    lines: list[str]

    def name(self, side):
        word = "from" if side == FAULT else "to"
        renamed = (line.split(" ", 2)[2] for line in self.lines if line.startswith(f"rename {word} "))
        return _bytes(next(renamed, self.path)).decode()

    def content(self, side=" "):
        return _bytes("".join(f"{line[1:]}\n" for line in self.lines if line[:1] in ("", " ", side)))


class Example(NamedTuple):
    rule: str
    options: tuple[str, ...] | None
    fences: list[Fence]

    @property
    def target(self):
        """The path to check."""
        return next((fence.path.partition("!/")[0] for fence in self.fences if "!/" in fence.path), ".")

    def build(self, folder, side):
        """Write one side of the example below `folder`, and return the workspace's root."""
        root = workspace(Path(folder, "notes"), _FILES, _MOUNTS, grants='kb = ["tool-shed"]\n')
        for fence in self.fences:
            name, content = fence.name(side), fence.content(side)
            if "!/" in name:
                _add_member(root, name, content)
            elif (root / name).exists():
                write(root, {name: _with_excerpt((root / name).read_bytes(), fence, side)})
            elif content:
                write(root, {name: content})
            if name == "../.gitignore":
                git(folder, "init")
                git(root, "init", "mem-repo")
        return root


def sections(rule):
    """A page's text by heading. The title and the summary are under the empty one."""
    text = (PAGES / f"{rule}.md").read_text(encoding="utf-8")
    first, *rest = re.split(r"(?m)^## (.*)\n", text)
    return {"": first, **dict(zip(rest[::2], rest[1::2], strict=True))}


def examples(rule):
    return [Example(rule, REPAIRS[head], _fences(text)) for head, text in sections(rule).items() if head in REPAIRS]


def _fences(text):
    return [
        Fence(path, [line if language == "diff" else f" {line}" for line in body.splitlines()])
        for _, language, path, body in re.findall(r"(?ms)^(`{3,})(\w+) (\S+)\n(.*?)^\1$", text)
    ]


def _bytes(text):
    return re.sub(rb"<0x(\w\w)>", lambda match: bytes([int(match[1], 16)]), text.encode())


def _with_excerpt(stock, fence, side):
    passages = [fence.content(REPAIR), fence.content(FAULT), fence.content()]
    passage = next((passage for passage in passages if stock.count(passage) == 1), None)
    assert passage, f"the excerpt fits no single passage of {fence.path}"
    return stock.replace(passage, fence.content(side))


def _add_member(root, name, content):
    archive, _, member = name.partition("!/")
    with zipfile.ZipFile(root / archive, "a") as file:
        file.writestr(member, content)
