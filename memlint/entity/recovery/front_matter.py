"""Front matter that the engine does not see, or sees without a type."""

import re
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.core.names import similar
from memlint.entity.layout import layout_for
from memlint.entity.model import RELATIONSHIPS, Field, FrontMatter
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.schema.model import section_key

_FENCE = r"[\s\ufeff\u200b\\]*+(?:[-–—_*=+.~][-–—_*=+.~ \\]*+(?:ya?ml)?)?\s*+"
_FIELD = r"\s*[\"']?[A-Za-z_][\w\\-]*[\"']?\s*[:=](?!:)"
_CONTINUATION = r"\s+\S|[-*] "
_TYPE = r"(?im)(?:^|\s)[\"'*_]*type[\"'*_]*\s*[:=：](?!:)"


class Block(NamedTuple):
    """Lines that look like fields."""

    span: Span
    # The fence below them, if there is one.
    closer: Span | None


class NoFrontMatter(NamedTuple):
    pass


class Toml(NamedTuple):
    pass


class BadFences(NamedTuple):
    """The fields are there, and a `---` line around them is missing or misspelt."""

    block: Block
    opens: bool
    # The fields as they were, if a formatter took the block for markdown and escaped its text.
    unescaped: str | None


class Displaced(NamedTuple):
    """Other text stands above the block."""

    block: Block


class MadeAHeading(NamedTuple):
    """A tool took the first field, or all of them with the closing fence, for a heading."""

    heading: Span
    # Where the block ends, and its lines as they were.
    end: int
    fields: list[str]


class Unclosed(NamedTuple):
    """The closing fence is missing, and a rule further down closes the block instead."""

    block: Block
    rule: Span


class EmptyBlock(NamedTuple):
    """The line after the opening never closes the block, so an empty one runs on to a later rule."""


class MisspeltTypeKey(NamedTuple):
    field: Field
    # Whether it is the same name, and not merely a similar one.
    is_same: bool


class TypeWithoutColon(NamedTuple):
    # From the key to its value.
    span: Span


class NoType(NamedTuple):
    pass


class LongCloser(NamedTuple):
    # The dashes past the third.
    extra: Span


class SecondBlock(NamedTuple):
    span: Span
    # The two fences between the blocks, if no key is in both.
    seam: Span | None
    # Whether the first block has each of its lines.
    is_repeat: bool


def mentions_type(reading: Reading) -> bool:
    """Whether the file's head has a `type` field, however mangled."""
    parsed = reading.parsed
    end = min(parsed.title[0], reading.preamble[1]) if parsed.title else reading.preamble[1]
    if parsed.front_matter and not reading.text[parsed.body_start :].lstrip().startswith("---"):
        end = parsed.front_matter.end
    elif parsed.sections and end == parsed.sections[0].start:
        end = parsed.sections[0].heading_end
    return re.search(_TYPE, reading.text[:end]) is not None


def fences_and_type(recovery: Recovery) -> None:
    parsed = recovery.reading.parsed
    if "type" not in parsed.values and _made_a_heading(recovery):
        return
    if parsed.front_matter is None:
        if not _unfenced(recovery):
            recovery.add(NoFrontMatter(), "misread")
    elif (not parsed.front_matter.plain and _unclosed(recovery, parsed.front_matter)) or _second_block(
        recovery, parsed.front_matter
    ):
        return
    elif "type" not in parsed.values:
        _no_type(recovery, parsed.front_matter)
    elif dashes := re.compile(r"-+(?=\s*?$)", re.MULTILINE).match(recovery.reading.text, parsed.body_start):
        recovery.add(LongCloser(dashes.span()), "dropped", dashes.span())


def _no_type(recovery: Recovery, front_matter: FrontMatter) -> None:
    reading = recovery.reading
    if re.match(r"---\r?\n---", reading.text):
        recovery.add(EmptyBlock(), "dropped", (0, reading.parsed.body_start))
        return
    for field in front_matter.fields:
        key = field.key.strip("\"'*_\ufeff").lower()
        if key == "type" or (similar(key, ["type"]) and field.value in reading.schema.types):
            recovery.add(MisspeltTypeKey(field, key == "type"), "dropped")
            return
    if match := re.search(r"(?im)^type(?: *+[=：] *+| ++)(?=\S++[ \r]*+$)", reading.text[: front_matter.end]):
        recovery.add(TypeWithoutColon(match.span()), "dropped", reading.line_span(match.start()))
    else:
        recovery.add(NoType(), "misread")


