"""Front matter that the engine does not see, or sees without a type."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.wording import did_you_mean, explain_command, unseen, use_one_of
from memlint.core.findings import Fault, Fix, backticked, quote
from memlint.core.names import Match
from memlint.entity.forms import form_of
from memlint.entity.layout import layout_for
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.recovery import front_matter as causes
from memlint.entity.recovery.wrappers import Wrapped
from memlint.entity.tree import Tree
from memlint.schema.model import LEADING_FIELDS, TRAILING_FIELDS, EntityType
from memlint.schema.values import value_fault

_LOSS = "so it takes the entity for a `spec` and drops its fields"
_NO_TYPE = "with no `type` field the engine reads this as a `spec`, and drops the fields that a `spec` lacks"
_NOT_AT_THE_TOP = f"the engine sees front matter only at the very start of a file, {_LOSS}"
_FORM = "write `---` alone on the first line, then `key: value` lines, then `---`"
_FORMATTER = f"{_FORM}; give the formatter its front matter plugin (mdformat-frontmatter, remark-frontmatter)"


_COMMON = {field.key for field in (*LEADING_FIELDS, *TRAILING_FIELDS)}
_WRAPPERS = {
    "code fence": (
        "a code fence stands around the front matter or the body, so the engine takes it for code and drops it",
        "delete the two lines of the fence, and all around them that is no part of the entity",
    ),
    "inner fence": (
        "a code fence stands within the front matter, and the engine drops its two lines",
        "delete the two lines of the fence",
    ),
    "empty block": (
        f"an empty block stands above the front matter, and the engine reads only the first, {_LOSS}",
        "delete the empty block",
    ),
    "line numbers": (
        "a tool's line number or anchor starts each line, so the engine sees no field, heading or row there",
        "delete the prefix from each line, or restore the file from git",
    ),
    "indent": (
        "the lines are indented from here on, so the engine sees no heading and drops the text",
        "delete the indent from each line",
    ),
    "marks": (
        "a patch's `+` or a quote's `>` starts each line, so the engine sees no field, heading or row there",
        "delete the mark from each line, or restore the file from git",
    ),
    "YAML aliases": (
        "a YAML library wrote one value for several fields with `&` and `*`, and the engine reads those as text",
        "write the value out in each field, without the `&` or `*` and its name",
    ),
}
# What these leave can be read in no other way.
_SURE_WRAPPERS = ("inner fence", "empty block", "indent", "YAML aliases")


def malformed_front_matter(tree: Tree) -> Iterator[Fault]:
    for damage in tree.damage:
        if fault := _unseen(tree, damage.cause) or _without_type(tree, damage.cause) or _surplus(tree, damage.cause):
            fault = fault._replace(dropped=not isinstance(damage.cause, causes.NoFrontMatter))
            # Without its type, no more of the file is checked against the schema.
            yield fault if tree.typed else fault._replace(stake=tree.text)


def likely_type(tree: Tree) -> str | None:
    """The one type that fits the file's sections and fields best, if it fits well."""
    if len(tree.schema.types) == 1:
        return next(iter(tree.schema.types))
    scores = {}
    for name, declared in tree.schema.types.items():
        missing = sum(section.required and section.key not in tree.first_sections for section in declared.sections)
        scores[name] = (_evidence(tree, declared), -missing)
    best = max(scores.values(), default=(0, 0))
    fitting = [name for name, score in scores.items() if score == best]
    names = len(tree.first_sections.keys() - {RELATIONSHIPS}) + len(tree.parsed.values.keys() - _COMMON)
    # A single heading such as `Summary` may be shared by chance, and so may a minority of the names.
    fits_well = best[0] >= 2 and best[0] > names / 2
    return fitting[0] if len(fitting) == 1 and fits_well else None


def _evidence(tree: Tree, declared: EntityType) -> int:
    """How many of the file's sections and fields the type takes as they are."""
    values = tree.parsed.values
    sections = sum(section.key in tree.first_sections for section in declared.sections)
    fields = [field for field in declared.metadata_fields if field.key in values and field.key not in _COMMON]
    return sections + sum(not value_fault(field, values[field.key]) for field in fields)


def what_types_need(tree: Tree, likely: str | None) -> str:
    """Fields and sections are not checked until the type is known, so this saves the user a second run."""
    if not likely:
        return f"; {explain_command(tree.schema)} shows the fields and sections that each type needs"
    layout = layout_for(tree.schema, likely)
    given = {"type", *tree.parsed.values}
    needs = [f"{one.key}: {form_of(one)}" for one in layout.required_fields if one.key not in given]
    needs += [f"## {one.heading}" for one in layout.required_sections if one.key not in tree.first_sections]
    return f"; the type `{likely}` also needs {backticked(needs)}" if needs else ""


