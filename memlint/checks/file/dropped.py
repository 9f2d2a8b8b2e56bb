"""Text that the engine drops and that no other rule explains."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.findings import Fault, Fix, Span, quote
from memlint.entity import ids
from memlint.entity.recovery.passages import DroppedLabel, DroppedPassage
from memlint.entity.tree import Tree

_REASONS = {
    "front matter": "front matter holds only `key: value` lines",
    "preamble": "only the title may stand before the first section",
    "empty section": "the section is empty and not declared",
    "relationships": "`## Relationships` holds only rows",
}
# A row that is struck out, quoted, ticked, commented out or in code was put aside on purpose.
_SET_ASIDE = r"(?m)~~|<!--|```|^[ \t]*+(?:>|[-*+] \[[ xX]\]|[ -]*+`)"


def dropped_text(tree: Tree) -> Iterator[Fault]:
    advice = f"{repairs.catch_all_advice(tree)}, or delete it"
    for span, where in tree.of(DroppedPassage):
        text = tree.source(span)
        message = f"the engine drops {quote(text)}: {_REASONS[where]}"
        if where == "front matter":
            # In the body a comment's hash would make a heading.
            text = re.sub(r"(?m)^[ \t]*+#+ *", "", text)
        colon = _missing_colon(tree, span)
        help = colon.title if colon else "delete it" if repairs.is_punctuation(text) else advice
        yield tree.fault(span, message, help=help, fix=colon or _rescue(tree, span, text), dropped=True)
    for span, row in tree.of(DroppedLabel):
        text = tree.source(span)
        fix = repairs.move_to_catch_all(tree, (span, ""), f"{ids.link_to(row.target, tree.mem)}: {text[1:]}")
        message = f"the engine drops {quote(text)}: a row keeps no label or anchor"
        yield tree.fault(span, message, help=advice, fix=fix, dropped=True)


def _missing_colon(tree: Tree, span: Span) -> Fix | None:
    match = re.fullmatch(r"(\w+)( *[=：] *| +)\S.*", tree.source(span)) if span[0] < tree.preamble[0] else None
    if not match or match[1] not in tree.layout.fields or match[1] in tree.parsed.values:
        return None
    gap = (span[0] + match.start(2), span[0] + match.end(2))
    return tree.fix(f"write a colon after `{match[1]}`", (gap, ": "))


def _rescue(tree: Tree, span: Span, text: str) -> Fix | None:
    # Text on a line of its own goes with its line, and other text leaves its neighbours where they are.
    ends_line = not tree.text[span[1] : tree.line_span(span[1])[1]].strip()
    removal = repairs.cut(tree, span) if ends_line else (span, "")
    if repairs.is_punctuation(text):
        return tree.fix("delete it", removal, safe=True)
    # In a section its link would be live, and would gain a row.
    if "[[" in text and re.search(_SET_ASIDE, text):
        return None
    return repairs.move_to_catch_all(tree, removal, text)
