"""Compare memlint with the `memstead` on the PATH, on seeded random input: `python -m differential --help`."""

import argparse
import sys

from differential import entities, schemas, workspaces


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("--entities", type=int, default=3000, metavar="N")
    parser.add_argument("--schemas", type=int, default=100, metavar="N")
    parser.add_argument("--workspaces", type=int, default=50, metavar="N", help="workspaces and archives")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    total = 0
    for part in (entities, schemas, workspaces):
        name = part.__name__.rpartition(".")[2]
        count = getattr(arguments, name)
        disagreements = part.run(count, arguments.seed)
        print(*disagreements, f"{name}: {count} tried, {len(disagreements)} disagreements", sep="\n", flush=True)
        total += len(disagreements)
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
