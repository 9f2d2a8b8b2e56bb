"""Entity ids, `<mem>--<path>`: from a file's name, from a link, and back to a link."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from memlint.core.whitespace import ANY_SPACE, SPACE

_ASCII_PATH = re.compile(r"[a-z0-9-]+(?:/[a-z0-9-]+)*")
_PATH = r"[\p{Ll}\p{Lo}\p{Lm}\p{Mn}\p{Mc}\p{N}-]+(?:/[\p{Ll}\p{Lo}\p{Lm}\p{Mn}\p{Mc}\p{N}-]+)*"
_DECORATION = r"[\s\[|#.]"


def entity_id(mem: str, file_path: str) -> str:
    return normalize("NFC", f"{mem}--{file_path.removesuffix('.md')}")


def mem_of(id: str) -> str:
    return id.partition("--")[0]


def path_of(id: str) -> str:
    return id.partition("--")[2]


def is_linkable(path: str) -> bool:
    """Whether a path fits the grammar of a row's target."""
    if path.isascii():
        return _ASCII_PATH.fullmatch(path) is not None
    # `re` has no Unicode categories, and Python's tables are older than the engine's.
    import regex

    return regex.fullmatch(_PATH, path) is not None


def are_linkable(ids: Iterable[str]) -> bool:
    """Whether the path of every id fits that grammar."""
    paths = [id.partition("--")[2] for id in ids]
    # Paths that fit still do when they are joined, and one test is quicker than many.
    return _ASCII_PATH.fullmatch("/".join(paths)) is not None or all(map(is_linkable, paths))


def is_mem_name(name: str) -> bool:
    return _ASCII_PATH.fullmatch(name) is not None


@lru_cache(maxsize=16384)
def resolve(link: str, mem: str) -> str:
    """The id that the text between a link's brackets names."""
    if "--" not in link and _ASCII_PATH.fullmatch(link):
        return normalize("NFC", f"{mem}--{link}")
    name = undecorated(link) if re.search(_DECORATION, link) else link
    prefix, _, path = name.partition(":")
    if not (prefix and path and "::" not in name):
        prefix, _, path = name.partition("--")
        if not (path and "/" not in prefix and is_mem_name(prefix) and is_linkable(path)):
            prefix, path = mem, name.removeprefix(f"{mem}--")
    return normalize("NFC", f"{prefix}--{path}")


def unlabelled(link: str) -> str:
    """A link up to its label or anchor."""
    return link.partition("|")[0].partition("#")[0]


def undecorated(link: str) -> str:
    """A link without its label, anchor, leading `../` and trailing `.md`."""
    name = unlabelled(link)
    start, end = re.match(r"(?:\[\[|\.\./|[^\S\x1c-\x1f])*", name).end(), len(name)  # type: ignore[union-attr]
    while end > start and (name[end - 1] in SPACE or name.endswith(".md", start, end)):
        end -= 1 if name[end - 1] in SPACE else 3
    return name[start:end]


def link_to(id: str, mem: str) -> str:
    """What to write between the brackets, in `mem`, to name `id`."""
    path = path_of(id)
    return path if resolve(path, mem) == id else f"{mem_of(id)}:{path}"


def slug(title: str) -> str:
    """The file name that the engine gives a title."""
    # One at a time, since the small form of a sigma would otherwise depend on its place.
    lowered = "".join(map(str.lower, normalize("NFC", title)))
    spaced = re.sub(rf"{ANY_SPACE}|-", " ", lowered)
    if spaced.isascii():
        return "-".join(re.sub("[^a-z0-9 ]", "", spaced).split())
    import regex

    return "-".join(regex.sub(r"[^\p{Alphabetic}\p{N} ]", "", spaced).split())
