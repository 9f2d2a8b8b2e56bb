"""The list that the editor shows. An item replaces only the word that is being typed."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lsprotocol import types

from memlint.core.findings import Span
from memlint.lsp.cursor import Cursor

_MOST_ITEMS = 100


class Choice(NamedTuple):
    label: str
    text: str
    detail: str = ""


def items_for(
    cursor: Cursor, kind: types.CompletionItemKind, span: Span, choices: Iterable[Choice]
) -> list[types.CompletionItem]:
    """There are none once a choice has been typed in full, so that the list closes and Enter starts a new line."""
    first = list(islice(choices, _MOST_ITEMS))
    typed = cursor.reading.source(span).rstrip("]* ").lstrip()
    if any(choice.label == typed for choice in first):
        return []
    replaced = cursor.text.range(span)
    return [
        types.CompletionItem(
            choice.label, kind=kind, detail=choice.detail or None, text_edit=types.TextEdit(replaced, choice.text)
        )
        for choice in first
    ]
