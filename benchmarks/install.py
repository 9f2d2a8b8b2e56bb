"""The Action from nothing to its annotations, beside an install with pip: `python -m benchmarks.install`."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
# Both sides run on the Python that this virtualenv was made from, as on a fresh runner.
_PYTHON_FOLDER = Path(sys.base_prefix, "bin")
_ENVIRONMENT = os.environ | {"PATH": f"{_PYTHON_FOLDER}{os.pathsep}{os.environ['PATH']}", "PIP_NO_CACHE_DIR": "1"}


def install_with_pip(folder: Path) -> None:
    subprocess.run(["python3", "-m", "venv", folder], env=_ENVIRONMENT, check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", REPOSITORY], env=_ENVIRONMENT, check=True)


def run_the_action(folder: Path) -> None:
    runner = {"GITHUB_ACTION_PATH": str(REPOSITORY), "RUNNER_TEMP": str(folder), "MEMLINT_CACHE_DIR": str(folder)}
    done = subprocess.run(
        ["bash", REPOSITORY / "scripts/action.sh"],
        cwd=REPOSITORY / "examples/kitchen",
        env=_ENVIRONMENT | runner,
        stdout=subprocess.PIPE,
        text=True,
    )
    if "::error file=" not in done.stdout:
        raise SystemExit(f"the Action wrote no annotation: {done.stdout}")


def seconds(job: Callable[[Path], None]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        job(Path(folder))
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.install", description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    # They take turns, so that a busy moment slows both alike.
    rounds = [(seconds(install_with_pip), seconds(run_the_action)) for _ in range(parser.parse_args().runs)]
    pip, action = map(statistics.median, zip(*rounds, strict=True))
    print(f"venv and pip: {pip:.1f} s. The Action: {action:.1f} s, or {action / pip:.0%} of that; the target is 50%.")
    if action > pip / 2:
        sys.exit(1)


if __name__ == "__main__":
    main()
