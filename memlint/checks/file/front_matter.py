"""Front matter that the engine does not see, or sees without a type."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlint.checks.repairs import Change, cut
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, Span, quote
from memlint.core.suggest import nearest
from memlint.entity.layout import layout_for
from memlint.entity.model import RELATIONSHIPS
from memlint.schema.model import section_key

_FENCE = r"[\s\ufeff\u200b\\]*+(?:[-–—_*=+.~][-–—_*=+.~ \\]*+(?:ya?ml)?|```(?:ya?ml)?)?\s*+"
_FIELD = r"\s*[\"']?[A-Za-z_][\w\\-]*[\"']?\s*[:=]"
_CONTINUATION = r"\s+\S|[-*] "
_TYPE = r"(?im)(?:^|\s)[\"'*_]*type[\"'*_]*\s*[:=：]"
_LOSS = "so it reads the entity as a `spec` and drops its fields"


class _Block(NamedTuple):
    """Lines that look like fields."""

    span: Span
    # The fence below them, if there is one.
    closer: Span | None


def mentions_type(subject: Subject) -> bool:
    """Whether the file's head has a `type` field, however mangled."""
    title, front_matter = subject.parsed.title, subject.parsed.front_matter
    end = front_matter.end if front_matter else title[0] if title else subject.preamble[1]
    return re.search(_TYPE, subject.text[:end]) is not None


def malformed_front_matter(subject: Subject) -> Iterator[Finding]:
    parsed = subject.parsed
    if parsed.front_matter is None:
        yield _flattened(subject) or _unfenced(subject) or _absent(subject)
    elif not parsed.front_matter.plain and (finding := _unclosed(subject)):
        subject.typed = False
        yield finding
    elif "type" not in parsed.values:
        yield _no_type(subject)
    elif parsed.dropped:
        yield from _after_the_close(subject)


def _finding(subject: Subject, span: Span, message: str, help: str, fix: Fix | None = None) -> Finding:
    return subject.finding("malformed-front-matter", span, message, help=help, fix=fix)


def _absent(subject: Subject) -> Finding:
    help = f"start the file with the lines `---`, `type: {_likely_type(subject)}` and `---`"
    return _finding(subject, subject.line_span(0), "with no front matter the engine reads this as a `spec`", help)


def _no_type(subject: Subject) -> Finding:
    front_matter = subject.parsed.front_matter
    assert front_matter
    message = "with no `type` field the engine reads this as a `spec`, and drops the fields that a `spec` lacks"
    if block := _empty_block(subject):
        subject.claim((0, subject.parsed.body_start))
        return block
    for field in front_matter.fields:
        plain_key = field.key.strip("\"'*_\ufeff").lower()
        if plain_key == "type" or (nearest(plain_key, ["type"]) and field.value in subject.schema.types):
            span = (field.start, field.start + len(field.key))
            fix = subject.fix("spell the key `type`", (span, "type"), safe=plain_key == "type")
            return _finding(subject, span, message, f"change {quote(field.key)} to `type`", fix)
    if colonless := re.search(r"(?im)^type(?: *+[=：] *+| ++)(?=\S++[ \r]*+$)", subject.text[: front_matter.end]):
        span = subject.line_span(colonless.start())
        subject.claim(span)
        fix = subject.fix("put a colon after `type`", (colonless.span(), "type: "), safe=True)
        return _finding(subject, span, message, "write a colon and a space after `type`", fix)
    return _finding(subject, subject.line_span(0), message, f"add the line `type: {_likely_type(subject)}`")


def _empty_block(subject: Subject) -> Finding | None:
    """The line after the opening never closes the block, so an empty one runs on to a later rule."""
    if not re.match(r"---\r?\n---", subject.text):
        return None
    message = "the engine takes all down to the next `---` for this empty front matter, and drops it"
    return _finding(subject, subject.line_span(0), message, f"add the line `type: {_likely_type(subject)}`")


def _likely_type(subject: Subject) -> str:
    keys = {section.key for section in subject.parsed.sections}
    fit = {name: sum(s.key in keys for s in declared.sections) for name, declared in subject.schema.types.items()}
    return max(fit, key=fit.__getitem__, default="…")


def _unfenced(subject: Subject) -> Finding | None:
    """Fields are there, and a fence around them is missing or misspelt."""
    block = _block(subject, (0, subject.preamble[1]))
    if not block:
        return None
    start, end = block.span
    head, fields = subject.text[:start], subject.source(block.span)
    only_fence_above = all(re.fullmatch(_FENCE, line) for line in head.split("\n"))
    if not (re.search(_TYPE, fields) or (only_fence_above and head.strip())):
        return None
    subject.claim((0, block.closer[1] if block.closer else end))
    if not only_fence_above:
        return _displaced(subject, block)
    if not re.search(r"(?m)^[^=\n]*:", fields):
        return _finding(subject, subject.line_span(0), f"the engine reads no TOML, {_LOSS}", _FORM)
    changes: list[Change] = []
    opens = re.fullmatch(r"---\r?\n", head)
    if not opens:
        changes.append(((0, start), "---\n"))
    # A formatter that took the block for markdown stretched or changed its fences, and escaped its text.
    formatted = re.match(r"\s*(\*\*\*|___)", head) and "\\" in fields
    if formatted:
        changes.append((block.span, _unescaped(fields)))
    changes.append((block.closer, "---") if block.closer else ((end, end), "\n---"))
    fix = subject.fix("restore the `---` lines", *changes, safe=bool(block.closer) and not formatted, spare=head)
    if opens:
        where = block.closer or subject.line_span(0)
        message = f"the engine finds no `---` that closes the front matter, {_LOSS}"
        return _finding(subject, where, message, "write `---` alone on the line below the last field", fix)
    message = f"the engine sees front matter only if the first line is exactly `---`, {_LOSS}"
    return _finding(subject, subject.line_span(0), message, _FORMATTER if formatted else _FORM, fix)


