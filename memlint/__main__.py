"""`python -m memlint`."""

from memlint.cli.main import main

if __name__ == "__main__":
    main()
