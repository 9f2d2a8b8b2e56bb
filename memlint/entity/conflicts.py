"""The grammar of merge conflict markers, in entities and in the engine's other files.

git writes `<<<<<<<`, our lines, perhaps `|||||||` and the base's lines, `=======`, their lines and `>>>>>>>`.
Jujutsu writes the same outer markers around parts of its own. All markers of one conflict have one size.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from memlint.core.findings import Span

Marker = re.Match[str]
Side = Literal["base", "ours", "theirs"]
SIDES: tuple[Side, Side] = ("ours", "theirs")

USUAL_SIZE = 7

_MAY_HOLD_MARKER = r"\n(?:<<<|[>|=]{7}|(?:#+ )?(?:\\?<){7}|> > >)"
_MARKER = (
    r"(?m)^(?:(?P<run>(?P<sign>[<>|%+\\-])(?P=sign){2,}+)(?: .*|\r)?|(?P<separator>={3,}+)[^\S\n]*"
    # These two are what a formatter makes of the outer markers.
    r"|(?:#+ )?(?:\\?<){7,}+ .*|(?:> ){7}[^\s>].*)$"
)
_JUJUTSU_SIGNS = "%+-\\"


class Conflict(NamedTuple):
    # From the first marker to the end of the last, without its line end.
    span: Span
    # Each version's lines, with their line ends. The base is None if the markers do not show it.
    base_text: str | None
    our_text: str
    their_text: str
    # The lines that are markers, in order.
    markers: tuple[Marker, ...]

    @property
    def ours(self) -> list[str]:
        return _lines(self.our_text)

    @property
    def theirs(self) -> list[str]:
        return _lines(self.their_text)

    def text_of(self, side: Side) -> str:
        return {"base": self.base_text or "", "ours": self.our_text, "theirs": self.their_text}[side]


def find_markers(text: str) -> list[Marker]:
    """The lines that are markers: those of whole conflicts, and those that can be nothing else."""
    has_a_sign = "<" in text or ">" in text or "|" in text or "=" in text
    if not has_a_sign or not re.search(_MAY_HOLD_MARKER, f"\n{text}"):
        return []
    candidates = list(re.finditer(_MARKER, text))
    in_conflicts = {marker.start() for conflict in find_conflicts(text, candidates) for marker in conflict.markers}
    outer_sizes = {size_of(marker) for marker in candidates if _is_outer(marker)}
    return [marker for marker in candidates if marker.start() in in_conflicts or _is_leftover(marker, outer_sizes)]


def find_conflicts(text: str, markers: Sequence[Marker]) -> Iterator[Conflict]:
    """The whole conflicts among the markers. One that lies inside another is part of that one's text."""
    conflicts: list[Conflict] = []
    open_by_size: dict[int, list[Marker]] = {}
    for marker in markers:
        sign, size = sign_of(marker), size_of(marker)
        if sign == "<" and (size not in open_by_size or marker[0].startswith(" ", size)):
            open_by_size[size] = [marker]
        elif size in open_by_size:
            open_by_size[size].append(marker)
            if sign == ">" and (conflict := _conflict(text, open_by_size[size])):
                del open_by_size[size]
                while conflicts and conflicts[-1].span[1] > conflict.span[0]:
                    conflicts.pop()
                conflicts.append(conflict)
            elif sign == ">":
                # Of the markers so far only a base's can still count, and searching them all again would be quadratic.
                opening, *inner = open_by_size[size]
                open_by_size[size] = [opening, *[one for one in inner if sign_of(one) == "|"][:1]]
    return iter(conflicts)


def conflicts_in(text: str) -> list[Conflict]:
    """The whole conflicts of a text, in code blocks too."""
    return list(find_conflicts(text, find_markers(text)))


def engine_refuses(markers: Sequence[Marker]) -> bool:
    """Whether the engine leaves out an entity with these markers outside its code blocks.

    It knows git's markers alone, at their usual size (entity/parser.rs, `has_merge_conflict_markers`).
    """
    opened = separated = False
    for marker in markers:
        if marker[0].startswith("<<<<<<< "):
            opened, separated = True, False
        elif opened and marker["separator"] == "=======":
            separated = True
        elif separated and marker[0].startswith(">>>>>>> "):
            return True
    return False


