"""What a tool has put around a whole file, or on each of its lines, and that is no part of the text."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from memlint.core.findings import Span
from memlint.entity.reading import Reading
from memlint.entity.recovery import prefixes
from memlint.entity.recovery.recovery import Recovery
from memlint.markdown.code import blank, without_code
from memlint.schema.model import section_key

Wrapper = Literal[
    "code fence",
    "inner fence",
    "empty block",
    "line numbers",
    "indent",
    "marks",
    "deeper headings",
    "YAML aliases",
    "carriage returns",
    "UTF-16",
    "NUL bytes",
]

# Markdown parsers disagree on whether a CR beside a fence ends its line.
_BESIDE_STRUCTURE = r"\r(?=##| {0,3}(?:```|~~~))|(?m:^ {0,3}(?:```|~~~)[^\r\n]*+)\r(?!\r*+\n)"
_OPENER = r"(?m)^ {0,3}(`{3,}+|~{3,}+)([^`\n]*+)\n(?>(?:[ \t\r]*+\n)*)"
# A language and a file's name. Any other words after the marker may say something.
_PLAIN_INFO = r" ?[\w-]*+(?:[: ]\S*\.md[\"']?)?\s*"
_FIRST_FIELD = r"---\r?\n[\w-]++:"
_AROUND_A_HEADING = r"(?i)<!--|%%|:::|<(?:/|details|del|strike)|:[*_]*+[^\S\n]*+\n\s*+#"
# Two bytes of UTF-8 text, read as UTF-16, give none of these characters.
_SURELY_UTF16 = r"[\t\r\n -~\xa0-\u08ff\u2010-\u201e€]++"

_LONGEST_ALIASED = 200
_PREFIXES: tuple[tuple[Wrapper, Callable[[Reading], prefixes.Prefixes | None]], ...] = (
    ("line numbers", prefixes.line_numbers),
    ("indent", prefixes.indent),
    ("marks", prefixes.marks),
)


class Wrapped(NamedTuple):
    wrapper: Wrapper
    # Where it shows first.
    span: Span
    # The edits that take it off, and the text that they leave. There are none unless there is one reading.
    edits: list[tuple[Span, str]]
    text: str | None


def wrapped_text(recovery: Recovery) -> bool:
    reading = recovery.reading
    wrapped = _nul_bytes(reading) or _carriage_returns(reading) or _deeper_headings(reading) or _aliases(reading)
    if not (wrapped or _is_in_order(reading)):
        wrapped = _prefixed(reading) or _empty_block(reading) or _inner_fence(reading) or _code_fence(reading)
    if wrapped:
        # Whether each link has its row cannot be told yet.
        rows = [("", link.target) for link in reading.parsed.links]
        recovery.add(wrapped, "misread", (0, len(reading.text)), rows=rows, state="untyped")
    return wrapped is not None


def _is_in_order(reading: Reading) -> bool:
    """Whether the engine sees plain front matter with a type, and a section. No wrapper leaves it both."""
    parsed = reading.parsed
    return bool(parsed.front_matter and parsed.front_matter.plain and "type" in parsed.values and parsed.sections)


def _wrapped(reading: Reading, wrapper: Wrapper, span: Span, edits: list[tuple[Span, str]]) -> Wrapped:
    pieces, position = [], 0
    for (start, end), text in edits:
        pieces += [reading.text[position:start], text]
        position = end
    return Wrapped(wrapper, span, edits, "".join([*pieces, reading.text[position:]]) if edits else None)


def _nul_bytes(reading: Reading) -> Wrapped | None:
    text = reading.text
    if (first := text.find("\0")) < 0:
        return None
    if text.startswith("\0\0\0\0", first) or not text.strip("\0"):
        return _wrapped(reading, "NUL bytes", (first, first + 1), [])
    return utf16_tail(text.encode())


def utf16_tail(content: bytes) -> Wrapped:
    """`>>` in Windows PowerShell appends UTF-16, in which each ASCII character is followed by a NUL."""
    text = content.decode("utf-8-sig", "replace")
    first = text.find("\0")
    # In a tail that starts with an empty line, the first NUL belongs to that line's end.
    start = content.rfind(b"\n", 0, max(content.find(b"\0") - 1, 0)) + 1
    head, tail = content[:start].decode("utf-8-sig", "replace"), content[start:].decode("utf-16-le", "replace")
    if not re.fullmatch(_SURELY_UTF16, tail) or re.search(r"[\x01-\x08\ufffd]", head):
        return Wrapped("UTF-16", (first, first + 1), [], None)
    tail = tail if "\r\n" in head else tail.replace("\r\n", "\n")
    return Wrapped("UTF-16", (first, first + 1), [((len(head), len(text)), tail)], head + tail)


def _carriage_returns(reading: Reading) -> Wrapped | None:
    text = reading.text
    if "\r" not in text or not (runs := list(re.finditer(r"(?<!\r)\r++(?=[^\n])", text))):
        return None
    # Within a section's prose the engine keeps a CR, and nothing is lost.
    outside_prose = blank(text, [section.content_span for section in reading.stored_sections()])
    harmful = re.search(r"(?<=\S)\r++(?=[^\n])", outside_prose) or re.search(_BESIDE_STRUCTURE, text)
    line_feeds = [(run.span(), "\n" * len(run[0])) for run in runs]
    return _wrapped(reading, "carriage returns", harmful.span(), line_feeds) if harmful else None


def _prefixed(reading: Reading) -> Wrapped | None:
    for wrapper, find in _PREFIXES:
        if found := find(reading):
            return _wrapped(reading, wrapper, found.first, [(span, "") for span in found.spans])
    return None


def _deeper_headings(reading: Reading) -> Wrapped | None:
    """The text was a part of a larger document, in which its title was a lesser heading."""
    parsed = reading.parsed
    if parsed.title or len(parsed.sections) > 1 or not reading.names_its_type:
        return None
    headings = list(re.compile(r"(?m)^(#{2,6}) (.*)").finditer(parsed.unfenced, parsed.body_start))
    if not headings or reading.text[parsed.body_start : headings[0].start()].strip():
        return None
    level = len(headings[0][1])
    keys = [section_key(one[2].strip()) for one in headings if len(one[1]) <= level + 1]
    is_first_alone = all(len(one[1]) > level for one in headings[1:])
    if not is_first_alone or keys[0] in reading.layout.sections or reading.layout.sections.keys().isdisjoint(keys):
        return None
    edits = [((one.start(), one.start() + level - 1), "") for one in headings]
    # Within a comment or an element, or below a lead-in, a heading may not be the entity's own.
    is_sure = not re.search(_AROUND_A_HEADING, without_code(reading.text))
    return _wrapped(reading, "deeper headings", reading.line_span(headings[0].start()), edits if is_sure else [])


def _aliases(reading: Reading) -> Wrapped | None:
    """PyYAML writes `&id001` and `*id001` where a script gave two fields one value."""
    block = reading.parsed.front_matter
    if not block or reading.text.find(": &id", block.start, block.end) < 0:
        return None
    anchors = re.compile(r"(?m): (&(id\d+) ?(.*?))\r?$").finditer(reading.text, block.start, block.end)
    by_alias = {f"*{anchor[2]}": anchor for anchor in anchors}
    aliases = [field for field in block.fields if field.value in by_alias]
    if not aliases:
        return None
    edits = [(anchor.span(1), anchor[3]) for anchor in by_alias.values()]
    # A value of several lines is left to the author.
    is_sure = all(0 < len(value) <= _LONGEST_ALIASED for _, value in edits)
    edits += [(field.value_span, by_alias[field.value][3]) for field in aliases] if is_sure else []
    return _wrapped(reading, "YAML aliases", edits[0][0], sorted(edits) if is_sure else [])


def _empty_block(reading: Reading) -> Wrapped | None:
    """A tool that saw no front matter has written its own, with no field, above the real one."""
    block = re.match(rf"---\r?\n\s*+(?:\{{\}}\s*+)?---\r?\n\s*+(?={_FIRST_FIELD})", reading.text)
    return _wrapped(reading, "empty block", reading.line_span(0), [(block.span(), "")]) if block else None


def _inner_fence(reading: Reading) -> Wrapped | None:
    """A fence stands around the fields, between the two `---` lines."""
    block = reading.parsed.front_matter
    if not block:
        return None
    opener = re.compile(_OPENER).match(reading.text, block.start, block.end)
    closers = _closers(reading.text, opener, block.end + 1) if opener else []
    if not (opener and len(closers) == 1 and re.fullmatch(_PLAIN_INFO, opener[2])):
        return None
    edits = [(opener.span(), ""), (closers[0].span(), "")]
    return _wrapped(reading, "inner fence", reading.line_span(block.start), edits)


def _code_fence(reading: Reading) -> Wrapped | None:
    """A chat's answer has the file, or only its front matter or its body, in a fence."""
    text, parsed = reading.text, reading.parsed
    first_heading = min(parsed.title[0], reading.preamble[1]) if parsed.title else reading.preamble[1]
    opener = re.compile(_OPENER).search(text, parsed.body_start, first_heading)
    if not opener:
        return None
    closers = _closers(text, opener, len(text))
    head = text[opener.end() : closers[0].start() if closers else None]
    if parsed.front_matter:
        headings = re.findall(r"(?m)^## (.+)", head) if reading.names_its_type and not parsed.sections else []
        holds_the_entity = any(section_key(heading.strip()) in reading.layout.sections for heading in headings)
    else:
        holds_the_entity = bool(re.match(r"---|\w+:", head) and re.search(r"(?m)^type:", head))
    if not holds_the_entity:
        return None
    # Words above the fence may be the chat's own, and a second fenced file is another version.
    is_first = not text[parsed.body_start : opener.start()].strip()
    has_rival = re.compile(rf"{_OPENER}{_FIRST_FIELD}").search(text, opener.end())
    is_sure = is_first and not has_rival and re.fullmatch(_PLAIN_INFO, opener[2])
    edits = _without_fence(reading, opener, closers, head) if is_sure else []
    return _wrapped(reading, "code fence", reading.line_span(opener.start()), edits)


