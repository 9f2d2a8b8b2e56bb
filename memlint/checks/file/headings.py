"""Lines that are meant as a title or a section's heading, and that the engine does not read as one."""

import re
from collections.abc import Iterator
from unicodedata import category

from memlint.core.findings import Fault, quote
from memlint.core.words import keeps_words
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.recovery.headings import NearHeading, NearTitle, NoTitle
from memlint.entity.tree import Tree


def malformed_heading(tree: Tree) -> Iterator[Fault]:
    yield from (_near_heading(tree, near) for near in tree.of(NearHeading))
    for heading, title in tree.of(NearTitle):
        line = tree.source(heading.span)
        # `#word` may be a tag, and a line in bold or at another level may be anything.
        safe = heading.level == 1 and not re.match(r"\s*#\w+\s*$|\s*<", line)
        yield tree.fault(
            heading.span,
            f"the engine does not read {quote(line)} as the title, and drops it",
            help=f"write {quote(f'# {title}', 200)}",
            fix=tree.fix("make it the title", (heading.span, f"# {title}"), safe=safe),
        )


def missing_title(tree: Tree) -> Iterator[Fault]:
    for _ in tree.of(NoTitle):
        if title := tree.parsed.title:
            span, source = title, f"takes {quote(tree.source(title))} from inside a section"
        else:
            span, source = tree.line_span(tree.preamble[1]), "uses the file's name"
        message = f"there is no title before the first section, so the engine {source}"
        yield tree.fault(span, message, help="add a line `# Title` below the front matter")


def _near_heading(tree: Tree, near: NearHeading) -> Fault:
    heading = near.heading
    right = f"## {tree.heading_for(near.key)}"
    line = tree.source(tree.line_span(heading.span[0]))
    # A number or a picture before the name goes to no other place, so dropping it is not safe.
    markup = "h2" if line.lstrip().startswith("<") else ""
    same_words = keeps_words(tree.source(heading.span), f"{right} {markup}")
    safe = heading.level == 2 and same_words and not any(category(character) == "So" for character in heading.text)
    return tree.fault(
        heading.span,
        f"the engine does not read {quote(line)} as the heading `{right}`, so {_effect(tree, near)}",
        help=f"write `{right}`",
        fix=tree.fix(f"write `{right}`", (heading.span, right), safe=safe, spare=markup),
    )


def _effect(tree: Tree, near: NearHeading) -> str:
    if near.key == RELATIONSHIPS:
        return "the rows below it make no relations"
    if near.section:
        return f"it files the text below under `## {tree.layout.catch_all.heading}`"
    if tree.is_prose(near.heading.span[0]):
        return "it joins the text below to the section above"
    return "it drops the text below"
