"""The labels of footnotes and reference links, which tie together passages that lie far apart."""

import re
from collections import Counter
from collections.abc import Iterable

from memlint.merge.blocks import Block
from memlint.merge.versions import Versions

_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]++)\]:(.*)", re.MULTILINE)
_MENTION = re.compile(r"\[([^\[\]\n]++)\]")


class Labels:
    def __init__(self, sections: Iterable[Versions[list[Block]]]) -> None:
        """It takes the sections that a side changed."""
        base, ours, theirs = defined = Versions[dict[str, str]]({}, {}, {})
        for section in sections:
            for definitions, blocks in zip(defined, section, strict=True):
                definitions.update(_definitions(blocks))
        new_on_both = (ours.keys() & theirs.keys()) - base.keys()
        disputed = {label for label in new_on_both if ours[label] != theirs[label]}
        # The labels that a side's new text cannot use without coming to cite another source, or none.
        self._barred = disputed | _withdrawn(base, theirs, ours), disputed | _withdrawn(base, ours, theirs)

    def clash_in(self, section: Versions[list[Block]]) -> bool:
        for barred, side in zip(self._barred, section[1:], strict=True):
            if barred and not barred.isdisjoint(_mentions(side) - _mentions(section.base)):
                return True
        return False


def _withdrawn(base: dict[str, str], side: dict[str, str], other: dict[str, str]) -> set[str]:
    """The labels that one side alone removed, or whose source it gave another label."""
    sources = set(side.values())
    changed = (label for label, source in base.items() if other.get(label) == source != side.get(label))
    return {label for label in changed if label not in side or base[label] in sources}


def _definitions(blocks: list[Block]) -> dict[str, str]:
    paragraphs = "".join(block.text for block in blocks if block.kind == "paragraph")
    return {label.lower(): source.strip() for label, source in _DEFINITION.findall(paragraphs)}


def _mentions(blocks: list[Block]) -> Counter[str]:
    return Counter(label.lower() for block in blocks for label in _MENTION.findall(block.text))
