"""Awkward merges and diffs at two sizes, to show that they grow in step: `python -m benchmarks.merge_shapes`."""

import argparse
import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.timing import Command, measure, memlint
from memlint.merge.versions import Versions
from tests.command import commit
from tests.support import memo, workspace, write


def _units(size: int, pattern: str) -> list[str]:
    return [pattern.format(f"Note {n} is short.") for n in range(size)]


def _edited(units: list[str], first: int, step: int) -> list[str]:
    return [unit.replace("short", "brief") if n % step == first else unit for n, unit in enumerate(units)]


def _changed_in_turn(size: int, pattern: str, top: str = "") -> Versions[list[str]]:
    units = _units(size, pattern)
    return Versions(units, _edited(units, 0, 4), _edited(units, 2, 4)).map(lambda version: [top, *version])


def _shuffled(size: int) -> Versions[list[str]]:
    units = _units(size, "- {}\n")
    return Versions(units, random.Random(1).sample(units, size), random.Random(2).sample(units, size))


def _renamed_sections(size: int) -> Versions[list[str]]:
    units = _units(size, "## Old {0}\n{0}\n\n")
    return Versions(units, [unit.replace("Old", "New") for unit in units], units[1:])


SHAPES: dict[str, Callable[[int], Versions[list[str]]]] = {
    "paragraphs": partial(_changed_in_turn, pattern="{}\n\n"),
    "list items": partial(_changed_in_turn, pattern="- {}\n"),
    "table rows": partial(_changed_in_turn, pattern="| {} |\n", top="| a |\n|---|\n"),
    "lines of code": partial(_changed_in_turn, pattern="    {}\n"),
    "shuffled items": _shuffled,
    "renamed sections": _renamed_sections,
}


def commands(root: Path, name: str, size: int) -> tuple[Command, Command]:
    """The driver on the three versions, and `memlint diff` from the base to our side."""
    texts = SHAPES[name](size).map(lambda units: memo(claim="".join(units)))
    write(commit(workspace(root, {"pot.md": texts.base})), {"pot.md": texts.ours})
    program = memlint()[0]
    # The driver writes over our version.
    prepare = partial(write, root, texts._asdict())
    driver = Command([program, "merge", *Versions._fields, "pot.md"], root, prepare=prepare, capped=True)
    return driver, Command([program, "diff"], root, capped=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.merge_shapes", description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="the smaller size; the larger is ten times that")
    size = parser.parse_args().size
    sizes = (size, size * 10)
    print("| Shape |", *(f"`{command}`, {size:,} |" for command in ("merge", "diff") for size in sizes))
    print("|---|--:|--:|--:|--:|")
    for name in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            drivers, diffs = zip(*(commands(Path(folder, str(size)), name, size) for size in sizes), strict=True)
            samples = measure(1, *drivers, *diffs)
        print(f"| {name} |", *(f"{one.seconds:.2f} s, {one.mebibytes:.0f} MiB |" for one in samples), flush=True)


if __name__ == "__main__":
    main()