def whole_text(text: str, conflicts: Sequence[Conflict], side: Side) -> str:
    """The text with each conflict replaced by one version's lines."""
    pieces, position = [], 0
    for conflict in conflicts:
        start, end = conflict.span
        pieces += [text[position:start], conflict.text_of(side)]
        position = text.find("\n", end) + 1 or len(text)
    return "".join([*pieces, text[position:]])


def sign_of(marker: Marker) -> str:
    """The character that a marker repeats. It is empty if a formatter has rewritten the marker."""
    return (marker["run"] or marker["separator"] or "")[:1]


def size_of(marker: Marker) -> int:
    return len(marker["run"] or marker["separator"] or "")


def label_of(marker: Marker) -> str:
    return marker[0][size_of(marker) :].strip()


def later_modification(*lines: str) -> str | None:
    """Of `last_modified` lines, the latest. None if one is anything else."""
    pattern = r"last_modified: \d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?"
    return max(lines) if all(re.fullmatch(pattern, line) for line in lines) else None


def _is_outer(marker: Marker) -> bool:
    """Whether this opens or closes a conflict. A bare run of arrows, or one with arrows after it, may be a drawing."""
    sign = sign_of(marker)
    label = marker[0][size_of(marker) :]
    if sign not in ("<", ">") or not label.startswith(" "):
        return False
    return size_of(marker) == USUAL_SIZE or (size_of(marker) > USUAL_SIZE and not re.search("<<|>>", label))


def _is_leftover(marker: Marker, outer_sizes: set[int]) -> bool:
    sign, size = sign_of(marker), size_of(marker)
    if not sign or _is_outer(marker):
        return True
    if sign in "=|":
        return size == USUAL_SIZE or size in outer_sizes
    # A bare row of hyphens is a rule in markdown.
    return sign in _JUJUTSU_SIGNS and label_of(marker) != "" and size in outer_sizes


def _conflict(text: str, markers: list[Marker]) -> Conflict | None:
    """The conflict from the first of the markers to the last, if those between make it whole."""
    opening, *inner, closing = markers
    span = opening.start(), closing.end() - closing[0].endswith("\r")
    separator = next((marker for marker in inner if sign_of(marker) == "="), None)
    starts_as_jujutsu = inner and sign_of(inner[0]) in "%+" and inner[0].start() == opening.end() + 1
    if starts_as_jujutsu and not separator:
        parts = [marker for marker in inner if sign_of(marker) in _JUJUTSU_SIGNS]
        return _jujutsu_conflict(text, span, (opening, *parts, closing))
    if not separator:
        return None
    theirs = _between(text, separator, closing)
    base = next((marker for marker in inner if sign_of(marker) == "|" and marker.start() < separator.start()), None)
    if not base:
        return Conflict(span, None, _between(text, opening, separator), theirs, (opening, separator, closing))
    ours = _between(text, opening, base)
    return Conflict(span, _between(text, base, separator), ours, theirs, (opening, base, separator, closing))


def _jujutsu_conflict(text: str, span: Span, markers: tuple[Marker, ...]) -> Conflict | None:
    """`+` starts a side, `-` a base, and `%` a diff from a base to a side, whose label may go on after `\\`."""
    bases, sides = [], []
    for marker, following in pairwise(markers[1:]):
        sign, part = sign_of(marker), _between(text, marker, following)
        if sign == "+":
            sides.append(part)
        elif sign == "-":
            bases.append(part)
        elif sign_of(following) != "\\":
            bases.append(_side_of_diff(part, without="+"))
            sides.append(_side_of_diff(part, without="-"))
    if len(sides) < 2:
        return None
    # More than two sides have no one base.
    base = bases[0] if len(sides) == 2 and len(bases) == 1 else None
    return Conflict(span, base, sides[0], "".join(sides[1:]), markers)


def _side_of_diff(diff: str, without: str) -> str:
    lines = [line for line in re.findall(r".*\n", diff) if not line.startswith(without)]
    return "".join(line[1:] if line.startswith((" ", "+", "-")) else line for line in lines)


def _between(text: str, marker: Marker, following: Marker) -> str:
    return text[marker.end() + 1 : following.start()]


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.split("\n")[:-1]]
