"""Making many fixes' edits to one text at once."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from memlint.core.document import Document
from memlint.core.findings import Fix, Span

_Replacement = tuple[Span, str]


class Applied(NamedTuple):
    text: str
    # The fixes that did not get in each other's way, and where in the new text the edits of each now stand.
    fixes: list[Fix]
    spans: list[list[Span]]


def apply(document: Document, fixes: Iterable[Fix]) -> Applied:
    """Make the edits that the fixes have for this document. An edit that several share is made once."""
    taken = _Taken(len(document.text))
    made: list[tuple[Fix, list[_Replacement]]] = []
    for fix in fixes:
        own = [(document.span(edit.place), edit.text) for edit in fix.edits if edit.place.path == document.path]
        if not _overlap(own) and taken.take(own):
            made.append((fix, own))
    pieces, position, length = [], 0, 0
    landed: dict[_Replacement, Span] = {}
    for (start, end), text in sorted(taken.replacements, key=lambda replacement: replacement[0]):
        pieces += [document.text[position:start], text]
        length += start - position + len(text)
        landed[(start, end), text] = (length - len(text), length)
        position = end
    text = "".join([*pieces, document.text[position:]])
    return Applied(text, [fix for fix, _ in made], [[landed[one] for one in own] for _, own in made])


def _overlap(replacements: list[_Replacement]) -> bool:
    return any(first[1] > second[0] for first, second in pairwise(sorted(span for span, _ in replacements)))


class _Taken:
    """The parts of a text that edits have laid claim to."""

    def __init__(self, length: int) -> None:
        self.replacements: dict[_Replacement, None] = {}
        self._replaced = bytearray(length + 1)
        self._inserted = bytearray(length + 1)
        # Insertions at one offset can be put in order only if they go under the same headings.
        self._headings: dict[int, tuple[str, ...]] = {}

    def take(self, replacements: list[_Replacement]) -> bool:
        new = [one for one in replacements if one not in self.replacements]
        headings = tuple(text for _, text in replacements if text.lstrip().startswith("#") and "\n" not in text.strip())
        if any(self._collides(span, headings) for span, _ in new):
            return False
        for (start, end), _ in new:
            if start == end:
                self._inserted[start] = 1
                self._headings[start] = headings
            else:
                self._replaced[start:end] = b"\1" * (end - start)
        self.replacements.update(dict.fromkeys(new))
        return True

    def _collides(self, span: Span, headings: tuple[str, ...]) -> bool:
        start, end = span
        if start < end:
            return 1 in self._replaced[start:end] or 1 in self._inserted[start + 1 : end]
        is_inside = start > 0 and self._replaced[start - 1] and self._replaced[start]
        return bool(is_inside) or self._headings.get(start, headings) != headings
