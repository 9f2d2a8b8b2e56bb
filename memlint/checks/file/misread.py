"""Field values that the engine cuts or changes, because it reads lines where the author wrote YAML."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.findings import Fault, Fix, quote
from memlint.core.words import keeps_words
from memlint.entity.conflicts import later_modification
from memlint.entity.front_matter import written
from memlint.entity.model import Field
from memlint.entity.recovery.yaml_fields import CutAtComment, MisreadValue, RepeatedKey, SeveralLines, UnderUnknownKey
from memlint.entity.tree import Tree


def misread_field(tree: Tree) -> Iterator[Fault]:
    yield from (_several_lines(tree, value) for value in tree.of(SeveralLines))
    yield from (_repeated(tree, key) for key in tree.of(RepeatedKey))
    yield from (_comment(tree, value) for value in tree.of(CutAtComment))
    yield from (describe_value(tree, value) for value in tree.of(MisreadValue) if not value.refusal)
    for entry in tree.of(UnderUnknownKey):
        outer = quote(entry.field.key)
        for field in entry.overriding:
            message = f"the engine ignores indentation, and takes this part of {outer} for {quote(field.key)}"
            yield tree.fault(field.span, message, help=f"rename it, or move {outer} into a section")


def describe_value(tree: Tree, misread: MisreadValue) -> Fault:
    field, value = misread.field, misread.value
    span, raw = field.value_span, tree.source(field.value_span)
    fix: Fix | None
    if misread.form == "quotes":
        message = (
            f'the engine reads {quote(field.key)} as {quote(field.value)}: it knows only the escapes `\\"` and `\\\\`'
        )
        fix = tree.fix("quote it as the engine does", (span, written(value)), safe=misread.is_sure, spare=raw)
        return tree.fault(span, message, help=f"write {quote(written(value))}", fix=fix)
    if misread.form == "number":
        message = f"the engine reads {quote(raw)} as a number, and writes it back as {quote(field.value)}"
        fix = tree.fix("quote the value", (span, f'"{raw}"'), safe=True) if misread.is_sure else None
        help = f'write `"{raw}"`' if fix and len(raw) < 60 else "write fewer digits, or quote the value"
        return tree.fault(span, message, help=help, fix=fix)
    message = f"the engine keeps the brackets of {quote(raw)} as part of the first and last members"
    fix = _rewrite(tree, field, field.end, value, safe=misread.is_sure)
    return tree.fault(span, message, help=f"write {quote(f'{field.key}: {value}')}", fix=fix, severity="warning")


def _several_lines(tree: Tree, lines: SeveralLines) -> Fault:
    field, end, value, is_sure = lines
    span, key, below = (field.start, end), quote(field.key), quote(tree.source((field.end, end)))
    if value is None:
        message = f"the engine reads no nested values: it takes {key} for empty and {below} for fields"
        return tree.fault(span, message, help="write the value on the key's line")
    return tree.fault(
        span,
        f"the engine reads only the first line of {key}, and drops {below}",
        help=f"write it on one line: {quote(f'{field.key}: {value}')}",
        fix=_rewrite(tree, field, end, value, safe=is_sure),
    )


def _comment(tree: Tree, cut: CutAtComment) -> Fault:
    field = cut.field
    comment = tree.source((field.value_end, field.end))
    span = (field.end - len(comment.lstrip()), field.end)
    if cut.may_be_value:
        help = "put the value in double quotes"
        fix = _rewrite(tree, field, field.end, tree.source((field.value_start, field.end)), safe=False)
    else:
        help = repairs.catch_all_advice(tree)
        fix = repairs.move_to_catch_all(tree, repairs.cut(tree, span), f"{field.key}: {comment.lstrip(' #')}")
    message = f"the engine ends the value of {quote(field.key)} at ` #`, and drops {quote(comment)}"
    return tree.fault(span, message, help=help, fix=fix, dropped=True)


def _rewrite(tree: Tree, field: Field, end: int, value: str, *, safe: bool) -> Fix | None:
    """Put the value on the key's line, unless a comment among the old lines would be lost."""
    text = written(value) if tree.layout.fields[field.key].field_type == "string" else value
    span, line = (field.start, end), f"{field.key}: {text}".rstrip()
    # A block scalar's header, such as `|2`, is no word.
    header = re.match(r"[|>][-+0-9]*", field.value)
    spare = header[0] if header else ""
    if not keeps_words(tree.source(span), f"{line} {spare}"):
        return None
    return tree.fix("write the value as the engine reads it", (span, line), safe=safe, spare=spare)


def _repeated(tree: Tree, key: RepeatedKey) -> Fault:
    field, winner = key.field, key.winner
    fix = _merge(tree, field, winner) if key.is_whole else None
    return tree.fault(
        field.span,
        f"{quote(field.key)} is repeated, so the engine drops {quote(field.value)} for {quote(winner.value)}",
        help=fix.title if fix else "keep the line that is right",
        related=[tree.related(winner.span, "the engine keeps this one")],
        fix=fix,
        dropped=True,
    )


def _merge(tree: Tree, field: Field, winner: Field) -> Fix | None:
    spans = [(one.start, one.end) for one in (field, winner)]
    lines = [tree.source(span) for span in spans]
    if later := later_modification(*lines):
        earlier = spans[lines[0] == later]
        spare = tree.source(earlier)
        return tree.fix("keep the later time", repairs.cut(tree, earlier), safe=True, spare=spare)
    if field.value == winner.value and keeps_words(*lines):
        return tree.fix("delete the repeat", repairs.cut(tree, spans[0]), safe=True)
    declared = tree.layout.fields.get(field.key)
    if declared and declared.serialization == "csv_array" and field.end == field.value_end:
        members = dict.fromkeys(part.strip() for part in f"{field.value},{winner.value}".split(",") if part.strip())
        both = ((winner.value_start, winner.value_end), written(", ".join(members)))
        return tree.fix("list the members of both on one line", repairs.cut(tree, spans[0]), both)
    return None
