"""Linting and repairing one entity, `pot.md`, among a few healthy ones."""

import re

from memlint.core.document import Document
from memlint.core.findings import Place
from tests.command import check
from tests.support import memo, workspace

KETTLE = "- **USES**: [[kettle]]\n"
HEALTHY = memo(rows=KETTLE)
NEIGHBOURS = {f"{name}.md": memo(name) for name in ("kettle", "teapot", "tea-cosy", "tools/whisk")}


def findings(root, *options):
    """The errors and warnings."""
    done = check(root, "--format", "json", *options)
    assert done.code in (0, 1) and "internal error" not in done.err, done.err
    return [finding for finding in done.json["findings"] if finding["severity"] != "note"]


def lint(root, text):
    """Each finding's rule and line."""
    workspace(root, {**NEIGHBOURS, "pot.md": text})
    return [(finding["rule"], finding["line"]) for finding in findings(root)]


def repair(root, text):
    """The least grade that leaves nothing to report (`safe`, `unsafe`, `suggestion` or None), and the text after it."""
    workspace(root, {**NEIGHBOURS, "pot.md": text})
    for grade, flags in (("safe", ["--fix"]), ("unsafe", ["--fix", "--unsafe-fixes"])):
        left = findings(root, *flags)
        fixed = (root / "pot.md").read_bytes()
        assert findings(root, *flags) == left
        assert (root / "pot.md").read_bytes() == fixed
        if not left:
            return grade, fixed.decode()
    if left[0]["suggestions"]:
        (root / "pot.md").write_bytes(with_edits(root, left[0]["suggestions"][0]["edits"]))
        if not findings(root, "--fix"):
            return "suggestion", (root / "pot.md").read_bytes().decode()
    return None, fixed.decode()


def with_edits(root, edits):
    """A file's bytes after the edits of a JSON report."""
    document = Document("", (root / edits[0]["path"]).read_text(encoding="utf-8"))
    text = document.text
    for edit in reversed(edits):
        start, end = document.span(Place("", *(edit[key] for key in Place._fields[1:])))
        text = text[:start] + edit["text"] + text[end:]
    return text.encode()


def crlf(text):
    return re.sub(r"\r?\n", "\r\n", text)
