"""What holds for any input. The property tests and the fuzzer both assert it."""

from memlint.checks.file.summarize import summarize
from memlint.checks.obligations.facts import needs_of
from memlint.core.whitespace import SPACE
from memlint.entity.parse import parse
from memlint.entity.plain import is_plain
from memlint.entity.recovery.passes import recover
from memlint.entity.tree import Tree
from memlint.graph.summary import pack, unpack
from memlint.markdown import code
from memlint.markdown import parser as markdown
from memlint.markdown.model import TooDeepError
from memlint.schema import builtin
from tests.support import PIN

MARKDOWN = (
    *("`", "`a`", "`[[a]]`", "[[a]]", "[[b|c]]", " ", "a", "\n", "\n", "\n\n", "\r\n", "\r", "\t", "    ", "\\", "|"),
    *("```\n", "\n```\n", "\n````\n", "\n```sh\n", " ```", "~~~", "- ", "> ", "1. ", "<b>", "<!--", "\n<div>\n"),
    *(
        "\n|---|---|\n",
        "\n|-|\n",
        "\n| a | b |\n",
        "\n| `a` | `[[a]]` |\n",
        "\n---\n",
        "[a]: b",
        "[a](",
        ")",
        "\n## h\n",
        "a<b>",
        "a <- ",
        "](b)",
        "]:",
        "@b>",
        "`a|b`",
    ),
)
ENTITY = (
    *MARKDOWN,
    *(
        "tags: ",
        "type: memo\n",
        '"',
        "'",
        " #",
        "007",
        "[",
        "]",
        ": ",
        "\n  - ",
        "# ",
        "## Claim\n",
        "## Relationships\n",
    ),
    *(
        "- **USES**: ",
        "* USES ",
        " — ",
        " -- ",
        "\\[",
        "\\]",
        "<<<<<<< a\n",
        "=======\n",
        ">>>>>>> b\n",
        "\0",
        "\ufeff",
    ),
)


def gate_agrees(text):
    try:
        full, blocks = code.parsed_without_code(text), markdown.blocks(text)
    except TooDeepError:
        return
    assert code.without_code(text) == full
    assert code.plain_fences(text) in (None, blocks.fences)


def entity_is_accounted_for(content):
    schema = builtin.load(PIN)
    summary = summarize(content, "/kb/pot.md", "kb--pot", "kb", schema, needs_of([schema]))
    assert unpack(pack(summary)) == summary
    if summary.state not in ("typed", "untyped"):
        return
    text = content.decode("utf-8-sig")
    lines = text.split("\n")
    for finding in summary.findings:
        edits = finding.fix.edits if finding.fix else ()
        for place in (finding.place, *(one.place for one in (*finding.related, *edits))):
            assert (1, 1) <= (place.line, place.column) <= (place.end_line, place.end_column)
            assert place.column <= len(lines[place.line - 1]) + 1
            assert place.end_column <= len(lines[place.end_line - 1]) + 1
    entity = parse(text, "kb", schema)
    assert not unexplained(text, entity)
    assert summary.findings or not entity.dropped
    tree_holds(Tree("/kb/pot.md", content.decode(), "kb--pot", "kb", schema))


def tree_holds(tree):
    leaves = list(tree.root.leaves())
    assert "".join(tree.source(leaf.span) for leaf in leaves) == tree.text
    tails = [(row.link_end, row.end) for row in tree.parsed.rows]
    for leaf in leaves:
        # Whatever the engine drops has a cause. Only the graph can judge a row's tail, and only a known type a field.
        if leaf.fate == "dropped" and tree.source(leaf.span).strip() and tree.typed and not leaf.damage:
            assert any(start <= leaf.span[0] < end for start, end in tails)
    if is_plain(tree):
        assert recover(tree, has_bom=tree.has_bom) == []


def unexplained(text, entity):
    """The characters that are neither kept nor dropped."""
    spans = [*entity.dropped, *([entity.title] if entity.title else [])]
    if front_matter := entity.front_matter:
        spans += [(0, front_matter.start), (front_matter.end, entity.body_start)]
        spans += [(field.start, field.value_end) for field in front_matter.fields]
    for section in entity.sections:
        if section.kept_as:
            spans.append(
                (section.start, section.heading_end if section.key == "relationships" else section.content_end)
            )
    spans += [(row.start, row.end) for row in entity.rows]
    explained = {offset for start, end in spans for offset in range(start, end)}
    return "".join(character for offset, character in enumerate(text) if offset not in explained).strip(SPACE)