def _unfenced(recovery: Recovery) -> bool:
    reading = recovery.reading
    block = _block(reading, (0, reading.preamble[1]))
    if not block:
        return False
    head, fields = reading.text[: block.span[0]], reading.source(block.span)
    only_fence_above = all(re.fullmatch(_FENCE, line) for line in head.split("\n"))
    if not (re.search(_TYPE, fields) or (only_fence_above and head.strip())):
        return False
    whole = (0, (block.closer or block.span)[1])
    if not only_fence_above:
        recovery.add(Displaced(block), "dropped", whole)
    elif not re.search(r"(?m)^[^=\n]*:", fields):
        recovery.add(Toml(), "dropped", whole)
    else:
        is_formatted = re.match(r"\s*(\*\*\*|___)", head) and "\\" in fields
        opens = re.fullmatch(r"---\r?\n", head) is not None
        recovery.add(BadFences(block, opens, _unescaped(fields) if is_formatted else None), "dropped", whole)
    return True


def _block(reading: Reading, span: Span) -> Block | None:
    """The first run of field lines, with their lists and folded values."""
    keys = {field.key for declared in reading.schema.types.values() for field in declared.metadata_fields}
    start = end = -1
    is_after_gap = False
    for line_span, line in reading.lines_in(span):
        if start < 0:
            if re.match(_FIELD, line):
                start, end = line_span
        elif not line.strip():
            is_after_gap = True
        elif re.fullmatch(_FENCE, line):
            return Block((start, end), line_span)
        elif not (re.match(_FIELD, line) or re.match(_CONTINUATION, line)) or (
            is_after_gap and _unescaped(line).partition(":")[0] not in keys and reading.text[end - 1] != ":"
        ):
            break
        else:
            end, is_after_gap = line_span[1], False
    return Block((start, end), None) if start >= 0 else None


def _made_a_heading(recovery: Recovery) -> bool:
    reading = recovery.reading
    match = re.match(rf"[\s_*-]*+(?<![^\n])(##? )(?={_FIELD})", reading.text)
    block = _block(reading, (match.end(), len(reading.text))) if match else None
    if not (match and block):
        return False
    first, *rest = (line for _, line in reading.lines_in(block.span))
    if not re.search(_TYPE, "\n".join([first, *rest])) and match[1] == "# ":
        return False
    end = (block.closer or block.span)[1]
    fields = [*_split_fields(reading, _unescaped(first.strip())), *map(_unescaped, rest)]
    cause = MadeAHeading(reading.line_span(match.start(1)), end, fields)
    recovery.add(cause, "misread", (0, max(end, reading.parsed.body_start)))
    return True


def _split_fields(reading: Reading, line: str) -> list[str]:
    """Cut before the first use of each of the type's keys that is not inside a quoted value."""
    named = re.search(r"(?:^| )type: [\"']?([\w-]+)", line)
    keys = set(layout_for(reading.schema, named[1] if named else "").fields)
    starts = [0]
    for match in re.finditer(r"""(?:^|(?<= ))([\w-]+):(?: "(?:[^"\\]|\\.)*"| '[^']*')?(?= |$)""", line):
        if match[1] in keys:
            keys.remove(match[1])
            starts.append(match.start())
    return [line[start:end].rstrip() for start, end in zip(starts, [*starts[1:], None], strict=True) if start != end]


def _unescaped(text: str) -> str:
    return re.sub(r"\\([_*\[\]<>#&~|`@:.-])", r"\1", text)


def _unclosed(recovery: Recovery, front_matter: FrontMatter) -> bool:
    reading = recovery.reading
    known = {*reading.layout.sections, RELATIONSHIPS}
    text = reading.text[: front_matter.end + 1]
    names = re.finditer(r"(?m)^(?:## ?(.+)|(.+)\n\Z)", text)
    starts = [name.start() for name in names if section_key((name[1] or name[2]).strip()) in known]
    # After a blank line, `# Pot` is no comment if the entity has no other title.
    if not reading.parsed.title and (title := re.search(r"\n\r?\n# ", text)):
        starts.append(title.end() - 2)
    block = _block(reading, (front_matter.start, min(starts))) if starts else None
    if block:
        cause = Unclosed(block, reading.line_span(front_matter.end + 1))
        recovery.add(cause, "dropped", (0, reading.preamble[1]), state="untyped")
    return block is not None


def _second_block(recovery: Recovery, front_matter: FrontMatter) -> bool:
    reading = recovery.reading
    opener = re.compile(rf"\s*+(---\r?\n)(?={_FIELD})").match(reading.text, *reading.preamble)
    block = _block(reading, (opener.end(), reading.preamble[1])) if opener else None
    if not (opener and block and block.closer):
        return False
    lines = {line for _, line in reading.lines_in(block.span)}
    keys = {line.partition(":")[0] for line in lines}
    is_repeat = lines <= {line for _, line in reading.lines_in((front_matter.start, front_matter.end))}
    seam = (front_matter.end + 1, opener.end()) if keys.isdisjoint(reading.parsed.values) else None
    span = (opener.start(1), block.closer[1])
    recovery.add(SecondBlock(span, seam, is_repeat), "dropped", span, fields=keys)
    return True
