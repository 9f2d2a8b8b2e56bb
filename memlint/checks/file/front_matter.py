"""Front matter that the engine does not see, or sees without a type."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.findings import Fault, Fix, quote
from memlint.entity.recovery import front_matter as causes
from memlint.entity.tree import Tree

_LOSS = "so it reads the entity as a `spec` and drops its fields"
_NO_TYPE = "with no `type` field the engine reads this as a `spec`, and drops the fields that a `spec` lacks"
_NOT_AT_THE_TOP = f"the engine sees front matter only at the very start of a file, {_LOSS}"
_FORM = "write `---` alone on the first line, then `key: value` lines, then `---`"
_FORMATTER = f"{_FORM}; give the formatter its front matter plugin (mdformat-frontmatter, remark-frontmatter)"


def malformed_front_matter(tree: Tree) -> Iterator[Fault]:
    for damage in tree.damage:
        if fault := _unseen(tree, damage.cause) or _without_type(tree, damage.cause) or _surplus(tree, damage.cause):
            yield fault


def _unseen(tree: Tree, cause: object) -> Fault | None:
    """The engine does not read the fields as front matter."""
    top = tree.line_span(0)
    match cause:
        case causes.NoFrontMatter():
            help = f"start the file with the lines `---`, `type: {_likely_type(tree)}` and `---`"
            return tree.fault(top, "with no front matter the engine reads this as a `spec`", help=help)
        case causes.Toml():
            return tree.fault(top, f"the engine reads no TOML, {_LOSS}", help=_FORM)
        case causes.BadFences():
            return _bad_fences(tree, cause)
        case causes.Displaced(block):
            help = "move the block and its `---` lines to the top"
            return tree.fault(tree.line_span(block.span[0]), _NOT_AT_THE_TOP, help=help, fix=_to_the_top(tree, block))
        case causes.InCodeFence(block, opener, closer):
            fix = tree.fix("delete the backticks around the file", (opener, ""), (closer, ""))
            return tree.fault(tree.line_span(block.span[0]), _NOT_AT_THE_TOP, help=fix.title, fix=fix)
        case causes.Flattened(heading, fields):
            message = f"a formatter made a heading of the front matter; the engine sees none, {_LOSS}"
            fix = tree.fix("restore the front matter", ((0, heading[1]), "\n".join(["---", *fields, "---"])))
            return tree.fault(heading, message, help=_FORMATTER, fix=fix)
        case causes.Unclosed(block, rule):
            line = tree.place(rule).line
            message = f"the engine takes all down to line {line} for front matter, and drops the body there"
            fix = tree.fix("close the front matter", _closing(block))
            return tree.fault(top, message, help="add a line `---` below the last field", fix=fix)
    return None


def _without_type(tree: Tree, cause: object) -> Fault | None:
    match cause:
        case causes.EmptyBlock():
            message = "the engine takes all down to the next `---` for this empty front matter, and drops it"
            return tree.fault(tree.line_span(0), message, help=f"add the line `type: {_likely_type(tree)}`")
        case causes.MisspeltTypeKey(field, is_same):
            fix = tree.fix("spell the key `type`", (field.key_span, "type"), safe=is_same)
            return tree.fault(field.key_span, _NO_TYPE, help=f"change {quote(field.key)} to `type`", fix=fix)
        case causes.TypeWithoutColon(span):
            fix = tree.fix("put a colon after `type`", (span, "type: "), safe=True)
            return tree.fault(tree.line_span(span[0]), _NO_TYPE, help="write a colon and a space after `type`", fix=fix)
        case causes.NoType():
            return tree.fault(tree.line_span(0), _NO_TYPE, help=f"add the line `type: {_likely_type(tree)}`")
    return None


def _surplus(tree: Tree, cause: object) -> Fault | None:
    match cause:
        case causes.LongCloser(extra):
            message = "the engine closes the front matter at three dashes, and drops the others"
            fix = tree.fix("close it with `---`", (extra, ""), safe=True)
            return tree.fault((extra[0] - 3, extra[1]), message, help="write exactly `---`", fix=fix)
        case causes.SecondBlock(span):
            message = "the engine reads only the first block of front matter, and drops this one"
            return tree.fault(span, message, help="move its fields into the first block")
    return None


def _bad_fences(tree: Tree, fences: causes.BadFences) -> Fault:
    block, opens, unescaped = fences
    edits = [_closing(block)]
    if not opens:
        edits.append(((0, block.span[0]), "---\n"))
    if unescaped:
        edits.append((block.span, unescaped))
    is_sure = bool(block.closer) and not unescaped
    fix = tree.fix("restore the `---` lines", *edits, safe=is_sure, spare=tree.text[: block.span[0]])
    if opens:
        message = f"the engine finds no `---` that closes the front matter, {_LOSS}"
        help = "write `---` alone on the line below the last field"
        return tree.fault(block.closer or tree.line_span(0), message, help=help, fix=fix)
    message = f"the engine sees front matter only if the first line is exactly `---`, {_LOSS}"
    return tree.fault(tree.line_span(0), message, help=_FORMATTER if unescaped else _FORM, fix=fix)


def _closing(block: causes.Block) -> repairs.Replacement:
    end = block.span[1]
    return (block.closer, "---") if block.closer else ((end, end), "\n---")


def _to_the_top(tree: Tree, block: causes.Block) -> Fix | None:
    opener = tree.line_span(block.span[0] - 1)
    if not (block.closer and tree.source(opener) == tree.source(block.closer) == "---"):
        return None
    whole = (opener[0], block.closer[1])
    return tree.fix("move the block to the top", ((0, 0), f"{tree.source(whole)}\n\n"), repairs.cut(tree, whole))


def _likely_type(tree: Tree) -> str:
    keys = {section.key for section in tree.parsed.sections}
    fit = {name: sum(s.key in keys for s in declared.sections) for name, declared in tree.schema.types.items()}
    return max(fit, key=fit.__getitem__, default="…")
