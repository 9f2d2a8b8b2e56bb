"""What a line says once its markup is taken away: its words, and each sign or symbol."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from memlint.entity.times import INSTANT, engine_time

FENCE = "```"

_LEAD = re.compile(
    # A number of more than two digits is more likely a year or an amount than an item's.
    r"[\s>\u200b\ufeff]*+(?:(?:\\?[-*+](?=\s|$)|-(?=\*)|[•◦‣·—]|[–−](?!\d)|\d{1,2}\\?[.)](?=\s))\s*+){0,2}"
    # One hash before a small letter or a digit is a tag or a number's sign.
    r"(?:(?:\\?[#＃]){2,6}|\\?[#＃](?![a-z\d]))?"
)
_RULE = re.compile(r"[\s\ufeff\u200b]*+(?:[-–—−_*=+.#,;:\]\\][-–—−_*=+.#,;:\]\\\s]*+(?:ya?ml)?)?\s*+")
_LINK = re.compile(r"[\[【［][^\[\]【】［］]*+(?:\]\([^()]*+\))?")
# Without a bound, each mark that is never closed would be followed to the end of its line.
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?=[^\s*_])[^*]{0,200}?(?<=\S)(\1)(?![^\W_])")
_MARKUP = (
    r"[\s\u200b\u2060\ufeff\[\]【】［］()`\"'—，、：]++",
    r"\\(?=[!-/:-@\[-`{-~ ]|\r?$)",
    r"\*{2,}+|_{2,}+|~~|(?<=[^\W_])[-_]++(?=[^\W_])|(?<=\\)[*_]|(?<=[^\W\d])/(?=\w)|(?<=\w)/(?=[^\W\d])",
    # A delimiter stands alone. A dash that touches a word or a number is its sign.
    r"(?<![^\s\]*:\\])(?:[-‐-―−=]++>?|→|\#++)(?![^\s\[\\])|(?<=[\]\\]\])[-–]++(?=[^\W\d])",
    r"&[mn]dash;|&\#(?:821[12]|x201[34]);|â€[”“\"]|ΓÇ[öô]|</?[hH]\d>",
    r"(?<!\d)[:,;]|[:,;](?!\d)|\.(?![\w.])|!(?=\\?\[)|(?<=: )[|>][-+\d]{0,2}\r?$",
    r"(?<=\] )(?:and|[&+/])(?= \\?\[)|(?<=\])[&+/](?=\\?\[)|(?<=: )<(?=[\w-]+>\s*$)|(?<=\w)>\s*$",
)
# Before a link these only part it from its label. After one they say something.
_ARROWS = frozenset({"->", "-->", "=>", "==>", "→", "="})
_LONGEST_LABEL = 80
# Most names are ids, which hold no sign and no date.
_SLUG = re.compile(r"(?![a-z0-9-]*\d{4}-\d)[a-z0-9]++(?:--?[a-z0-9]++)*")
_IN_A_LINK = r"\.{1,2}/|\.md\b|[/|#<>]|%20"
_TOKEN = re.compile(
    # The first choice only saves time: it takes a word of plain letters before all the others are tried.
    r"(?!and )(?P<plain>[A-Za-z]++(?![^\0-\x7f]|\d)) *+"
    rf"|(?P<fence>`{{3,}}+|~{{3,}}+)|(?P<time>{INSTANT}|\d{{4}}-\d\d-\d\d)|(?:{'|'.join(_MARKUP)})"
    r"|(?P<word>(?:[^\W_]|[\u0300-\u036f])+|.)"
)


class Token(NamedTuple):
    text: str
    column: int
    in_link: bool


def tokens(line: str) -> Iterator[Token]:
    """Case and Unicode form are folded, and each spelling of an instant is one token."""
    if _RULE.fullmatch(line):
        return
    lead = _LEAD.match(line)
    assert lead
    if line.startswith(("[ ]", "[x]", "[X]"), lead.end()):
        yield Token("☐", lead.end(), False)
    in_link = bytearray(len(line))
    for link in _LINK.finditer(line):
        in_link[link.start() : link.end()] = b"\1" * len(link[0])
    bare = _EMPHASIS.sub(_without_emphasis, _LINK.sub(_without_link_syntax, line))
    for match in _TOKEN.finditer(bare, lead.end()):
        if match.lastgroup:
            yield Token(_spelling(match), match.start(), bool(in_link[match.start()]))
        elif match[0] in _ARROWS and not _parts_a_label(line, match):
            yield Token(match[0], match.start(), False)


@lru_cache(maxsize=4096)
def words_of(name: str) -> frozenset[str]:
    """The tokens of a name."""
    if _SLUG.fullmatch(name):
        return frozenset(name.replace("-", " ").split())
    bare = name.replace("[", " ").replace("]", " ")
    return frozenset(token.text for token in tokens(f"[{bare}]"))


def _parts_a_label(line: str, arrow: re.Match[str]) -> bool:
    """Whether the arrow stands where a row or a field has its colon."""
    return arrow.start() <= _LONGEST_LABEL and not re.search(r"\[|\w \S+: ", line[: arrow.start()])


def _spelling(match: re.Match[str]) -> str:
    if match["plain"]:
        return match["plain"].lower()
    if match["fence"]:
        return FENCE
    if match["time"]:
        return (engine_time(match[0]) or match[0]).removesuffix("T00:00:00Z")
    return normalize("NFC", match[0]).lower()


def _without_link_syntax(link: re.Match[str]) -> str:
    return re.sub(_IN_A_LINK, lambda match: " " * len(match[0]), link[0])


def _without_emphasis(match: re.Match[str]) -> str:
    return f" {match[0][1:-1]} "
