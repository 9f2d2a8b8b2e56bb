"""Time memlint beside the engine, on workspaces that this builds: `python -m benchmarks --help`.

It needs `memstead` on the PATH, and uses `rumdl` if that is there too.
"""

import argparse
import compileall
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import memlint as package
from benchmarks import editor, storage
from benchmarks.make_mem import make
from benchmarks.timing import Sample, medians, memlint, run
from differential.engine import HEALTH
from memlint.report import FORMATS

ENGINE = ["memstead", "--json", "--quiet", *HEALTH]
# The engine's time divided by memlint's: cold, and cached with one file edited.
TARGETS = {100: (0.8, 1.2), 1000: (1.3, 2.5), 10_000: (2, 8), 100_000: (2.5, 10)}
# The time on a damaged workspace, or on branches, divided by that on a healthy folder.
MOST_SLOWDOWN = 1.5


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
        table(["Workspace", "Engine", "Cold", "Cached", "Cold over healthy"], bench.shapes(arguments.large))
        table(["Call", "100 entities", f"{arguments.large:,} entities"], bench.calls(arguments.large))
        table(["Editor", "Healthy", "10% damaged"], bench.editing(arguments.large))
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

    def three_ways(self, root: Path, *more: Callable[[], Sample]) -> list[Sample]:
        """The engine, a cold run, and a cached run after one file was edited."""
        edited = next(root.rglob("*.md"), None)

        def cached() -> Sample:
            if edited:
                edited.write_bytes(edited.read_bytes() + b"More.\n")
            return run(memlint(), root)

        return medians(self.runs, partial(run, ENGINE, root), partial(run, memlint("--no-cache"), root), cached, *more)

    def size(self, size: int) -> list[str]:
        root = self.built(size)
        peers = [partial(run, ["rumdl", "check", "--no-cache", "."], root)] if shutil.which("rumdl") else []
        engine, cold, cached, *rumdl = self.three_ways(root, *peers)
        targets = TARGETS.get(size, (None, None))
        ours = [shown(cold), ratio(engine, cold, targets[0]), shown(cached), ratio(engine, cached, targets[1])]
        return [f"{size:,}", shown(engine), *ours, shown(rumdl[0]) if rumdl else "not installed"]

    def shapes(self, size: int) -> Iterable[list[str]]:
        healthy = partial(run, memlint("--no-cache"), self.built(size))
        shapes = {
            "10% damaged": self.built(size, damage=0.1),
            "On git branches": storage.on_branches(self.built(size), self.folder / "branches"),
            "Five mems": self.built(size, mems=5),
            "Fences in half of the sections": self.built(size, fences=0.5),
        }
        for name, root in shapes.items():
            engine, cold, cached, plain = self.three_ways(root, healthy)
            slowdown = cold.seconds / plain.seconds
            yield [
                name,
                *map(shown, (engine, cold, cached)),
                f"{slowdown:.2f}{' (MISSED)' * (slowdown > MOST_SLOWDOWN)}",
            ]

    def calls(self, large: int) -> Iterable[list[str]]:
        """Cached, on a workspace with 10% of its files damaged."""
        roots = [self.built(size, damage=0.1) for size in (100, large)]
        calls: dict[str, Callable[[Path, Path], Sample]] = {
            "One named file": lambda root, file: run(memlint(str(file)), root),
            "Standard input": lambda root, file: run(memlint("--stdin-filename", str(file)), root, stdin=file),
            **{f"`--format {name}`": partial(_in_format, name) for name in FORMATS},
            "`--fix`": partial(_fixing, ["--fix"]),
            "`--fix --unsafe-fixes`": partial(_fixing, ["--fix", "--unsafe-fixes"]),
        }
        for name, call in calls.items():
            samples = medians(self.runs, *(partial(call, root, next(root.rglob("*.md"))) for root in roots))
            yield [name, *(f"{sample.seconds:.3f} s" for sample in samples)]

    def editing(self, size: int) -> Iterable[list[str]]:
        roots = [self.built(size), self.built(size, damage=0.1)]
        for root in roots:
            run(memlint(), root)
        healthy, damaged = (editor.measure(root, 300, self.seed) for root in roots)
        return (
            [key.replace("_", " ").capitalize(), f"{healthy[key]:.0f} ms", f"{damaged[key]:.0f} ms"] for key in healthy
        )

    def others(self, real: list[Path]) -> Iterable[list[str]]:
        archive = storage.as_archive(self.built(1000) / "kb0", self.folder / "thousand.mem")
        for path in (archive, *real):
            if path.is_dir():
                root = storage.as_workspace(path, self.folder / "real" / path.name)
                yield [path.name, *map(shown, self.three_ways(root))]
            else:
                runs = [
                    partial(run, memlint(*option, str(path.resolve())), self.folder) for option in (["--no-cache"], [])
                ]
                yield [path.name, "", *map(shown, medians(self.runs, *runs))]


def _in_format(name: str, root: Path, file: Path) -> Sample:
    return run(memlint("--format", name), root)


def _fixing(options: list[str], root: Path, file: Path) -> Sample:
    """Put the damage back afterwards, and warm the cache again."""
    before = {path: path.read_bytes() for path in root.rglob("*.md")}
    sample = run(memlint(*options), root)
    for path, content in before.items():
        if path.read_bytes() != content:
            path.write_bytes(content)
    storage.let_settle()
    run(memlint(), root)
    return sample


if __name__ == "__main__":
    main()
