"""A finding's identity, which survives moved lines, reworded prose and a renamed checkout."""

import hashlib
import os
import re
import unicodedata

from memlint.core.findings import Finding

_QUOTED = re.compile(r"`([^`]*)`")
_MARKED_CHARACTERS = 200
# Messages shorten long quotes, at a point that moves with the length of the mem's name.
_QUOTED_CHARACTERS = 32


def fingerprint(finding: Finding, path: str) -> str:
    """A hash of the file's relative `path`, the rule, the marked text and the names that the message quotes.

    The quoted names tell apart findings at one place, such as two missing sections.
    """
    place = finding.place
    end = place.end_column if place.end_line == place.line else len(finding.excerpt) + 1
    marked = finding.excerpt[place.column - 1 : min(end, place.column + _MARKED_CHARACTERS) - 1]
    mem = _mem(finding)
    quoted = {
        name.replace(f"{mem}--", "")[:_QUOTED_CHARACTERS]
        for name in _QUOTED.findall(finding.message)
        if name != mem and not os.path.isabs(name)
    }
    parts = [path, finding.rule, finding.code or "", " ".join(marked.split()), *sorted(quoted)]
    return hashlib.sha256(portable("\0".join(parts)).encode()).hexdigest()[:16]


def portable(text: str) -> str:
    """Text that a file can hold, and that is the same on file systems that compose accents and on those that do not."""
    return unicodedata.normalize("NFC", text).encode(errors="backslashreplace").decode()


def _mem(finding: Finding) -> str:
    """The name of the finding's own mem. It is left out, because a bare mem is named after its folder."""
    return finding.entity.partition("--")[0] if finding.entity else str(finding.details.get("mem", ""))
