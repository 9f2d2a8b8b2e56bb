"""The list that the editor shows. An item replaces only the word that is being typed."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lsprotocol import types

from memlint.core.findings import Span
from memlint.lsp.cursor import Cursor

_MOST_ITEMS = 100
_WORD_END = re.compile(r"[^\w-]")


class Choice(NamedTuple):
    label: str
    text: str
    detail: str = ""


def abbreviates(typed: str, label: str) -> bool:
    """Whether the label has all the typed characters in their order, so that putting it in their place loses none."""
    remaining = iter(label.casefold())
    return all(character in remaining for character in typed.casefold())


def narrowed(typed: str, choices: Iterable[Choice]) -> Iterator[Choice]:
    """Editors narrow the list too, but some only by the last word, while an item replaces all that was typed."""
    return (choice for choice in choices if abbreviates(typed.lstrip(), choice.label))


def items_for(
    cursor: Cursor, kind: types.CompletionItemKind, span: Span, choices: Iterable[Choice]
) -> list[types.CompletionItem]:
    """There are none once a choice has been typed in full, so that the list closes and Enter starts a new line."""
    first = list(islice(choices, _MOST_ITEMS))
    typed = cursor.reading.source(span).rstrip("]* ").lstrip()
    # The cursor may be in the middle of the word, too.
    word = cursor.reading.source((span[0], cursor.offset)).lstrip()
    whole_word = word + _WORD_END.split(cursor.after, maxsplit=1)[0] if word else ""
    if any(choice.label in (typed, whole_word) for choice in first):
        return []
    replaced = cursor.text.range(span)
    return [
        types.CompletionItem(
            choice.label, kind=kind, detail=choice.detail or None, text_edit=types.TextEdit(replaced, choice.text)
        )
        for choice in first
    ]