def _closers(text: str, opener: re.Match[str], end: int) -> list[re.Match[str]]:
    """The lines that could close the fence."""
    return list(re.compile(rf"(?m)^{opener[1]}{opener[1][0]}*+ *+(?:\r?\n|\Z)").finditer(text, opener.end(), end))


def _without_fence(
    reading: Reading, opener: re.Match[str], closers: list[re.Match[str]], head: str
) -> list[tuple[Span, str]]:
    """`head` is the text down to the first of the closers."""
    text, has_front_matter = reading.text, reading.parsed.front_matter is not None
    opening = (opener.start() if has_front_matter else 0, opener.end())
    if not has_front_matter and not head.startswith("---"):
        return [(opening, "---\n"), (closers[0].span(), "---\n")] if closers and "\n#" not in head else []
    if not closers:
        return [(opening, "")]
    if re.fullmatch(r"(?s)---(?:(?!\n---).)*\n---\s*+", head):
        return [(opening, ""), (closers[0].span(), "")]
    # Words after the last fence may be the chat's own, and an odd fence within leaves open which one closes.
    inner_fences = re.findall(rf"(?m)^{opener[1]}", text[opener.end() : closers[-1].start()])
    if text[closers[-1].end() :].strip() or len(inner_fences) % 2:
        return []
    return [(opening, ""), ((closers[-1].start(), len(text)), "")]
