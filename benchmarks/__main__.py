"""Time memlint beside the engine, on workspaces that this builds: `python -m benchmarks --help`.

It needs the `bench` extra, and `memstead` on the PATH.
"""

import argparse
import compileall
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import memlint as package
from benchmarks import editor, storage
from benchmarks.make_mem import make
from benchmarks.timing import Command, Sample, measure, memlint
from differential.engine import HEALTH
from memlint.report.report import FORMATS

ENGINE = ["memstead", "--json", "--quiet", *HEALTH]
# The engine's time divided by memlint's: cold, and cached with one file edited.
TARGETS = {100: (1.1, 1.4), 1000: (1.6, 4), 10_000: (3, 15), 100_000: (3.5, 15)}
# The time on a damaged workspace, or on branches, divided by that on a healthy folder.
MOST_SLOWDOWN = 1.5
# The time of `--fix` after a formatter has escaped every link, divided by that of a check of the same files.
MOST_FOR_FIXING = 4


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=list(TARGETS), metavar="N")
    parser.add_argument("--large", type=int, default=10_000, metavar="N", help="the size for all the other tables")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--real", type=Path, nargs="+", default=[], metavar="PATH", help="mems or archives to time too")
    arguments = parser.parse_args()
    # An installed package has its bytecode, which a checkout may lack.
    compileall.compile_dir(Path(package.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEMLINT_CACHE_DIR"] = os.path.join(folder, "cache")
        bench = Bench(Path(folder).resolve(), arguments.seed, arguments.runs)
        table(
            ["Entities", "Engine", "Cold", "Ratio (target)", "Cached", "Ratio (target)", "rumdl"],
            map(bench.size, arguments.sizes),
        )
        table(
            ["Workspace", "Engine", "Cold", "Cached", "Cold over healthy", "Cached over healthy"],
            bench.shapes(arguments.large),
        )
        table(["Cached, after", "Healthy", "10% damaged"], bench.after_edits(arguments.large))
        sizes = (arguments.large // 10, arguments.large)
        table(["Every link escaped", "Cold check", "`--fix`", "Over the check"], map(bench.escaped, sizes))
        table(["Editor", "Healthy", "10% damaged", "With constraints"], bench.editing(arguments.large))
        table(["Call", "100 entities", f"{arguments.large:,} entities"], bench.calls(arguments.large))
        table(["Other input", "Engine", "Cold", "Cached"], bench.others(arguments.real))


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    print("", f"| {' | '.join(header)} |", f"|---|{'--:|' * (len(header) - 1)}", sep="\n")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def shown(sample: Sample) -> str:
    return f"{sample.seconds:.3f} s, {sample.mebibytes:.0f} MiB"


def ratio(engine: Sample, ours: Sample, target: float | None) -> str:
    achieved = engine.seconds / ours.seconds
    return f"{achieved:.1f}" + (f" ({target}{', MISSED' * (achieved < target)})" if target else "")


def slowdown(ours: Sample, usual: Sample, most: float = MOST_SLOWDOWN) -> str:
    factor = ours.seconds / usual.seconds
    return f"{factor:.2f}{', MISSED' * (factor > most)}"


class Bench:
    def __init__(self, folder: Path, seed: int, runs: int) -> None:
        self.folder = folder
        self.seed = seed
        self.runs = runs

    def built(self, size: int, **shape: float) -> Path:
        root = self.folder / "-".join([str(size), *(f"{key}{value}" for key, value in shape.items())])
        if not root.exists():
            make(root, size, seed=self.seed, **shape)
        return root

    def three_ways(self, root: Path, *more: Command) -> list[Sample]:
        """The engine, a cold run, and a cached run just after one file was edited."""
        edited = next(root.rglob("*.md"), None)
        cached = Command(memlint(), root, prepare=edited and partial(_append, edited))
        return measure(self.runs, Command(ENGINE, root), Command(memlint("--no-cache"), root), cached, *more)

    def size(self, size: int) -> list[str]:
        root = self.built(size)
        engine, cold, cached, rumdl = self.three_ways(root, Command(["rumdl", "check", "--no-cache", "."], root))
        targets = TARGETS.get(size, (None, None))
        ours = [shown(cold), ratio(engine, cold, targets[0]), shown(cached), ratio(engine, cached, targets[1])]
        return [f"{size:,}", shown(engine), *ours, shown(rumdl)]

    def shapes(self, size: int) -> Iterable[list[str]]:
        healthy = self.built(size)
        shapes = {
            "10% damaged": self.built(size, damage=0.1),
            "On a git branch": storage.on_branches(healthy, self.folder / "branches"),
            "Five mems": self.built(size, mems=5),
            "Fences in half of the sections": self.built(size, fences=0.5),
        }
        usual = (
            Command(memlint("--no-cache"), healthy),
            Command(memlint(), healthy, prepare=partial(_append, next(healthy.rglob("*.md")))),
        )
        for name, root in shapes.items():
            engine, cold, cached, *plain = self.three_ways(root, *usual)
            yield [name, *map(shown, (engine, cold, cached)), *map(slowdown, (cold, cached), plain)]

    def calls(self, large: int) -> Iterable[list[str]]:
        small, big = (_calls(self.built(size, damage=0.1)) for size in (100, large))
        for name in small:
            yield [name, *(f"{sample.seconds:.3f} s" for sample in measure(self.runs, small[name], big[name]))]

    def editing(self, size: int) -> Iterable[list[str]]:
        constrained = editor.with_constraints(self.built(size), self.folder / "constraints")
        roots = [self.built(size), self.built(size, damage=0.1), constrained]
        results = [editor.measure(_warmed(root), 300, self.seed) for root in roots]
        for key in results[0]:
            yield [key.replace("_", " ").capitalize(), *(f"{result[key]:.0f} ms" for result in results)]

    def escaped(self, size: int) -> list[str]:
        """After a formatter has escaped every link, as mdformat does."""
        root = shutil.copytree(self.built(size), self.folder / f"escaped-{size}")
        texts = {path: path.read_bytes().replace(b"[[", b"\\[[").replace(b"]]", b"]\\]") for path in root.rglob("*.md")}

        def escape() -> None:
            for path, text in texts.items():
                path.write_bytes(text)

        commands = (Command(memlint("--no-cache", *fix), root, prepare=escape) for fix in ([], ["--fix"]))
        checking, fixing = measure(1, *commands)
        return [f"{size:,}", shown(checking), shown(fixing), slowdown(fixing, checking, MOST_FOR_FIXING)]

    def after_edits(self, size: int) -> Iterable[list[str]]:
        """A cached run can take over less of the last one's work the more an edit changes."""
        for name, edit in (("A row is added", _add_a_row), ("A file is added", _add_a_file)):
            roots = (self.built(size), self.built(size, damage=0.1))
            copies = [shutil.copytree(root, self.folder / f"{name} {root.name}") for root in roots]
            commands = (Command(memlint(), root, prepare=partial(edit, _warmed(root))) for root in copies)
            yield [name, *map(shown, measure(self.runs, *commands))]

    def others(self, real: list[Path]) -> Iterable[list[str]]:
        archive = storage.as_archive(self.built(1000) / "kb0", self.folder / "1000-entities.mem")
        for path in (archive, *real):
            if path.is_dir():
                root = storage.as_workspace(path, self.folder / "real" / path.name)
                yield [path.name, *map(shown, self.three_ways(root))]
            else:
                commands = [
                    Command(memlint(*option, str(path.resolve())), self.folder) for option in (["--no-cache"], [])
                ]
                yield [path.name, "", *map(shown, measure(self.runs, *commands))]


def _calls(root: Path) -> dict[str, Command]:
    """What users call besides a plain check. All are cached."""
    files = {path: path.read_bytes() for path in root.rglob("*.md")}
    file = next(iter(files))

    def damage_again() -> None:
        for path, content in files.items():
            if path.read_bytes() != content:
                path.write_bytes(content)
        _warmed(root)

    return {
        "One named file": Command(memlint(str(file)), root),
        "Standard input": Command(memlint("--stdin-filename", str(file)), root, stdin=file),
        **{f"`--format {name}`": Command(memlint("--format", name), root) for name in FORMATS},
        "`explain RULE`": Command([memlint()[0], "explain", "dangling-link"], root),
        "`explain TYPE`": Command([memlint()[0], "explain", "memo"], root),
        "`--fix`": Command(memlint("--fix"), root, prepare=damage_again),
        "`--fix --unsafe-fixes`": Command(memlint("--fix", "--unsafe-fixes"), root, prepare=damage_again),
    }


def _append(path: Path) -> None:
    """An edit that leaves the entity healthy, whatever its last section is."""
    path.write_bytes(path.read_bytes() + b"\n")


def _add_a_row(root: Path) -> None:
    path, *others = sorted(root.rglob("*.md"))
    row = f"## Relationships\n- **REFERENCES**: [[{random.choice(others).stem}]]\n"
    path.write_bytes(path.read_bytes().replace(b"## Relationships\n", row.encode()))


def _add_a_file(root: Path) -> None:
    paths = sorted(root.rglob("*.md"))
    shutil.copy(paths[0], paths[0].with_name(f"new-{len(paths)}.md"))


def _warmed(root: Path) -> Path:
    # The cache does not trust the times of a file that was written a moment ago.
    time.sleep(0.2)
    subprocess.run(memlint(), cwd=root, stdout=subprocess.DEVNULL)
    return root


if __name__ == "__main__":
    main()
