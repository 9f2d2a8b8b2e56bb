"""The text survives: each word and sign is still there, as often, in its order, and set off as it was."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.core.document import shared_start
from memlint.edit.proof.lines import Line, Under, heading_level, lines_of, name_of
from memlint.edit.proof.tokens import FENCE, tokens, words_of
from memlint.edit.proof.version import Objection, Version
from memlint.entity.conflicts import find_markers, later_modification, sign_of
from memlint.entity.front_matter import unescaped_characters
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.recovery.hidden import OpenFence
from memlint.entity.writing import NOTES_HEADING

# In the lines of one version that the other lacks. Each word of them takes time and memory.
_MOST_CHARACTERS = 150_000
_ANY_LINK = r"!?(?:\\?\[){1,3}+[^\[\]]*+\](?:\([^()]*+\)|\\?\])?"

_Identity = tuple[str, Under | None]


class Word(NamedTuple):
    """A word or a sign, with all that must not change about it."""

    text: str
    is_code: bool
    is_aside: bool
    under: Under


class _Passage(NamedTuple):
    """A line that only one version has."""

    line: Line
    words: list[Word]
    kept: list[str]
    in_links: list[str]


def objections(before: Version, after: Version, renamed: Sequence[tuple[str, str]]) -> Iterator[Objection]:
    levels = _meant_as_headings(before, after)
    old_lines, new_lines = lines_of(before, levels), lines_of(after, {})
    changed = _differing(old_lines, new_lines)
    if any(sum(len(line.text) for line in lines) > _MOST_CHARACTERS for lines in changed):
        yield Objection("too much text would change to prove it")
        return
    names = _names(after, renamed)
    gone, come = ([_passage(line, names) for line in lines] for lines in changed)
    may_go = _may_go(gone, old_lines, new_lines, names, before)
    for old, _ in renamed:
        may_go.update(dict.fromkeys(words_of(old), len(before.tree.text)))

    if _swallowed(after) - _swallowed(before):
        yield Objection("a fence that is not closed would take in another section")
    yield from _same_words(gone, come, may_go, _may_come(before, after, names))
    yield from _same_order(gone, come, names.union(may_go))
    yield from _same_prose(gone, come, before)
    yield from _still_kept(_kept_by_right(gone, before, after), come, may_go)


def _swallowed(version: Version) -> set[str]:
    return {key for fence in version.tree.of(OpenFence) for key in fence.swallowed}


def _meant_as_headings(before: Version, after: Version) -> dict[str, int]:
    """The lines that the repair rewrites as headings, with the level that each gets."""
    old, new = Counter(before.lines), Counter(after.lines)
    headings = (line for line in new if line.startswith("#") and new[line] > old[line])
    levels = {name_of(line): level for line in headings if (level := heading_level(line))}
    return {line: levels[name] for line in old - new if (name := name_of(line)) in levels} if levels else {}


def _differing(old: list[Line], new: list[Line]) -> tuple[list[Line], list[Line]]:
    """The lines that only the one has, and those that only the other has."""
    # Most of a file stays as it is, and comparing lines is much quicker than hashing them.
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return list(_only_in(old, new)), list(_only_in(new, old))


def _only_in(lines: list[Line], others: list[Line]) -> Iterator[Line]:
    unmatched = Counter(others)
    for line in lines:
        unmatched[line] -= 1
        if unmatched[line] < 0:
            yield line


def _names(after: Version, renamed: Sequence[tuple[str, str]]) -> set[str]:
    """The words of the entity's structure. They may stand anywhere, since they say what text is and not what is so."""
    parsed = after.tree.parsed
    names = {
        after.tree.mem,
        *(name for row in parsed.rows for name in (row.type, row.target)),
        *(link.target for link in parsed.links),
        *(section.heading for section in parsed.sections),
        *(name for field in parsed.values.items() for name in field),
        *(new for _, new in renamed),
    }
    return set().union(*map(words_of, names))


def _passage(line: Line, names: set[str]) -> _Passage:
    text = line.text
    is_set_off = line.without_code != text or line.without_asides != text
    # Decoding moves the columns, which matter only where a part of the line is set off or dropped.
    if not is_set_off and (line.kept == text or not line.kept.strip()):
        text = unescaped_characters(text)
    passage = _Passage(line, [], [], [])
    # A name may stand in any section. A row is all names, and must still keep to what is said above it.
    is_row = line.under.section == RELATIONSHIPS or "[[" in text
    of_a_name = line.under._replace(section="") if is_row and not heading_level(text) else Under()
    for word, column, in_link in tokens(text):
        is_aside = is_set_off and line.without_asides[column] == " "
        if word in names:
            passage.words.append(Word(word, False, is_aside, of_a_name))
        else:
            passage.words.append(Word(word, is_set_off and line.without_code[column] == " ", is_aside, line.under))
        if line.kept == line.text or line.kept[column : column + 1].strip():
            passage.kept.append(word)
        if in_link:
            passage.in_links.append(word)
    return passage


