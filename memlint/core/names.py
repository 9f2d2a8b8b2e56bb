"""When two names are the same, and when one is merely like another. Likeness never makes a repair."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from memlint.core.suggest import within_slips

# Starts of words, and whole words, that turn a name into its opposite.
_PREFIXES = frozenset({"", "a", "anti", "de", "dis", "en", "ex", "il", "im", "in", "ir", "non", "post", "pre", "un"})
_NEGATIONS = frozenset({"anti", "never", "no", "non", "not", "without"})


class Match(NamedTuple):
    name: str
    # Whether it is another spelling of the same name, and not merely a similar one.
    is_same: bool


def canonical(name: str) -> str:
    """One spelling for names that differ only in case, Unicode form, or the space, `_` or `-` between words."""
    lowered = normalize("NFC", name.strip()).lower()
    # The pattern is slow, and most names are in this spelling already.
    if "--" not in lowered and lowered.replace("-", "").isalnum():
        return lowered
    return re.sub(r"(?<=[^\s_-])[\s_-]++(?=.)", "-", lowered)


# The same known names are compared with one misspelling after another.
_known_spelling = lru_cache(maxsize=2**16)(canonical)


def same_name(text: str, names: Iterable[str]) -> str | None:
    """The one name that the text spells."""
    wanted = canonical(text)
    same = [name for name in names if _known_spelling(name) == wanted]
    return same[0] if len(same) == 1 else None


def similar(text: str, names: Iterable[str]) -> str | None:
    """The nearest name that may be a slip of the finger away, and that says no other number and not the opposite."""
    wanted = canonical(text)
    most = max(1, len(wanted) // 3)
    candidates = [name for name in names if abs(len(name) - len(wanted)) <= most and name != text]
    spellings = list(map(_known_spelling, candidates))
    near = [(steps, spellings[index], candidates[index]) for steps, index in within_slips(wanted, spellings, most)]
    for steps, spelling, name in sorted(near):
        if steps < len(wanted) and not _contradicts(wanted, spelling):
            return name
    return None


def best_match(text: str, names: Sequence[str]) -> Match | None:
    if name := same_name(text, names):
        return Match(name, True)
    name = similar(text, names)
    return Match(name, False) if name else None


def _contradicts(one: str, other: str) -> bool:
    if _numbers(one) != _numbers(other):
        return True
    ours, theirs = set(re.split("[-/]", one)), set(re.split("[-/]", other))
    if not _NEGATIONS.isdisjoint(ours ^ theirs):
        return True
    return any(_are_opposites(word, rival) for word in ours - theirs for rival in theirs - ours)


@lru_cache(maxsize=2**12)
def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", name)


def _are_opposites(one: str, other: str) -> bool:
    stems = (one.removeprefix(prefix) for prefix in _PREFIXES if one.startswith(prefix))
    return any(len(stem) >= 3 and other.endswith(stem) and other.removesuffix(stem) in _PREFIXES for stem in stems)
