"""Linting and repairing one entity, `pot.md`, among a few healthy ones."""

import re

from tests.command import check
from tests.support import memo, workspace

KETTLE = "- **USES**: [[kettle]]\n"
HEALTHY = memo(rows=KETTLE)
NEIGHBOURS = {f"{name}.md": memo(name) for name in ("kettle", "teapot", "tea-cosy", "tools/whisk")}


def findings(root, *options):
    """The errors and warnings."""
    done = check(root, "--format", "json", *options)
    assert not done.err
    return [finding for finding in done.json["findings"] if finding["severity"] != "note"]


def lint(root, text):
    """Each finding's rule and line."""
    workspace(root, {**NEIGHBOURS, "pot.md": text})
    return [(finding["rule"], finding["line"]) for finding in findings(root)]


def repair(root, text):
    """The least flag that leaves nothing to report (`safe`, `unsafe` or None), and the text after it."""
    workspace(root, {**NEIGHBOURS, "pot.md": text})
    for grade, flags in (("safe", ["--fix"]), ("unsafe", ["--fix", "--unsafe-fixes"])):
        left = findings(root, *flags)
        fixed = (root / "pot.md").read_bytes()
        assert findings(root, *flags) == left
        assert (root / "pot.md").read_bytes() == fixed
        if not left:
            return grade, fixed.decode()
    return None, fixed.decode()


def crlf(text):
    return re.sub(r"\r?\n", "\r\n", text)
