"""`python -m memlint`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the current folder first, and a checkout could hold a `click.py`.
    if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    from memlint.cli.main import main

    main()
