"""The nearest valid name for a misspelt one."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlint.core.words import keeps_words


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The engine's suggestion: the first candidate at the least edit distance, if that is at most half the name."""
    if not (others := [candidate for candidate in candidates if candidate != name]):
        return None
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import extractOne

    best = extractOne(name, others, scorer=Levenshtein.distance, score_cutoff=max(1, len(name) // 2))
    return best[0] if best else None


def distance(first: str, second: str) -> int:
    """How many slips of the finger lie between two names. Swapping two letters is one."""
    from rapidfuzz.distance import OSA

    return OSA.distance(first, second)


class Match(NamedTuple):
    name: str
    # Whether it is another spelling of the same name, and not merely a similar one.
    is_same: bool


def best_match(text: str, names: Sequence[str]) -> Match | None:
    same = [name for name in names if _bare(name) == _bare(text)]
    name = same[0] if same else nearest(text, names) or nearest(text.lower(), names)
    return Match(name, len(same) == 1 and keeps_words(text, name)) if name is not None and text else None


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name
