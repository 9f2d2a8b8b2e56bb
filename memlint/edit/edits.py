"""Making many fixes' edits to one text at once."""

from collections.abc import Iterable

from memlint.core.document import Document
from memlint.core.findings import Finding, Span


def apply(document: Document, findings: Iterable[Finding]) -> tuple[str, list[Finding]]:
    """The text with as many of the findings' fixes as do not get in each other's way, and those findings."""
    # Each edit's span and text. One that several fixes share is made once.
    edits: dict[tuple[Span, str], None] = {}
    replaced = bytearray(len(document.text) + 1)
    # Insertions at one offset can only be put in order if they are of one kind, so each remembers its fix's title.
    inserted: dict[int, str] = {}
    applied = []
    for finding in findings:
        assert finding.fix
        new = [pair for edit in finding.fix.edits if (pair := (document.span(edit.place), edit.text)) not in edits]
        if any(_collides(span, finding.fix.title, replaced, inserted) for span, _ in new):
            continue
        for (start, end), _ in new:
            if start == end:
                inserted[start] = finding.fix.title
                replaced[start] |= 2
            else:
                replaced[start:end] = b"\1" * (end - start)
        edits |= dict.fromkeys(new)
        applied.append(finding)
    pieces, position = [], 0
    for (start, end), text in sorted(edits, key=lambda edit: edit[0]):
        pieces += [document.text[position:start], text]
        position = end
    return "".join([*pieces, document.text[position:]]), applied


def touched_text(document: Document, finding: Finding) -> str:
    """What a finding's fix replaces, with the whole of each word that it cuts into."""
    edits = finding.fix.edits if finding.fix else ()
    return " ".join(_whole_words(document.text, document.span(edit.place)) for edit in edits)


def _collides(span: Span, title: str, replaced: bytearray, inserted: dict[int, str]) -> bool:
    """`replaced` has bit 1 set where a character is replaced, and bit 2 where text is inserted before it."""
    start, end = span
    if start == end:
        return inserted.get(start, title) != title or bool(start and replaced[start - 1] & replaced[start] & 1)
    return bool(replaced[start] & 1) or any(replaced[start + 1 : end])


def _whole_words(text: str, span: Span) -> str:
    start, end = span
    while start and text[start - 1].isalnum():
        start -= 1
    while end < len(text) and text[end].isalnum():
        end += 1
    return text[start:end]