def _may_go(gone: list[_Passage], old: list[Line], new: list[Line], names: set[str], before: Version) -> Counter[str]:
    """The closed list, less what a merge removes and what was renamed."""
    markers = {marker[0].rstrip("\r") for marker in find_markers(before.tree.parsed.unfenced) if sign_of(marker)}
    repeats = _repeats(gone, old, new)
    latest = max((line.text for line in new if "modified" in line.text and later_modification(line.text)), default="")
    fields = before.tree.parsed.front_matter.fields if before.tree.parsed.front_matter else []
    repeated_keys = tuple(f"{key}:" for key, count in Counter(field.key for field in fields).items() if count > 1)
    may_go: Counter[str] = Counter()
    for passage in gone:
        line, words = passage.line.text.strip(), [word.text for word in passage.words]
        if repeats[_identity(passage.line)] > 0:
            repeats[_identity(passage.line)] -= 1
            may_go.update(words)
        elif line in markers or (latest and later_modification(line, latest) == latest):
            may_go.update(words)
        elif line.startswith(repeated_keys):
            may_go.update(word for word in words if word in names)
        else:
            # A link may spell its target's name twice, or with its own mem.
            may_go.update(word for word in passage.in_links if word in names)
    return may_go


def _repeats(gone: list[_Passage], old: list[Line], new: list[Line]) -> Counter[_Identity]:
    """How many copies have gone of each line that is still there."""
    texts = {passage.line.text.strip() for passage in gone}

    def count(lines: list[Line]) -> Counter[_Identity]:
        return Counter([_identity(line) for line in lines if line.text.startswith("## ") or line.text.strip() in texts])

    remaining = count(new)
    return Counter({identity: had - remaining[identity] for identity, had in count(old).items() if remaining[identity]})


def _identity(line: Line) -> _Identity:
    """What a line and its repeat have in common."""
    return (name_of(line.text), None) if line.text.startswith("## ") else (line.text.strip(), line.under)


def _may_come(before: Version, after: Version, names: set[str]) -> set[str]:
    """Names are judged by `life`, which asks whether each was written."""
    words = names | words_of(NOTES_HEADING)
    if any(before.tree.of(OpenFence)):
        words.add(FENCE)
    if after.tree.parsed.title and not before.tree.parsed.title:
        words.update(words_of(after.tree.id))
    return words


def _same_words(
    gone: list[_Passage], come: list[_Passage], may_go: Counter[str], may_come: set[str]
) -> Iterator[Objection]:
    old = Counter(word for passage in gone for word in passage.words)
    new = Counter(word for passage in come for word in passage.words)
    lost, gained = old - new, new - old
    arrivals: dict[Word, list[Word]] = {}
    for word in gained.elements():
        arrivals.setdefault(_anywhere(word), []).append(word)
    excused = may_go.copy()
    has_moved = False
    for word in lost.elements():
        places = arrivals.get(_anywhere(word))
        if places and _may_move(word, places[-1]):
            places.pop()
            has_moved = True
        elif excused[word.text] > 0:
            excused[word.text] -= 1
        else:
            yield Objection(f"`{word.text}` would be lost, or stand in another place or form")
            return
    if unwritten := [word.text for places in arrivals.values() for word in places if word.text not in may_come]:
        yield Objection(f"`{unwritten[0]}` would be added")
    if has_moved:
        yield Objection("text would move to another section", is_about_grade=True)


def _anywhere(word: Word) -> Word:
    return word._replace(under=word.under._replace(section=""))


def _may_move(old: Word, new: Word) -> bool:
    """Text may leave a place that holds no prose, and a row's description may go with its row."""
    return old.under.section in ("", RELATIONSHIPS) or new.under.section == RELATIONSHIPS


def _same_order(gone: list[_Passage], come: list[_Passage], free: set[str]) -> Iterator[Objection]:
    positions: dict[str, list[int]] = {}
    for index, word in enumerate(word for passage in come for word in passage.words):
        positions.setdefault(word.text, []).append(index)
    for passage in gone:
        reached = 0
        for text in (word.text for word in passage.words if word.text not in free and word.text in positions):
            later = bisect_left(positions[text], reached)
            if later == len(positions[text]):
                yield Objection(f"`{text}` would change its place within its passage")
                return
            reached = positions[text][later] + 1


def _kept_by_right(gone: list[_Passage], before: Version, after: Version) -> list[_Passage]:
    """Without its type, it was luck which of an entity's fields and headings the engine kept."""
    if before.tree.typed or not after.tree.typed:
        return gone
    head = after.tree.text[: after.tree.parsed.body_start]
    fields = {token.text for line in head.split("\n") for token in tokens(line)}
    return [one for one in gone if not heading_level(one.line.text) and not fields.issuperset(one.kept)]


def _still_kept(gone: list[_Passage], come: list[_Passage], may_go: Counter[str]) -> Iterator[Objection]:
    kept = Counter(word for passage in gone for word in passage.kept)
    kept.subtract(word for passage in come for word in passage.kept)
    if lost := kept - may_go:
        yield Objection(f"the engine would drop `{min(lost)}`, which it keeps now")


def _same_prose(gone: list[_Passage], come: list[_Passage], before: Version) -> Iterator[Objection]:
    """Where nothing is damaged, case and punctuation stay too. Only links may change."""
    tree = before.tree
    rewritten = {_without_links(passage.line.text) for passage in come}
    worded = (passage.line.text for passage in gone if passage.words and not heading_level(passage.line.text))
    changed = {line for line in worded if _without_links(line) not in rewritten}
    for section in tree.stored_sections() if changed and tree.typed else ():
        for span, line in tree.lines_in(section.content_span):
            if line in changed and before.is_sound(span):
                yield Objection(f"the prose `{line.strip()[:40]}` would change")
                return


def _without_links(line: str) -> str:
    return re.sub(_ANY_LINK, "", line).rstrip()
