"""Awkward input at three sizes, to show that time and memory grow in step with it: `python -m benchmarks.shapes`."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import Command, measure, memlint
from benchmarks.workspace_shapes import BARE_SHAPES, WORKSPACE_SHAPES, Files
from tests.support import memo, workspace, write

# A fence that is not at the margin sends the whole text through the markdown parser.
_PARSED = "\n\n ```\n ```\n[[kettle]]"
# The second is just below the limit on one file's fixes, and the third just below that on its markup.
_SIZES = (690, 6900, 48_000)
_ROW = "- **USES**: [[kettle]]\n"


def _one(**parts: str) -> Files:
    return {"pot.md": memo(**parts)}


def _chain(size: int, closed: bool) -> Files:
    files = {f"e{n}.md": memo(rows=f"- **PART_OF**: [[e{n + 1}]]") for n in range(size)}
    files[f"e{size}.md"] = memo(rows="- **PART_OF**: [[e0]]" if closed else "")
    return files


def _formatted(size: int) -> Files:
    """A mem after a formatter has escaped every link."""
    files = {}
    for n in range(size):
        link = f"\\[[e{(n + 1) % size}]\\]"
        files[f"e{n}.md"] = memo(claim=f"See {link}.", rows=f"- **REFERENCES**: {link}")
    return files


def _one_harmful_repair(size: int) -> Files:
    """To mend the first row would close a cycle."""
    rows = "* **PART_OF**: [[lid]]\n" + "".join(f"* **USES**: [[e{n}]]\n" for n in range(size))
    return _one(rows=rows) | {"lid.md": memo(rows="- **PART_OF**: [[pot]]")}


SHAPES: dict[str, Callable[[int], Files]] = {
    "table rows": lambda n: _one(claim="| a | b |\n|---|---|\n" + "| `a` | b |\n" * n + _PARSED),
    "list items": lambda n: _one(claim="- `a` b\n" * n + _PARSED),
    "tables with short rows": lambda n: _one(claim="|a" * n + "|\n" + "|-" * n + "|\n" + "x\n" * n + _PARSED),
    "tiny list items": lambda n: _one(claim="- a\n" * n + _PARSED),
    "quoted fences": lambda n: _one(claim="> ```\ntext\n" * n + _PARSED),
    "a link title of many lines": lambda n: _one(claim='[a]: b "' + "more of the title\n" * n + _PARSED),
    "unclosed links": lambda n: _one(claim="`a` " + "[a](" * n + _PARSED),
    "lists nested 40 deep": lambda n: _one(claim="".join("  " * (i % 40) + "- a\n" for i in range(n)) + _PARSED),
    "one long line": lambda n: _one(claim="some `words` and more of them, " * n + _PARSED),
    "unclosed `[[`": lambda n: _one(claim="[[ " * n + _PARSED),
    "backticks": lambda n: _one(claim="a " + "` `` " * n + _PARSED),
    "fences": lambda n: _one(claim="```\n## Claim\n```\n" * n + "[[kettle]]"),
    "comments": lambda n: _one(claim="<!--\n" * n),
    "blank lines among rows": lambda n: _one(rows=_ROW + "\n" * n + "text"),
    "spaces in a row": lambda n: _one(rows="* " + " " * n + "a" + " *" * n + "\n" + _ROW[:-1] + " " * n + "x"),
    "malformed rows": lambda n: _one(rows="".join(f"* **USES**: [[e{i}]]\n" for i in range(n))),
    "misplaced rows": lambda n: _one(claim="".join(f"- **USES**: [[e{i}]]\n" for i in range(n))),
    "dropped passages": lambda n: _one(rows=f"{_ROW}\ntext\n\n" * n),
    "repeated headings": lambda n: _one(end="## Claim\ntext\n" * n),
    "near-miss headings": lambda n: _one(end="##Claim\ntext\n" * n),
    "unknown headings": lambda n: _one(end="".join(f"## Part {i}\ntext\n" for i in range(n))),
    "fields": lambda n: _one(fields="".join(f"key{i}: a\ntags: a{i}\n" for i in range(n))),
    "a repeated key": lambda n: _one(fields="".join(f"tags: a{i}\n" for i in range(n))),
    "YAML aliases": lambda n: _one(fields=f"tags:\n  - &a {'x' * 7 * n}\n" + "  - *a\n" * n),
    "list members": lambda n: _one(fields="tags:\n" + "  - a\n" * n),
    "conflicts": lambda n: _one(claim="<<<<<<< a\nx\n=======\nx\n>>>>>>> b\n" * n),
    "conflicts that are never parted": lambda n: _one(claim="<<<<<<< a\n" + ">>>>>>> b\n" * n),
    "a repeated `last_modified`": lambda n: _one(fields="last_modified: 2026-03-02T09:00:00Z\n" * n),
    "nested unknown fields": lambda n: _one(fields="".join(f"key{i}:\n  a: b\n" for i in range(n // 2))),
    "wrong delimiters": lambda n: _one(rows="".join(f"- **USES**: [[e{i}]] -- why\n" for i in range(n))),
    "emphasis that is never closed": lambda n: _one(end="## Claim\n" + "_a " * 10 * n),
    "markdown links in one row": lambda n: _one(rows="- USES: " + "[a](b) " * 20 * n),
    "combining marks": lambda n: _one(claim="a" + "\u0301\u0316" * 5 * n, rows="* **USES**: [[kettle]]"),
    "lines that end in CR": lambda n: {"pot.md": memo(claim="Some words.\n" * 4 * n).replace("\n", "\r")},
    "escaped links": lambda n: _one(claim="\\[[kettle]\\] " * n),
    "a much-changed file": lambda n: _one(claim="".join(f"\\[[kettle]\\] {i % 50}\n{i % 70}\n" for i in range(n))),
    "one harmful repair among many": _one_harmful_repair,
    "files after a formatter": _formatted,
    "broken links, each with a suggestion": lambda n: (
        _one(claim=" ".join(f"[[entiy-{i}]]" for i in range(n))) | {f"entity-{i}.md": memo() for i in range(n)}
    ),
    "links without rows": lambda n: (
        _one(claim=" ".join(f"[[e{i}]]" for i in range(n))) | {f"e{i}.md": memo() for i in range(n)}
    ),
    "chain of `PART_OF`": lambda n: _chain(n, closed=False),
    "cycle of `PART_OF`": lambda n: _chain(n, closed=True),
    **WORKSPACE_SHAPES,
}


def build(root: Path, name: str, size: int) -> Path:
    if name in BARE_SHAPES:
        return write(root, BARE_SHAPES[name](size))
    return workspace(root, {"kettle.md": memo(), **SHAPES[name](size)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shapes", description=__doc__)
    parser.add_argument("-k", default="", metavar="TEXT", help="only the shapes whose name holds TEXT")
    arguments = parser.parse_args()
    print("| Shape |", *(f"{size:,} |" for size in _SIZES))
    print("|---|" + "--:|" * len(_SIZES))
    for name in SHAPES | BARE_SHAPES:
        if arguments.k not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            roots = [build(Path(folder, str(size)), name, size) for size in _SIZES]
            command = memlint("--no-cache", "--diff", "--unsafe-fixes")
            samples = measure(1, *(Command(command, root, capped=True) for root in roots))
        print(f"| {name} |", *(f"{one.seconds:.2f} s, {one.mebibytes:.0f} MiB |" for one in samples), flush=True)


if __name__ == "__main__":
    main()