def _type_advice(tree: Tree, lines: str) -> str:
    """`lines` says what to write, with `{}` for the type's line."""
    if likely := likely_type(tree):
        advice = f"{lines.format(f'`type: {likely}`')}; that type fits the sections and fields here"
    else:
        advice = f"{lines.format('`type: TYPE`')}; for the type, {use_one_of(list(tree.schema.types))}"
    return advice + what_types_need(tree, likely)


def _unseen(tree: Tree, cause: object) -> Fault | None:
    """The engine does not read the fields as front matter."""
    top = tree.line_span(0)
    match cause:
        case causes.NoFrontMatter():
            help = _type_advice(tree, "start the file with the lines `---`, {} and `---`")
            return tree.fault(top, "with no front matter the engine reads this as a `spec`", help=help)
        case causes.Toml():
            return tree.fault(top, f"the engine reads no TOML, {_LOSS}", help=_FORM)
        case causes.BadFences():
            return _bad_fences(tree, cause)
        case causes.Displaced(block):
            help = "move the block and its `---` lines to the top"
            return tree.fault(tree.line_span(block.span[0]), _NOT_AT_THE_TOP, help=help, fix=_to_the_top(tree, block))
        case Wrapped(wrapper, span, edits) if wrapper in _WRAPPERS:
            message, help = _WRAPPERS[wrapper]
            fix = tree.fix(f"remove the {wrapper}", *edits, safe=wrapper in _SURE_WRAPPERS) if edits else None
            return tree.fault(span, message, help=help, fix=fix, stake=tree.text)
        case causes.MadeAHeading(heading, end, fields):
            message = f"a formatter or an editor made a heading of the front matter; the engine sees none, {_LOSS}"
            fix = tree.fix("restore the front matter", ((0, end), "\n".join(["---", *fields, "---"])))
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
            return tree.fault(tree.line_span(0), message, help=_type_advice(tree, "add the line {}"))
        case causes.MisspeltTypeKey(field, is_same):
            fix, suggestions = repairs.respell(tree, field.key_span, Match("type", is_same))
            help = f"change {quote(field.key)} to `type`" if fix else did_you_mean("type", "add a line for the type")
            return tree.fault(field.key_span, _NO_TYPE + unseen(field.key), help=help, fix=fix, suggestions=suggestions)
        case causes.TypeWithoutColon(span):
            fix = tree.fix("put a colon after `type`", (span, "type: "), safe=True)
            return tree.fault(tree.line_span(span[0]), _NO_TYPE, help="write a colon and a space after `type`", fix=fix)
        case causes.NoType():
            return tree.fault(tree.line_span(0), _NO_TYPE, help=_type_advice(tree, "add the line {}"))
    return None


def _surplus(tree: Tree, cause: object) -> Fault | None:
    match cause:
        case causes.LongCloser(extra):
            message = "the engine closes the front matter at three dashes, and drops the others"
            fix = tree.fix("close it with `---`", (extra, ""), safe=True)
            return tree.fault((extra[0] - 3, extra[1]), message, help="write exactly `---`", fix=fix)
        case causes.SecondBlock(span, seam, is_repeat):
            message = "the engine reads only the first block of front matter, and drops this second block"
            join = tree.fix("join the two blocks", (seam, "")) if seam else None
            join = tree.fix("delete the repeat", repairs.cut(tree, span), safe=True) if is_repeat else join
            return tree.fault(span, message, help="make one block of the two, with each key once", fix=join)
    return None


def _bad_fences(tree: Tree, fences: causes.BadFences) -> Fault:
    block, opens, unescaped = fences
    edits = [_closing(block)]
    if not opens:
        edits.append(((0, block.span[0]), "---\n"))
    if unescaped:
        edits.append((block.span, unescaped))
    is_sure = bool(block.closer) and not unescaped
    fix = tree.fix("restore the `---` lines", *edits, safe=is_sure)
    if opens:
        message = f"the engine finds no `---` that closes the front matter, {_LOSS}"
        help = "write `---` alone on the line below the last field"
        return tree.fault(block.closer or tree.line_span(0), message, help=help, fix=fix)
    first = tree.source(tree.line_span(0))
    why = ", as a space follows the dashes" if first.rstrip(" ") == "---" else unseen(first)
    message = f"the first line is not exactly `---`{why}; the engine sees no front matter, {_LOSS}"
    return tree.fault(tree.line_span(0), message, help=_FORMATTER if unescaped else _FORM, fix=fix)


def _closing(block: causes.Block) -> repairs.Replacement:
    end = block.span[1]
    return (block.closer, "---") if block.closer else ((end, end), "\n---")


def _to_the_top(tree: Tree, block: causes.Block) -> Fix | None:
    opener = tree.line_span(block.span[0] - 1)
    is_code = not tree.parsed.unfenced[slice(*block.span)].strip()
    if is_code or not (block.closer and tree.source(opener) == tree.source(block.closer) == "---"):
        return None
    whole = (opener[0], block.closer[1])
    return tree.fix("move the block to the top", ((0, 0), f"{tree.source(whole)}\n\n"), repairs.cut(tree, whole))
