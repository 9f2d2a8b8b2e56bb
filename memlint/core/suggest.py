"""The nearest valid name for a misspelt one."""

from collections.abc import Iterable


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
