"""The entries of a version 1 baseline, whose fingerprints hashed the names that a message quoted.

Messages have been reworded since. Each entry stores its own, so the old fingerprint can still be worked out.
"""

import os
import re
from collections.abc import Mapping
from itertools import product

from memlint.checks.table import RULES
from memlint.config.fingerprint import hash_of, portable
from memlint.core.findings import Finding

_MARKED_CHARACTERS = 200
_QUOTED_CHARACTERS = 32
_NO_ENTITY = ("stray-file", "malformed-front-matter", "unreadable-file")

# The message of each entry: by path and rule, and then by fingerprint.
Messages = Mapping[tuple[str, str], Mapping[str, str]]


def old_fingerprint(finding: Finding, path: str, message: str) -> str:
    """What version 1 made of a finding, had its message been this one."""
    place = finding.place
    end = place.end_column if place.end_line == place.line else len(finding.excerpt) + 1
    marked = finding.excerpt[place.column - 1 : min(end, place.column + _MARKED_CHARACTERS) - 1]
    return hash_of(
        [path, finding.rule, finding.code or "", " ".join(marked.split()), *sorted(_quoted(message, finding))]
    )


def find_entry(finding: Finding, path: str, messages: Messages) -> tuple[str, str] | None:
    """The rule and the fingerprint under which a finding was recorded."""
    own = messages.get((path, finding.rule), {})
    if own and (unchanged := old_fingerprint(finding, path, finding.message)) in own:
        return finding.rule, unchanged
    for fingerprint, message in own.items():
        if old_fingerprint(finding, path, message) == fingerprint and _is_about_the_same(finding, message):
            return finding.rule, fingerprint
    # Before a rule named this cause, what follows from it was reported at the same place.
    for rule in finding.stands_for:
        forms = [finding._replace(rule=rule, code=code) for code in (None, *RULES[rule].codes)]
        for fingerprint, message in messages.get((path, rule), {}).items():
            if any(old_fingerprint(form, path, message) == fingerprint for form in forms):
                return rule, fingerprint
    return _entry_for_the_whole_file(finding, path, messages)


def _entry_for_the_whole_file(finding: Finding, path: str, messages: Messages) -> tuple[str, str] | None:
    """Version 1 knew fewer reasons why a file is no entity. It marked the first line, or else that of the type."""
    if finding.rule not in _NO_ENTITY or finding.place.line != 1:
        return None
    lines = [finding.excerpt, *re.findall(r"(?m)^[ \t]*type:[^\r\n]*", finding.stake)[:1]]
    for rule, line in product(_NO_ENTITY, lines):
        whole_line = finding.place._replace(column=1, end_line=1, end_column=len(line) + 1)
        form = finding._replace(rule=rule, place=whole_line, excerpt=line)
        for fingerprint, message in messages.get((path, rule), {}).items():
            if old_fingerprint(form, path, message) == fingerprint:
                return rule, fingerprint
    return None


def _is_about_the_same(finding: Finding, message: str) -> bool:
    """Two faults can mark the same text, as two missing sections do. Then each message names what the other lacks."""
    old, new = _quoted(message, finding), _quoted(finding.message, finding)
    facts = portable(f"{finding.message} {finding.stake} {finding.excerpt} {list(finding.details.values())}")
    return new <= old or all(_is_named_in(facts, name) for name in old - new)


def _is_named_in(text: str, name: str) -> bool:
    if len(name) == _QUOTED_CHARACTERS:
        return name in text
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def _quoted(message: str, finding: Finding) -> set[str]:
    """The mem's own name was left out, because a bare mem is named after its folder."""
    mem = finding.entity.partition("--")[0] if finding.entity else str(finding.details.get("mem", ""))
    names = (name for name in re.findall(r"`([^`]*)`", message) if name != mem and not os.path.isabs(name))
    return {name.replace(f"{mem}--", "")[:_QUOTED_CHARACTERS] for name in names}
