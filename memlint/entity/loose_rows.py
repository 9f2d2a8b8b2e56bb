"""Reading a line as the row that its author meant, whatever its bullet, emphasis, colon or style of link."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from memlint.core.names import canonical
from memlint.core.words import keeps_words
from memlint.entity import ids
from memlint.entity.escapes import unescaped
from memlint.schema.model import Schema

BULLET = r"(?:\\?[-*+]\s|[-•◦‣·–—−]|\d{1,9}\\?[.)])"
_MARKS = r"[*_`\\]{0,8}"
_HEAD = (
    rf"\s*+(?P<bullet>(?:{BULLET}\s*+){{0,2}})(?P<open>{_MARKS})\s?"
    r"(?P<name>[^\W\d_][^\W_]*+(?:(?:\\?_|[- ])[^\W_]++){0,4}?)"
    rf"\s?(?P<close>{_MARKS})\s*+(?P<colon>(?:[:：;]{{1,2}}|->|=>|[-–—→=](?=\s))?){_MARKS}?"
    r"(?:\s*+(?=[\\`!]?\[)|(?<=[:：*_>→=–—-])\s++|(?<=[:：])(?![*_]))"
)
_TARGET = (
    r"[*_!]{0,2}(?:"
    r"`\[\[(?P<code>[^\]]++)\]\]`"
    r"|\[(?P<label>[^\[\]]*+)\]\(<?(?P<url>[^()<>:]++)>?\)"
    r"|(?P<brackets>(?:\\?\[ ?){1,3})(?P<link>[^\[\]]++)(?:\] ?\\?\]{1,2}|\](?![(\[])|$)"
    r")[*_]{0,2}"
)
# Wide brackets, and characters of no width.
_LOOK_ALIKES = str.maketrans("【】［］", "[][]", "\u200b\u2060\ufeff")
_SEPARATOR = r"\s*+(?:[,;/&+，、]\s*+)?(?:and\s++)?"
# These bound the work on one line. Links past the last target count as the row's tail.
_MOST_TARGETS = 1000
_LONGEST_BARE_TARGETS = 10_000


class LooseRow(NamedTuple):
    type: str
    # What goes between the brackets of each row.
    links: list[str]
    tail: str
    # Whether the type is set off as a row's is: by emphasis or a colon.
    marked: bool
    # Whether reading it took a guess.
    guessed: bool
    escaped: bool
    # Whether each target is written as a wiki link, and so is surely meant as one.
    has_links: bool


class Targets(NamedTuple):
    links: list[str]
    rest: str
    guessed: bool
    escaped: bool


@lru_cache(maxsize=64)
def relation_names(schema: Schema) -> list[str]:
    across = (relation.name for entry in schema.manifest.cross_mem_relationships for relation in entry.definitions)
    return [name for name in dict.fromkeys([*schema.relations, *across]) if name != "_default"]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def read_row(line: str, folder: str = "") -> LooseRow | None:
    """`folder` is that of the line's file in its mem, from which a markdown link counts."""
    line = line if line.isascii() else line.translate(_LOOK_ALIKES)
    head = re.match(_HEAD, line)
    if not head:
        return None
    rel_type = re.sub(r"\\?_|[- ]", "_", head["name"]).upper()
    marked = bool(head["open"] or head["colon"])
    rest = line[head.end() :]
    targets = read_targets(rest, folder)
    if not targets.links and marked:
        targets = _bare_targets(rest)
    if not targets.links:
        return None
    has_links = "[[" in rest.replace("\\", "")
    return LooseRow(rel_type, targets.links, targets.rest, marked, targets.guessed, targets.escaped, has_links)


def read_listed_row(line: str, schema: Schema) -> LooseRow | None:
    """The row that a line is meant as, if it has a bullet and one of the schema's types."""
    row = read_row(line) if re.match(rf"\s*{BULLET}", line) else None
    return row if row and row.type in relation_names(schema) else None


def read_targets(text: str, folder: str = "") -> Targets:
    """The links that the text starts with."""
    links: list[str] = []
    position, guessed, escaped = 0, False, False
    while len(links) < _MOST_TARGETS and (match := re.compile(_SEPARATOR + _TARGET).match(text, position)):
        if match["url"]:
            link = _markdown_link(match["label"], match["url"], folder)
        else:
            link = unescaped(match["code"] or match["link"]).strip()
        if not ids.undecorated(link):
            break
        links.append(_as_a_name(link))
        position = match.end()
        guessed |= bool(match["code"])
        escaped |= bool(match["link"]) and ("\\[" in match[0] or "\\]" in match[0])
    return Targets(links, text[position:], guessed, escaped)


def _markdown_link(label: str, url: str, folder: str) -> str:
    from urllib.parse import unquote

    path = posixpath.normpath(posixpath.join(folder, unquote(url).strip()))
    target = path.removeprefix("/").removesuffix(".md")
    return target if keeps_words(label, target) else f"{target}|{label}"


def _as_a_name(link: str) -> str:
    """`Tea Cosy` as `tea-cosy`, since the engine drops a row whose target is spelt another way."""
    name = ids.unlabelled(link)
    if ids.is_linkable(ids.path_of(ids.resolve(link, "mem"))) or not ids.is_linkable(canonical(name)):
        return link
    return canonical(name) + link[len(name) :]


def _bare_targets(text: str) -> Targets:
    """Names with no brackets: slugs, or a short title."""
    name = r"[`\"'<]?(\w[\w/:.-]*+)[`\"'>]?"
    if "://" in text or len(text) > _LONGEST_BARE_TARGETS:
        return Targets([], text, False, False)
    if match := re.fullmatch(rf"({name}(?:, ?{name})*)(?P<tail>\s+(?:[—–(]|--? ).*)?\s*", text):
        links = [_as_a_name(link.rstrip(".")) for link in re.findall(name, match[1])]
        return Targets(links, match["tail"] or "", False, False)
    if re.fullmatch(r"[^\W_a-z][^\W_]*+(?: [^\W_]++){1,4}\s*", text):
        return Targets([canonical(text)], "", True, False)
    return Targets([], text, False, False)
