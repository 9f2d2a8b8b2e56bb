"""Text that the engine drops and that no other rule explains."""

import re
import textwrap
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.effects import held_back
from memlint.checks.file.qualifiers import may_deny_rows_above
from memlint.checks.wording import explain_command, to_type
from memlint.core.findings import Fault, Fix, Span, quote
from memlint.core.names import canonical
from memlint.entity import ids
from memlint.entity.loose_rows import BULLET, relation_names
from memlint.entity.model import Row
from memlint.entity.recovery.frames import frame_at, is_set_apart, parent_item
from memlint.entity.recovery.headings import hides_a_title
from memlint.entity.recovery.passages import DroppedLabel, DroppedPassage
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text
from memlint.schema import model

_REASONS = {
    "front matter": "front matter holds only `key: value` lines",
    "preamble": "only the title may stand before the first section",
    "empty section": "the section is empty and not declared",
    "relationships": "`## Relationships` holds only rows",
}
# A rule, a lone bullet or a stray mark says nothing once it is gone.
_SAYS_NOTHING = r"[\s*_=+#.,;:\]\\–—−-]*"
# A row that is struck out, quoted, ticked, commented out or in code was put aside on purpose.
_SET_ASIDE = r"(?m)~~|<!--|%%|</?(?:del|s|strike)>|```|^[ \t]*+(?:>|[-*+] \[[ xX]\]|[ -]*+`)"
# Comments, pictures, badges and tags.
_NO_PROSE = r"<!--[^<>]*+>|\[?!\[[^\[\]]*+\]\([^()]*+\)(?:\]\([^()]*+\))?|<[^<>]++>"
_BULLET_WITH_LINK = rf"{BULLET}[^\[\n]*+\[\[([^\[\]\n]++)\]\]"


def dropped_text(tree: Tree) -> Iterator[Fault]:
    rows = {row.end: row for row in tree.parsed.rows}
    for passage in tree.of(DroppedPassage):
        text = tree.source(passage.span)
        help, fix = _remedy(tree, passage, rows)
        message = f"the engine drops {quote(text)}: {_REASONS[passage.where]}"
        yield tree.fault(passage.span, message, help=help, fix=fix, dropped=True, stands_for=held_back(tree, passage))
    for span, row in tree.of(DroppedLabel):
        text = tree.source(span)
        yield tree.fault(
            span,
            f"the engine drops {quote(text)}: a row keeps no label or anchor",
            help=f"{repairs.catch_all_advice(tree)}, or delete it",
            fix=repairs.move_to_catch_all(tree, (span, ""), f"{ids.link_to(row.target, tree.mem)}: {text[1:]}"),
            dropped=True,
        )


def _remedy(tree: Tree, passage: DroppedPassage, rows: dict[int, Row]) -> tuple[str, Fix | None]:
    """`rows` are those of the entity, by their end."""
    span, where = passage
    text = tree.source(span)
    # Text on a line of its own goes with its line, and other text leaves its neighbours where they are.
    ends_line = not tree.text[span[1] : tree.line_span(span[1])[1]].strip()
    span = (span[0], tree.line_span(span[1])[1]) if ends_line else span
    removal = repairs.cut(tree, span) if ends_line else (span, "")
    if re.fullmatch(_SAYS_NOTHING, text):
        return "delete it", tree.fix("delete it", removal, safe=True)
    if where == "front matter" and (colon := _missing_colon(tree, span)):
        return colon.title, colon
    if where == "preamble" and (field := _field_in(tree, text)):
        return f"move the line of `{field}` above the `---` that closes the front matter", None
    if where == "relationships" and (rel_type := _relation_in(tree, text)):
        return f"write it as `- **{rel_type}**: [[name]]`, or delete it", None
    home = _home_of_lead_text(tree) if where == "preamble" else None
    help = (
        f"move it into `## {home.heading}`, or delete it" if home else f"{repairs.catch_all_advice(tree)}, or delete it"
    )
    if where == "relationships" and (link := re.match(_BULLET_WITH_LINK, text)):
        form, command = to_type(row_text("NAME", link[1])), explain_command(tree.schema, tree.parsed.type)
        help = f"if it is meant as a relation, write {form} with a name that {command} lists; otherwise {help}"
    # In a section its link would be live, and would gain a row.
    if "[[" in text and re.search(_SET_ASIDE, text):
        return help, None
    if where == "relationships" and _bears_on_a_row(tree, span):
        return f"{repairs.catch_all_advice(tree)}, with the rows below it that do not hold, or delete it", None
    if where == "relationships" and any(may_deny_rows_above(tree, line[0]) for line, _ in tree.lines_in(span)):
        return f"{repairs.catch_all_advice(tree)}, with the rows above it that do not hold, or delete it", None
    if where == "relationships" and frame_at(tree, span[0]):
        return help, None
    if where == "preamble" and "# " in text and hides_a_title(tree):
        return f"start the title's line with `# `, outside any fence; or {help}", None
    text = _with_indent(tree, span)
    if home and _is_empty(tree, home) and not re.search(r"\w", re.sub(_NO_PROSE, "", text)):
        # It would hide that the section has no text.
        return f"move it below the text that `## {home.heading}` still needs, or delete it", None
    if home:
        return help, _to_its_home(tree, home, removal, text)
    if where == "preamble":
        # Its home is a section whose heading is still damaged.
        return help, None
    if where == "front matter":
        # In the body a comment's hash would make a heading.
        text = re.sub(r"(?m)^[ \t]*+#+ +", "", text)
    elif (row := rows.get(removal[0][0])) and tree.source(removal[0]).count("\n") == text.count("\n") + 1:
        # A note right below a row is about that row.
        text = f"{row.type} {ids.link_to(row.target, tree.mem)}:\n{text}" if tree.text[span[0] - 1] != "\n" else text
    return help, repairs.move_to_catch_all(tree, removal, text)


