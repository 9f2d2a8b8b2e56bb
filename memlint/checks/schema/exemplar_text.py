"""What the engine refuses in the text of an entity that it is asked to create, as an exemplar's is."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memlint.checks.strict_links import bare_name, is_valid_name
from memlint.core.findings import quote
from memlint.core.whitespace import SPACE
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.markdown import code

# The mem in which the engine tries out exemplars.
MEM = "exemplar"
_LONGEST_ID = 200
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Flaw(NamedTuple):
    # The piece of the text to point at, if there is one.
    piece: str
    reason: str
    help: str


def title_flaw(title: str) -> Flaw | None:
    if _CONTROL.search(title.strip(SPACE)):
        return Flaw("", "its title contains a line break, tab or other control character", "write it on one line")
    if not (slug := ids.slug(title)):
        return Flaw("", "its title has no letter or digit to make an id of", "give it a title in words")
    if len(f"{MEM}--{slug}") > _LONGEST_ID:
        return Flaw("", f"its title makes an id of over {_LONGEST_ID} characters", "shorten the title")
    return None


def section_flaws(text: str, declared_headings: Collection[str] | None) -> Iterator[Flaw]:
    """The catch-all section alone may hold a `##` heading, unless it is declared; for any other, give None."""
    if control := _CONTROL.search(text.replace("\n", "").replace("\t", "")):
        yield Flaw("", f"its text contains the control character U+{ord(control[0]):04X}", "remove the character")
        return
    text = blanked = text.strip(SPACE)
    if code.has_fence(text):
        from memlint.markdown import parser as markdown

        blocks = markdown.blocks(text)
        blanked = code.blank(text, blocks.code)
        for fence in blocks.fences:
            if not fence.closed:
                yield Flaw("", "a code fence in its text is not closed", f"close it with a line of {fence.marker}")
    lines = text.split("\n")
    has_body = _has_body(lines)
    for line, visible in zip(lines, blanked.split("\n"), strict=True):
        if not re.match("##? .", visible):
            continue
        if declared_headings is None or line.startswith("# ") or line[3:] in declared_headings:
            yield Flaw(line, f"{quote(line)} would be read as a new title or section", "make it a `###` heading")
        elif not has_body[line]:
            yield Flaw(line, f"the heading {quote(line)} has no text under it", "add text, or remove the heading")


def _has_body(lines: list[str]) -> dict[str, bool]:
    """Whether text follows each line before a `##` heading does. Of equal lines, the engine looks at the first."""
    has_body, follows = {}, False
    for line in reversed(lines):
        has_body[line] = follows
        if line.strip(SPACE):
            follows = not line.startswith("## ")
    return has_body


def links(text: str) -> Iterator[tuple[str, str | None]]:
    """Each link as written, and the id that it names, if the engine can write such a link."""
    for match in LINK.finditer(code.without_code(text) if "[[" in text else ""):
        if match[2]:
            yield match[0], _strict_target(match[1])


def _strict_target(link: str) -> str | None:
    name = bare_name(re.sub(r"\A(?:\[\[)*", "", link).strip(SPACE))
    return ids.resolve(name, MEM) if is_valid_name(name) else None
