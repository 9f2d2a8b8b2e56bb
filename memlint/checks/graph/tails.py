"""What to do about text after a row's link that the engine drops: the help, and the fix."""

import re

from memlint.checks import repairs
from memlint.core.findings import Fix, quote
from memlint.core.words import words
from memlint.entity import ids
from memlint.entity.loose_rows import read_targets
from memlint.entity.model import Row
from memlint.entity.recovery import rows
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text

# A dash of any sort, also as an HTML entity or as UTF-8 read in a Windows code page, or other punctuation.
# A dash that touches what follows is a sign, as in `-5` or `--force`, unless it touches the link too.
_DELIMITER = (
    r"\s*(&[mn]dash;|&#(?:821[12]|x201[34]);|â€[”“\"]|ΓÇ[öô]|[：,;—]|:(?![()])"
    r"|(?>(?:\\?[-‐-―−]){1,80})(?=\s|$)|^[-–]++(?=[^\W\d]))?\s*"
)
_NEXT_ROW = r"- \*\*\w+\*\*: \[\["


def for_stray_tail(tree: Tree, row: Row, description: str | None) -> tuple[str, Fix | None]:
    tail = (row.link_end, row.end)
    if re.fullmatch(r"[\s.,;:\]\\–—-]*", row.tail):
        fix = None if rows.is_wrapped(tree, row) else tree.fix("delete it", (tail, ""), safe=True)
        return "delete it, or finish the description on this line", fix
    if re.match(rf"\s*+{_NEXT_ROW}", row.tail):
        title = "start each row on a line of its own"
        return title, tree.fix(title, (tail, re.sub(rf"(?:^|(?<=\]\]))\s*+(?={_NEXT_ROW})", "\n", row.tail)), safe=True)
    more = read_targets(row.tail)
    if more.links and not re.match(r"\s+\w", more.rest):
        lines = "".join(f"\n{row_text(row.type, link)}" for link in more.links)
        title = "give each target a row of its own"
        if words(more.rest):
            return f"{title}, with the text that describes it", None
        # A markdown link may only describe the first target.
        return title, tree.fix(title, (tail, lines + more.rest), safe=not more.guessed and "](" not in row.tail)
    delimiter = re.match(_DELIMITER, row.tail)
    assert delimiter
    text, wrong = row.tail[delimiter.end() :], delimiter[1] or ""
    if description == "forbidden":
        return for_forbidden_text(tree, row, text)
    if description is None and all(one.per_edge_description == "forbidden" for one in tree.schema.relations.values()):
        # Whichever type the row is given, it may have no description.
        help, _ = for_forbidden_text(tree, row, text)
        return help, None
    help = f"replace {quote(wrong)} with `—`" if wrong not in ("", "—") else "write a space, `—` and a space before it"
    change = ((row.link_end, row.link_end + delimiter.end()), " — ")
    safe = bool(wrong) or text.startswith(("(", "->", "=>", "→"))
    return help, tree.fix("write ` — `", change, safe=safe) if description and text else None


def for_forbidden_text(tree: Tree, row: Row, text: str) -> tuple[str, Fix | None]:
    return f"{repairs.catch_all_advice(tree)}, or delete it", _move(tree, row, text)


def _move(tree: Tree, row: Row, text: str) -> Fix | None:
    # The rest of a wrapped description is joined on first, so that all of it moves.
    if rows.is_wrapped(tree, row):
        return None
    text = re.sub(r"^\(([^()]*)\)$", r"\1", text)
    note = f"{row.type} {ids.link_to(row.target, tree.mem)}: {text}"
    return repairs.move_to_catch_all(tree, ((row.link_end, row.end), ""), note)
