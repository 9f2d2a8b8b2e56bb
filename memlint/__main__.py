"""`python -m memlint`."""

from memlint.cli import main

if __name__ == "__main__":
    main()
