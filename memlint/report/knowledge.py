"""What a change does to the knowledge, as text, JSON or markdown."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from memlint.core.findings import quote
from memlint.core.printable import dump, printable
from memlint.merge.differences import ACTIONS, Difference
from memlint.merge.outcome import from_first_difference
from memlint.report.escape import for_log
from memlint.report.github import code

_VERSION = 1
_QUOTED = 120
_NOTHING = "The knowledge is unchanged."


def text(differences: Sequence[Difference]) -> str:
    lines = []
    for action, group in groupby(differences, lambda difference: difference.action):
        lines += [f"{action.capitalize()}:", *(f"  {one.entity}: {_in_words(one, _quoted)}" for one in group), ""]
    return for_log("".join(f"{printable(line)}\n" for line in [*lines, _totals(differences)]))


def json(differences: Sequence[Difference]) -> str:
    listed = [
        {"action": one.action, "kind": one.kind, "entity": one.entity, "name": one.name, "old": one.old, "new": one.new}
        for one in differences
    ]
    counts = Counter(one.action for one in differences)
    return (
        dump({"version": _VERSION, "changes": listed, "summary": {action: counts[action] for action in ACTIONS}}) + "\n"
    )


def markdown(differences: Sequence[Difference], most_bytes: int | None = None) -> str:
    """Past `most_bytes` the rest is only counted."""
    parts = [f"## Changes to the knowledge\n\n{_totals(differences)}\n"]
    size = len(parts[0])
    for index, item in enumerate(_markdown_items(differences)):
        size += len(item.encode())
        if most_bytes is not None and size > most_bytes:
            parts.append(f"\n`memlint diff` lists the other {len(differences) - index:,}.\n")
            break
        parts.append(item)
    return "".join(parts)


def _markdown_items(differences: Sequence[Difference]) -> Iterator[str]:
    for action, group in groupby(differences, lambda difference: difference.action):
        heading = f"\n### {action.capitalize()}\n\n"
        for one in group:
            yield f"{heading}- {code(one.entity)}: {_in_words(one, _as_code)}\n"
            heading = ""


def _totals(differences: Sequence[Difference]) -> str:
    sentences = []
    for action, group in groupby(differences, lambda difference: difference.action):
        kinds = Counter(one.kind for one in group)
        sentences.append(f"{action.capitalize()} {', '.join(_counted(*pair) for pair in kinds.items())}.")
    return " ".join(sentences) or _NOTHING


def _counted(kind: str, number: int) -> str:
    plural = "entities" if kind == "entity" else f"{kind}s"
    return f"{number:,} {kind if number == 1 else plural}"


def _in_words(difference: Difference, show: Callable[[str], str]) -> str:
    """`show` sets each piece of the user's text apart from our words."""
    action, kind, _, name, old, new = difference
    old, new = old or "", new or ""
    if action == "renamed":
        return f"{kind} {show(old)} is now {show(new)}"
    subject: str = kind
    if kind == "passage" and name:
        subject = f"passage of {show(name)}"
    elif name and (kind, name) != ("tag", "tags"):
        subject = f"{kind} {show(name)}"
    if action == "changed" and kind == "section" and old.split() == new.split():
        return f"{subject} in how its items are nested"
    if action == "changed":
        before, after = (show(text) if text else "nothing" for text in from_first_difference(old, new))
        return f"{subject} from {before} to {after}"
    return f"{subject} {show(old or new)}" if old or new else subject


def _quoted(text: str) -> str:
    return quote(text, _QUOTED)


def _as_code(text: str) -> str:
    return code(_quoted(text).removeprefix("`").removesuffix("`"))
