"""The rename of a hub beside the engine's, and a check whose dangling links are followed through a long history.

    python -m benchmarks.renaming [--entities 10000] [--referrers 1000] [--commits 10000] [--dangling 100] [--runs 3]

The rename must be twice as fast as `memstead rename`, which is left out if it is not on the PATH. The check may take
twice as long as the same check outside a repository.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.make_mem import make
from benchmarks.timing import Command, measure, memlint
from tests.command import commit, git
from tests.support import memo, write

# Each figure: what was timed, its seconds, and the name and the seconds of the most that it may take.
Figure = tuple[str, float, str, float]


def rename_a_hub(root: Path, entities: int, referrers: int, runs: int) -> Iterator[Figure]:
    make(root, entities - 1)
    files = [file for file in sorted(root.glob("kb0/*.md")) if "\n## Relationships\n" in file.read_text("utf-8")]
    for file in files[:referrers]:
        linked = "\nSee [[hub]].\n\n## Relationships\n- **REFERENCES**: [[hub]]\n"
        file.write_text(file.read_text("utf-8").replace("\n## Relationships\n", linked), "utf-8")
    (root / "kb0/hub.md").write_text(memo("Hub"), "utf-8")
    start_repository(root)

    def restore() -> None:
        git(root, "reset", "--hard")
        git(root, "clean", "--force")

    def restore_and_check() -> None:
        restore()
        subprocess.run(memlint(), cwd=root, capture_output=True, check=True)

    def seconds(arguments: list[str], prepare: Callable[[], None]) -> float:
        [sample] = measure(runs, Command(arguments, root, prepare=prepare))
        if len(git(root, "grep", "--files-with-matches", "See ..centre").stdout.splitlines()) != referrers:
            raise SystemExit(f"{arguments[0]} did not rename every link")
        return sample.seconds

    ours = [memlint()[0], "rename", "entity", "hub", "centre"]
    times = {"cold": seconds([*ours, "--no-cache"], restore), "cached": seconds(ours, restore_and_check)}
    engine = shutil.which("memstead")
    theirs = seconds([engine, "rename", "kb0--hub", "Centre", "--force"], restore) if engine else None
    for label, time in times.items():
        name = f"{label} rename with {referrers} referrers"
        if theirs:
            yield name, time, "half the engine's time", theirs / 2
        else:
            print(f"{name}: {time:.3f} s; memstead is not on the PATH")


def follow_history(root: Path, entities: int, commits: int, dangling: int, runs: int) -> Iterator[Figure]:
    make(root, entities)
    files = sorted(path.relative_to(root).as_posix() for path in root.glob("kb0/*.md"))
    for index in range(dangling):
        write(root, {f"kb0/old-{index}.md": memo(f"Target {index}")})
        write(root, {f"kb0/link-{index}.md": memo(rows=f"- **USES**: [[old-{index}]]")})
    start_repository(root)
    stream = b"".join(history(root, files, commits, dangling))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream, check=True)
    git(root, "reset", "--hard")
    git(root, "gc")
    plain = shutil.copytree(root, root.with_name("plain"), ignore=shutil.ignore_patterns(".git"))

    report = subprocess.run(memlint("--format", "json"), cwd=root, capture_output=True, check=False).stdout
    followed = sum("; it was " in finding["message"] for finding in json.loads(report)["findings"])
    if followed != dangling:
        raise SystemExit(f"only {followed} of {dangling} targets were traced")
    for label, options in (("cold", ["--no-cache"]), ("cached", [])):
        with_git, without = measure(runs, Command(memlint(*options), root), Command(memlint(*options), plain))
        name = f"{label} check with {dangling} targets gone in the course of {commits} commits"
        yield name, with_git.seconds, "twice the time without git", 2 * without.seconds


def history(root: Path, files: list[str], commits: int, dangling: int) -> Iterator[bytes]:
    """A stream for `git fast-import`. Half of the targets are renamed and half deleted, each in a commit of its own."""
    rng = random.Random(1)
    targets = {number: index for index, number in enumerate(rng.sample(range(1, commits), dangling))}
    for number in range(commits):
        yield b"commit refs/heads/main\ncommitter T <t@example.invalid> %d +0000\ndata 0\n" % (1_800_000_000 + number)
        if number == 0:
            yield b"from refs/heads/main^0\n"
        elif number in targets and targets[number] % 2:
            yield b"D kb0/old-%d.md\n" % targets[number]
        elif number in targets:
            yield b"R kb0/old-%d.md kb0/new-%d.md\n" % (targets[number], targets[number])
        else:
            file = rng.choice(files)
            yield written(file, (root / file).read_text("utf-8").replace("\n# ", f"\n# Edit {number} of ", 1))


def written(path: str, text: str) -> bytes:
    content = text.encode()
    return b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(content), content)


def start_repository(root: Path) -> None:
    git(root, "init", "--initial-branch=main")
    git(root, "config", "gc.auto", "0")
    commit(root)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"entities": 10_000, "referrers": 1000, "commits": 10_000, "dangling": 100, "runs": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default, metavar="N")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        os.environ["MEMLINT_CACHE_DIR"] = str(top / "cache")
        figures = [
            *rename_a_hub(top / "hub", given.entities, given.referrers, given.runs),
            *follow_history(top / "history", given.entities, given.commits, given.dangling, given.runs),
        ]
    for name, seconds, yardstick, most in figures:
        print(f"{name}: {seconds:.3f} s; {yardstick}: {most:.3f} s; {'met' if seconds <= most else 'missed'}")
    return 0 if all(seconds <= most for _, seconds, _, most in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
