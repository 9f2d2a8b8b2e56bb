"""A merge that stops on many entities, finished by `--fix` and by git's driver.

    python -m benchmarks.merging [--entities 10000] [--conflicts 200] [--runs 3]

`--fix` must take under twice a cold check, and one call of the driver no longer than a cached check of 100 entities.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.make_mem import make
from benchmarks.timing import Command, measure, memlint
from tests.command import commit, git
from tests.command import memlint as run_memlint


def diverge(root: Path, conflicts: int) -> list[Path]:
    """Two branches, each of which stamps the same entities and adds a paragraph at the same place."""
    git(root, "init", "--initial-branch=main")
    git(root, "config", "gc.auto", "0")
    commit(root)
    files = sorted(root.glob("*/*.md"))[:conflicts]
    for branch, day in (("theirs", 2), ("ours", 1)):
        git(root, "switch", "--create", branch, "main")
        for file in files:
            text = re.sub(
                r"(?m)^last_modified: .*", f"last_modified: 2030-01-0{day}T09:00:00Z", file.read_text("utf-8")
            )
            file.write_text(text.replace("\n## Relationships", f"\nA word of {branch}.\n\n## Relationships"), "utf-8")
        commit(root)
    return files


def merge_again(root: Path) -> bool:
    """Whether git finished the merge by itself."""
    git(root, "reset", "--hard", "ours")
    return git(root, "merge", "--no-commit", "theirs", check=False).returncode == 0


def require_both_sides(files: list[Path]) -> None:
    for file in files:
        text = file.read_text("utf-8")
        if "<<<<<<<" in text or ("## Relationships" in text and "A word of ours.\n\nA word of theirs." not in text):
            raise SystemExit(f"{file} was not merged")


def driver_call(root: Path, file: Path) -> Command:
    name = file.relative_to(root).as_posix()
    versions = {branch: git(root, "show", f"{branch}:{name}").stdout for branch in ("main", "ours", "theirs")}

    def write_versions() -> None:
        for branch, text in versions.items():
            (root / f"{branch}.tmp").write_text(text, "utf-8")

    # As `memlint merge --install` has git call it.
    arguments = [memlint()[0], "merge", "--marker-size", "7", "--", *(f"{branch}.tmp" for branch in versions), name]
    return Command(arguments, root, prepare=write_versions)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entities", type=int, default=10_000, metavar="N")
    parser.add_argument("--conflicts", type=int, default=200, metavar="N")
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        os.environ["MEMLINT_CACHE_DIR"] = str(top / "cache")
        os.environ["PATH"] = os.path.dirname(memlint()[0]) + os.pathsep + os.environ["PATH"]
        large, small = top / "large", top / "small"
        make(large, arguments.entities)
        make(small, 100)
        files = diverge(large, arguments.conflicts)

        cold, fix = measure(
            arguments.runs,
            Command(memlint("--no-cache"), large, prepare=lambda: git(large, "reset", "--hard", "ours")),
            Command(memlint("--no-cache", "--fix"), large, prepare=lambda: merge_again(large)),
        )
        require_both_sides(files)
        git(large, "reset", "--hard", "ours")
        cached, call = measure(arguments.runs * 5, Command(memlint(), small), driver_call(large, files[0]))

        run_memlint(large, "merge", "--install")
        start = time.perf_counter()
        if not merge_again(large):
            raise SystemExit("git stopped although the driver is installed")
        with_driver = time.perf_counter() - start
        require_both_sides(files)

    targets = [
        (f"--fix of {len(files)} conflicts", fix.seconds, "twice a cold check", 2 * cold.seconds),
        ("one call of the driver", call.seconds, "a cached check of 100 entities", cached.seconds),
    ]
    for name, seconds, yardstick, most in targets:
        print(f"{name}: {seconds:.3f} s; {yardstick}: {most:.3f} s; {'met' if seconds <= most else 'missed'}")
    print(f"git merge of those {len(files)} entities with the driver: {with_driver:.1f} s")
    return 0 if all(seconds <= most for _, seconds, _, most in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