_FORM = "write `---` alone on the first line, then `key: value` lines, then `---`"
_FORMATTER = f"{_FORM}; give the formatter its front matter plugin (mdformat-frontmatter, remark-frontmatter)"


def _displaced(subject: Subject, block: _Block) -> Finding:
    """Other text stands above the block, or the whole file is in a fence, as a chat's answer gives it."""
    help, fix = "move the block and its `---` lines to the top", None
    opener = subject.line_span(block.span[0] - 1)
    if wrapped := re.fullmatch(r"(?s)(\s*+`{3,}\w*+\r?\n)---\s.*\n(`{3,}+\s*+)", subject.text):
        help = "delete the backticks around the file"
        subject.claim((0, len(subject.text)))
        fix = subject.fix(help, (wrapped.span(1), ""), (wrapped.span(2), ""))
    elif block.closer and subject.source(opener) == subject.source(block.closer) == "---":
        whole = (opener[0], block.closer[1])
        fix = subject.fix("move the block to the top", ((0, 0), f"{subject.source(whole)}\n\n"), cut(subject, whole))
    message = f"the engine sees front matter only at the very start of a file, {_LOSS}"
    return _finding(subject, subject.line_span(block.span[0]), message, help, fix)


def _block(subject: Subject, span: Span) -> _Block | None:
    """The first run of field lines, with their lists and folded values."""
    start = end = -1
    for line_span, line in subject.lines_in(span):
        if start < 0:
            if re.match(_FIELD, line):
                start, end = line_span
        elif line.strip() and re.fullmatch(_FENCE, line):
            return _Block((start, end), line_span)
        elif re.match(_FIELD, line) or re.match(_CONTINUATION, line):
            end = line_span[1]
        elif line.strip():
            break
    return _Block((start, end), None) if start >= 0 else None


def _flattened(subject: Subject) -> Finding | None:
    """A formatter took the fields and the closing fence for an underlined heading, and put it on one line."""
    first = subject.parsed.sections[0] if subject.parsed.sections else None
    if not first or not re.match(_FIELD, first.heading) or subject.text[: first.start].strip(" \r\n_*-"):
        return None
    subject.claim((0, first.heading_end))
    message = f"a formatter made a heading of the front matter; the engine sees none, {_LOSS}"
    fields = "\n".join(_split_fields(subject, _unescaped(first.heading)))
    fix = subject.fix("restore the front matter", ((0, first.heading_end), f"---\n{fields}\n---"))
    return _finding(subject, first.heading_span, message, _FORMATTER, fix)


def _split_fields(subject: Subject, line: str) -> list[str]:
    """Cut before the first use of each of the type's keys that is not inside a quoted value."""
    named = re.search(r"(?:^| )type: [\"']?([\w-]+)", line)
    keys = set(layout_for(subject.schema, named[1] if named else "").fields)
    starts = [0]
    for match in re.finditer(r"""(?:^|(?<= ))([\w-]+):(?: "(?:[^"\\]|\\.)*"| '[^']*')?(?= |$)""", line):
        if match[1] in keys:
            keys.remove(match[1])
            starts.append(match.start())
    return [line[start:end].rstrip() for start, end in zip(starts, [*starts[1:], None], strict=True) if start != end]


def _unescaped(text: str) -> str:
    return re.sub(r"\\([_*\[\]<>#&~|`@:.-])", r"\1", text)


def _unclosed(subject: Subject) -> Finding | None:
    """The closing fence is missing, and a rule further down closes the block instead."""
    front_matter = subject.parsed.front_matter
    assert front_matter
    for span, line in subject.lines_in((front_matter.start, front_matter.end)):
        is_section = line.startswith("## ") and section_key(line[3:].strip()) in (
            *subject.layout.sections,
            RELATIONSHIPS,
        )
        if not is_section:
            continue
        if not (block := _block(subject, (front_matter.start, span[0]))):
            break
        subject.claim((0, subject.preamble[1]))
        end = block.span[1]
        fix = subject.fix("close the front matter", (block.closer, "---") if block.closer else ((end, end), "\n---"))
        last = subject.line_span(front_matter.end + 1)
        message = (
            f"the engine takes all down to line {subject.place(last).line} for front matter, and drops the body there"
        )
        return _finding(subject, subject.line_span(0), message, "add a line `---` below the last field", fix)
    return None


def _after_the_close(subject: Subject) -> Iterator[Finding]:
    start = subject.parsed.body_start
    if dashes := re.compile(r"-+(?=\s*?$)", re.MULTILINE).match(subject.text, start):
        subject.claim(dashes.span())
        message = "the engine closes the front matter at three dashes, and drops the others"
        fix = subject.fix("close it with `---`", (dashes.span(), ""), safe=True)
        yield _finding(subject, (start - 3, dashes.end()), message, "write exactly `---`", fix)
    elif second := re.compile(rf"\s*(---\r?\n(?:{_FIELD}.*\n)+---)").match(subject.text, start, subject.preamble[1]):
        subject.claim(second.span(1))
        message = "the engine reads only the first block of front matter, and drops this one"
        yield _finding(subject, second.span(1), message, "move its fields into the first block")