def _bears_on_a_row(tree: Tree, span: Span) -> bool:
    """Whether the next line is a row that the passage sets apart. Without the passage it would be a plain fact."""
    below = re.compile(r"\s*+(.*)").match(tree.text, span[1])
    assert below
    if "[[" not in below[1] or below[1].startswith("## "):
        return False
    is_its_parent = (parent_item(tree, below.start(1)) or "").strip() == tree.source(span).partition("\n")[0].strip()
    return is_its_parent or is_set_apart(tree, below.start(1))


def _missing_colon(tree: Tree, span: Span) -> Fix | None:
    match = re.fullmatch(r"(\w+)( *[=：] *| +)\S.*", tree.source(span))
    if not match or match[1] not in tree.layout.fields or match[1] in tree.parsed.values:
        return None
    gap = (span[0] + match.start(2), span[0] + match.end(2))
    return tree.fix(f"write a colon after `{match[1]}`", (gap, ": "))


def _field_in(tree: Tree, text: str) -> str | None:
    return next((key for key in re.findall(r"(?m)^(\w+): ", text) if key in tree.layout.fields), None)


def _relation_in(tree: Tree, text: str) -> str | None:
    """In prose, a row that is beyond repair would be out of sight and still make no relation."""
    labels = re.findall(rf"(?m)^\s*+{BULLET}\s*+[*_]*+([^\W\d][\w \\-]{{0,40}}?)[*_]*+ ?:", text)
    names = (canonical(label.replace("\\", "")).replace("-", "_").upper() for label in labels)
    return next((name for name in names if name in relation_names(tree.schema)), None)


def _with_indent(tree: Tree, span: Span) -> str:
    """The passage with as much of its indent as has a meaning: that of code, and that within a list."""
    line_start = tree.line_span(span[0])[0]
    indent = tree.text[line_start : span[0]]
    if indent.strip():
        return tree.source(span)
    text = (indent + tree.source(span)).replace("\r\n", "\n")
    is_in_a_list = re.match(rf"\s*+(?!---){BULLET}|\s{{2}}", repairs.line_above(tree, span))
    # A deeper indent within the passage may be that of code, which must not shift.
    is_even = not re.search(r"(?m)^ {4}(?![ \t]*+[-*+] )", textwrap.dedent(text))
    return textwrap.dedent(text) if is_in_a_list and is_even else text


def _home_of_lead_text(tree: Tree) -> model.Section | None:
    """An empty required section, or else the section that the text leads into."""
    if not tree.typed:
        return None
    for declared in tree.layout.required_sections:
        if _is_empty(tree, declared) and declared.key not in tree.meant_sections:
            return declared
    first = next(iter(tree.layout.type.sections))
    return None if first.key in tree.meant_sections else first


def _is_empty(tree: Tree, declared: model.Section) -> bool:
    section = tree.first_sections.get(declared.key)
    return not section or section.is_empty


def _to_its_home(tree: Tree, home: model.Section, removal: repairs.Replacement, text: str) -> Fix:
    if section := tree.first_sections.get(home.key):
        offset = section.heading_end
        pieces = [f"\n{text}" if section.is_empty else f"\n{text}\n"]
    else:
        offset = len(tree.text[: tree.preamble[1]].rstrip())
        pieces = [f"\n\n## {home.heading}", f"\n{text}"]
    return tree.fix(
        f"move the text into `## {home.heading}`", removal, *(((offset, offset), piece) for piece in pieces)
    )
