"""Field values that the engine cuts or changes, because it reads lines where the author wrote YAML."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.wording import to_type
from memlint.core.findings import Fault, Fix, quote
from memlint.entity.conflicts import later_modification
from memlint.entity.front_matter import written
from memlint.entity.model import Field
from memlint.entity.recovery.yaml_fields import CutAtComment, MisreadValue, RepeatedKey, SeveralLines, UnderUnknownKey
from memlint.entity.tree import Tree


def misread_field(tree: Tree) -> Iterator[Fault]:
    yield from (_several_lines(tree, value) for value in tree.of(SeveralLines))
    stamps = [key.field for key in tree.of(RepeatedKey) if key.is_whole and _is_a_stamp(tree, key.field)]
    latest = max(stamps, key=lambda field: field.value, default=None)
    yield from (_repeated(tree, key, latest) for key in tree.of(RepeatedKey))
    yield from (_comment(tree, value) for value in tree.of(CutAtComment))
    yield from (describe_value(tree, value) for value in tree.of(MisreadValue) if not value.refusal)
    for entry in tree.of(UnderUnknownKey):
        outer = quote(entry.field.key)
        for field in entry.overriding:
            message = f"the engine ignores indentation, and takes this part of {outer} for {quote(field.key)}"
            yield tree.fault(field.span, message, help=f"rename it, or move {outer} into a section")


def describe_value(tree: Tree, misread: MisreadValue) -> Fault:
    field, value = misread.field, misread.value
    span, raw, key = field.value_span, tree.source(field.value_span), quote(field.key)
    if misread.form == "backslashes":
        message = f"the engine keeps the backslashes in {key} as they are, where YAML would read escapes"
        literal = value.replace("\\", "\\\\").replace('"', '\\"')
        help = "if they are meant, write " + to_type(f'"{literal}"') + "; otherwise write the characters themselves"
        return tree.fault(span, message, help=help, severity="warning")
    if misread.form == "number" and not misread.is_sure:
        message = f"the engine writes the number {quote(raw)} back as {quote(field.value)}"
        return tree.fault(span, message, help="write fewer digits, or quote the value")
    message = {
        "quotes": f'the engine reads {key} as {quote(field.value)}, since it knows only the escapes `\\"` and `\\\\`',
        "number": f"the engine reads {quote(raw)} as a number, and writes it back as {quote(field.value)}",
        "brackets": f"the engine keeps the brackets of {quote(raw)} as part of the first and last members",
    }[misread.form]
    line = _line(tree, field, value)
    return tree.fault(
        span,
        message,
        help=f"write {to_type(line)}",
        fix=tree.fix("write the value as the engine reads it", (field.span, line), safe=misread.is_sure),
        severity="warning" if misread.form == "brackets" else None,
    )


def _several_lines(tree: Tree, lines: SeveralLines) -> Fault:
    field, end, value, is_sure = lines
    span, key, below = (field.start, end), quote(field.key), quote(tree.source((field.end, end)))
    if value is None:
        message = f"the engine reads no nested values: it takes {key} for empty and {below} for fields"
        return tree.fault(span, message, help="write the value on the key's line")
    line = _line(tree, field, value)
    # A comment among the lines has no place on one line.
    is_whole = not re.search(r"(?:^|\s)# ", tree.source(span)) or "# " in value
    return tree.fault(
        span,
        f"the engine reads only the first line of {key}, and drops {below}",
        help=f"{'write' if is_whole else 'move the comment into a section, and write'} it on one line: {to_type(line)}",
        fix=tree.fix("write the value on one line", (span, line), safe=is_sure) if is_whole else None,
        dropped=True,
    )


def _comment(tree: Tree, cut: CutAtComment) -> Fault:
    field = cut.field
    comment = tree.source((field.value_end, field.end))
    span = (field.end - len(comment.lstrip()), field.end)
    fix: Fix | None
    if cut.may_be_value and not comment.lstrip().startswith("# "):
        line = _line(tree, field, tree.source((field.value_start, field.end)))
        help = f"if it belongs to the value, write {to_type(line)}; otherwise {repairs.catch_all_advice(tree)}"
        fix = tree.fix("put the value in double quotes", (field.span, line))
    else:
        help = repairs.catch_all_advice(tree)
        fix = repairs.move_to_catch_all(tree, repairs.cut(tree, span), f"{field.key} ({comment.lstrip(' #')})")
    message = f"the engine ends the value of {quote(field.key)} at ` #`, and drops {quote(comment)}"
    return tree.fault(span, message, help=help, fix=fix, dropped=True)


def _line(tree: Tree, field: Field, value: str) -> str:
    text = written(value) if tree.layout.fields[field.key].field_type == "string" else value
    return f"{field.key}: {text}".rstrip()


def _is_a_stamp(tree: Tree, field: Field) -> bool:
    return later_modification(tree.source(field.span)) is not None


def _repeated(tree: Tree, key: RepeatedKey, latest: Field | None) -> Fault:
    """`latest` is the latest of the `last_modified` lines that the engine drops."""
    field, winner = key.field, key.winner
    fix = _merge(tree, field, winner, latest) if key.is_whole else None
    return tree.fault(
        field.span,
        f"{quote(field.key)} is repeated, so the engine drops {quote(field.value)} for {quote(winner.value)}",
        help=fix.title if fix else "delete the line that is wrong",
        related=[tree.related(winner.span, "the engine keeps this one")],
        fix=fix,
        dropped=True,
    )


def _merge(tree: Tree, field: Field, winner: Field, latest: Field | None) -> Fix | None:
    if _is_a_stamp(tree, field) and _is_a_stamp(tree, winner):
        # Each of many repeats takes out another line, so that one round mends them all.
        earlier = winner if field is latest and field.value > winner.value else field
        return tree.fix("keep the later time", repairs.cut(tree, earlier.span), safe=True)
    if field.value == winner.value and field.end == field.value_end:
        return tree.fix("delete the repeat", repairs.cut(tree, field.span), safe=True)
    declared = tree.layout.fields.get(field.key)
    if declared and declared.serialization == "csv_array" and field.end == field.value_end:
        members = dict.fromkeys(part.strip() for part in f"{field.value},{winner.value}".split(",") if part.strip())
        both = ((winner.value_start, winner.value_end), written(", ".join(members)))
        return tree.fix("list the members of both on one line", repairs.cut(tree, field.span), both)
    return None
