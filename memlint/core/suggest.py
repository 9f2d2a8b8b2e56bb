"""The nearest valid name for a misspelt one."""

from collections.abc import Iterable, Sequence


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The engine's suggestion: the first candidate at the least edit distance, if that is at most half the name."""
    if not (others := [candidate for candidate in candidates if candidate != name]):
        return None
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import extractOne

    best = extractOne(name, others, scorer=Levenshtein.distance, score_cutoff=max(1, len(name) // 2))
    return best[0] if best else None


def within_slips(name: str, candidates: Sequence[str], most: int) -> list[tuple[int, int]]:
    """The distance and index of each candidate that is at most so many slips away. Swapping two letters is one."""
    if not candidates:
        return []
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    found = extract(name, candidates, scorer=OSA.distance, score_cutoff=most, limit=None)
    return [(steps, index) for _, steps, index in found]
