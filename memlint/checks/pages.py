"""The rules' pages: a `# name` title, a summary paragraph, then prose and examples."""

import os
from typing import NamedTuple

from memlint.errors import UsageError

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# A wheel holds the pages inside the package. A checkout, and so an editable install, holds them beside it.
_FOLDERS = (os.path.join(_PACKAGE, "rules"), os.path.join(os.path.dirname(_PACKAGE), "rules"))


class Page(NamedTuple):
    # The first paragraph, on one line.
    summary: str
    # All that follows the title.
    body: str


def page(rule: str) -> Page:
    for folder in _FOLDERS:
        if os.path.isfile(path := os.path.join(folder, f"{rule}.md")):
            with open(path, encoding="utf-8") as file:
                body = file.read().partition("\n")[2].strip("\n")
            return Page(" ".join(body.partition("\n\n")[0].split()), body + "\n")
    raise UsageError(f"the page of `{rule}` is missing from this installation; install memlint again")
