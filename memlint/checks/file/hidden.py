"""Structure that a reader and the engine see differently: under an open fence, or in a comment."""

import textwrap
from collections.abc import Iterator

from memlint.checks.effects import held_back
from memlint.core.findings import Fault, backticked, quote
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.recovery.hidden import IndentedFence, LiveComment, OpenFence
from memlint.entity.tree import Tree


def unterminated_fence(tree: Tree) -> Iterator[Fault]:
    yield from (_indented(tree, fence) for fence in tree.of(IndentedFence))
    for cause in tree.of(OpenFence):
        fence, swallowed, closer = cause
        hidden = backticked(f"## {tree.heading_for(key)}" for key in swallowed) or "all that is added below"
        marks = "backticks" if fence.marker[0] == "`" else "tildes"
        section = tree.section_at(fence.start)
        yield tree.fault(
            (fence.start, tree.line_span(fence.start)[1]),
            f"this fence is not closed, so the engine takes {hidden} for code",
            help=f"end the code with a line of {len(fence.marker)} {marks}",
            code="UNTERMINATED_FENCE",
            details={
                "section": section.kept_as if section else None,
                "fence": fence.marker,
                "entity_type": tree.parsed.type,
                "swallowed_sections": [tree.heading_for(key) for key in swallowed if key != RELATIONSHIPS],
            },
            fix=tree.fix("close the fence", (closer, fence.marker if tree.source(closer) else f"\n{fence.marker}")),
            stake=tree.source((fence.start, fence.end)),
            stands_for=held_back(tree, cause),
        )


def hidden_structure(tree: Tree) -> Iterator[Fault]:
    for opener, line in tree.of(LiveComment):
        yield tree.fault(
            line,
            f"the engine still reads {quote(tree.source(line))}, although it is in a comment",
            help="delete it, or take it out of the comment",
            related=[tree.related(opener, "the comment starts here")],
        )


def _indented(tree: Tree, fence: IndentedFence) -> Fault:
    span = fence.section.content_span
    return tree.fault(
        tree.line_span(span[0]),
        "the engine trims the indent of a section's first line, finds a fence left open, and refuses every update",
        help="remove the indent from all the lines of the code, or put a line of text above it",
        code="UNTERMINATED_FENCE",
        details={
            "section": fence.section.key,
            "fence": fence.marker,
            "entity_type": tree.parsed.type,
            "swallowed_sections": [],
        },
        fix=tree.fix("remove the indent", (span, textwrap.dedent(tree.source(span).replace("\r\n", "\n")))),
    )
