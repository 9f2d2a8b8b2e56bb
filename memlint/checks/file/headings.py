"""Lines that are meant as a title or a section's heading, and that the engine does not read as one."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.effects import held_back
from memlint.checks.wording import did_you_mean, to_type, unseen
from memlint.core.findings import Fault, quote
from memlint.core.names import canonical
from memlint.entity import ids
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.recovery.frames import frame_at, heads_what_follows, parent_item
from memlint.entity.recovery.headings import NearHeading, NearTitle, NoTitle, hides_a_title
from memlint.entity.recovery.outlines import Outline
from memlint.entity.recovery.wrappers import Wrapped
from memlint.entity.tree import Tree


def malformed_heading(tree: Tree) -> Iterator[Fault]:
    yield from (_near_heading(tree, near) for near in tree.of(NearHeading))
    for heading, title in tree.of(NearTitle):
        line = tree.source(heading.span)
        # `#Word` may be a tag, and a line in bold or at another level may be anything.
        safe = heading.level == 1 and not re.match(r"\s*(?:#\w|<)", line)
        yield tree.fault(
            heading.span,
            f"the engine does not read {quote(line)} as the title{unseen(line)}, and drops it",
            help=f"write {to_type(f'# {title}')}",
            fix=tree.fix("make it the title", (heading.span, f"# {title}"), safe=safe),
            dropped=True,
        )
    for outline in tree.of(Outline):
        fix = tree.fix("make headings of them", *((span, "") for span in outline.surplus))
        yield tree.fault(
            outline.first_heading,
            "an outliner has put a bullet before each heading, so the engine sees no section and drops all the text",
            help="delete the bullet before each heading, and the indent of the lines below it",
            fix=fix if outline.surplus else None,
            stake=tree.text,
            dropped=True,
        )
    for wrapper, span, edits, _ in tree.of(Wrapped):
        if wrapper == "deeper headings":
            yield tree.fault(
                span,
                "every heading has too many `#`, so the engine sees no title and none of the type's sections",
                help="start the title with `# ` and each section with `## `",
                fix=tree.fix("raise every heading", *edits) if edits else None,
                stake=tree.text,
            )


def missing_title(tree: Tree) -> Iterator[Fault]:
    for _ in tree.of(NoTitle):
        if title := tree.parsed.title:
            span, source = title, f"takes {quote(tree.source(title))} from inside a section"
        else:
            span, source = tree.line_span(tree.preamble[1]), "uses the file's name"
        # That is the title which the engine gives the entity anyway.
        name = ids.path_of(tree.id).rpartition("/")[2]
        start = tree.line_span(tree.parsed.body_start)[1]
        fix = tree.fix("take the file's name for the title", ((start, start), f"\n\n# {name}"))
        yield tree.fault(
            span,
            f"there is no title before the first section, so the engine {source}",
            help=f"add a title below the front matter, such as {to_type(f'# {name}')}",
            fix=fix if tree.typed and not title and not hides_a_title(tree) else None,
        )


def _near_heading(tree: Tree, near: NearHeading) -> Fault:
    heading = near.heading
    name = tree.heading_for(near.key)
    line = tree.source(tree.line_span(heading.span[0]))
    # Within a section the engine keeps such a line whole, and only a hash in the wrong place is sure to be a slip.
    is_in_prose = tree.is_prose(heading.span[0]) and not near.section
    is_slip = re.match(r"\s*##", line) and (near.key == RELATIONSHIPS or near.key not in tree.first_sections)
    # Within a list item or an element it may be an example of a heading.
    is_nested = line[0].isspace() and bool(parent_item(tree, heading.span[0]) or frame_at(tree, heading.span[0]))
    may_be_meant = is_in_prose and not (near.is_needed or (is_slip and not is_nested) or tree.damage_of(near).rows)
    edit = tree.fix(f"write `## {name}`", (heading.span, f"## {name}"), safe=heading.level == 2 and not may_be_meant)
    # A number, a picture or another word in it would be lost.
    is_same = canonical(heading.text.strip(" \t\xa0\u200b\ufeff#*_`:：.\\")) == canonical(name)
    # A lesser heading right below `### Rejected` is a part of that.
    above = repairs.line_above(tree, heading.span)
    may_be_an_example = is_nested and (may_be_meant or near.key == RELATIONSHIPS)
    is_sure = is_same and not (heading.level != 2 and heads_what_follows(above)) and not may_be_an_example
    fix, suggestions = (edit, []) if is_sure else (None, [edit._replace(safe=False)])
    help = f"write `## {name}`" if is_same else did_you_mean(f"## {name}", "give it another name, as a `###` heading")
    if is_in_prose and near.key in tree.first_sections:
        # The engine would drop one of two such sections.
        fix, suggestions = None, []
        help = f"move the text below it into `## {name}`, and delete this line"
    return tree.fault(
        heading.span,
        f"the engine does not read {quote(line)} as the heading `## {name}`{unseen(line)}, so {_effect(tree, near)}",
        help=help,
        severity="warning" if may_be_meant else None,
        fix=fix,
        suggestions=suggestions,
        stake=tree.source((heading.span[0], near.below[1])),
        dropped=not near.section and not is_in_prose,
        stands_for=held_back(tree, near),
    )


def _effect(tree: Tree, near: NearHeading) -> str:
    if near.key == RELATIONSHIPS:
        return "the rows below it make no relations"
    if near.section:
        return f"it files the text below under `## {tree.layout.catch_all.heading}`"
    if tree.is_prose(near.heading.span[0]):
        return "it joins the text below to the section above"
    return "it drops the text below"
