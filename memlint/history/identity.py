"""Whether a file that came is the entity of a file that went. A wrong yes would make a false fact of a broken link."""

import posixpath
import re
from collections.abc import Set
from typing import Literal, NamedTuple

from memlint.entity import ids

# Under another title, an entity is known only by this many words of its own, which are nearly all that it has now.
_LEAST_WORDS = 20
_NEARLY_ALL = 0.8
_HALF = 0.5

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---", re.DOTALL)
_TITLE = re.compile(r"^# +(.*)", re.MULTILINE)
_CREATED = re.compile(r"^created_date: *[\"']?([^\s\"']*)", re.MULTILINE)
# Headings are the schema's words, and rows come and go with other entities.
_STRUCTURE = re.compile(r"^(?:#{1,2} |- \*\*\w+\*\*: *\[\[).*", re.MULTILINE)
# The change that renames an entity often renames those that it links to.
_LINK = re.compile(r"\[\[([^\]\n]*+)\]\]")
_ANY_LINK = "[[]]"
_SENTENCE_END = re.compile(r"\n|(?<=[.!?。])\s")

Sameness = Literal["sure", "likely", "no"]


class Traits(NamedTuple):
    title: str
    created: str
    sentences: frozenset[str]
    # The last part of the name in each link of the prose.
    links: frozenset[str]


def traits_of(content: bytes) -> Traits:
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    body = _FRONT_MATTER.sub("", text)
    title, created = _TITLE.search(body), _CREATED.search(text)
    prose = _STRUCTURE.sub("", body)
    sentences = frozenset(filter(None, map(str.strip, _SENTENCE_END.split(_LINK.sub(_ANY_LINK, prose)))))
    links = frozenset(posixpath.basename(ids.path_of(ids.resolve(link, "mem"))) for link in _LINK.findall(prose))
    return Traits(title[1].strip() if title else "", created[1] if created else "", sentences, links)


def literal_part(sentence: str) -> bytes:
    """Bytes that every file with this sentence has."""
    return max(sentence.split(_ANY_LINK), key=len).encode()


def sameness(
    old: Traits, new: Traits, boilerplate: Set[str], names: Set[str] = frozenset(), *, is_recorded: bool
) -> Sameness:
    """`boilerplate` are sentences that other entities have too, and so say nothing of which one this is.

    `names` are those of the entities that exist: a sentence that has lost its link to one is another sentence.
    `is_recorded` says that the engine's ledger has a rename to the new name. It does not say from which.
    """
    new_words = _words(new.sentences - boilerplate)
    kept = _words(old.sentences & new.sentences - boilerplate)
    is_whole = old.sentences <= new.sentences and names.isdisjoint(old.links - new.links)
    is_mostly_kept = _is_mostly_kept(old, new, boilerplate)
    if old.created == new.created:
        if is_recorded and (is_whole or is_mostly_kept):
            return "sure"
        if old.title == new.title and (old.sentences == new.sentences or is_mostly_kept):
            return "sure"
        if is_whole and kept >= _LEAST_WORDS and kept >= _NEARLY_ALL * new_words:
            return "sure"
    return "likely" if is_mostly_kept else "no"


def continuity(earlier: Traits, later: Traits, boilerplate: Set[str]) -> Sameness:
    """Whether a file still holds the entity that it held. git shows a name that another has taken as a mere edit."""
    signs = earlier.created == later.created, earlier.title == later.title, _is_mostly_kept(earlier, later, boilerplate)
    if sum(signs) >= 2:
        return "sure"
    return "likely" if any(signs) else "no"


def _is_mostly_kept(old: Traits, new: Traits, boilerplate: Set[str]) -> bool:
    kept = _words(old.sentences & new.sentences - boilerplate)
    return kept > 0 and kept >= _HALF * _words(old.sentences - boilerplate)


def _words(sentences: Set[str]) -> int:
    return sum(len(sentence.split()) for sentence in sentences)
