"""What a merge gives: settled text and clashes, and how those are written out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.core.document import shared_start
from memlint.core.findings import quote
from memlint.entity.conflicts import USUAL_SIZE, Side


class UnmergeableError(Exception):
    """A version cannot be cut into units. The message says why."""


class TooLargeError(UnmergeableError):
    """The versions are past a limit."""


class Clash(NamedTuple):
    """Whole lines, as each version has them. A version that lacks the unit has none."""

    # What clashes, in words, such as "the field `level`".
    unit: str
    # None if the sides have no common ancestor.
    base: str | None
    ours: str
    theirs: str

    def text_of(self, side: Side) -> str:
        return {"base": self.base or "", "ours": self.ours, "theirs": self.theirs}[side]

    def account(self) -> str:
        """What each side did."""
        ours, theirs = (quote(text) if text else "nothing" for text in from_first_difference(self.ours, self.theirs))
        if self.base is None:
            return f"our side has {ours} where theirs has {theirs}"
        if not self.ours:
            return f"our side removed {self.unit}, and theirs {self._change(self.theirs)}"
        if not self.theirs:
            return f"their side removed {self.unit}, and ours {self._change(self.ours)}"
        if not self.base:
            return f"both sides added {self.unit}: ours {ours}, and theirs {theirs}"
        return f"both sides changed {self.unit}: ours to {ours}, and theirs to {theirs}"

    def _change(self, text: str) -> str:
        if not self.base:
            return f"added {quote(text)} to it"
        return f"changed it to {quote(from_first_difference(text, self.base)[0])}"


Piece = str | Clash


class Style(NamedTuple):
    """How to write markers."""

    size: int = USUAL_SIZE
    shows_base: bool = False
    our_label: str = "ours"
    base_label: str = "base"
    their_label: str = "theirs"


class Merged(NamedTuple):
    pieces: Sequence[Piece]
    line_end: str = "\n"

    @property
    def clashes(self) -> list[Clash]:
        return [piece for piece in self.pieces if isinstance(piece, Clash)]

    def marked(self, style: Style) -> str:
        """The text, with git's markers around each clash."""
        return self._text(lambda clash: _marked(clash, style))

    def taking(self, side: Side) -> str:
        """The text, with one version of each clash."""
        return self._text(lambda clash: clash.text_of(side))

    def _text(self, write: Callable[[Clash], str]) -> str:
        text = "".join(piece if isinstance(piece, str) else write(piece) for piece in self.pieces)
        return text.replace("\n", self.line_end)


def _marked(clash: Clash, style: Style) -> str:
    text = f"{'<' * style.size} {style.our_label}\n{clash.ours}"
    if style.shows_base and clash.base is not None:
        text += f"{'|' * style.size} {style.base_label}\n{clash.base}"
    return f"{text}{'=' * style.size}\n{clash.theirs}{'>' * style.size} {style.their_label}\n"


def from_first_difference(one: str, other: str) -> tuple[str, str]:
    """Both texts from a few words before they part. Long passages often differ only at their ends."""
    words, other_words = one.split(), other.split()
    shared = shared_start(words, other_words)
    if shared <= 6:
        return " ".join(words), " ".join(other_words)
    return "…" + " ".join(words[shared - 3 :]), "…" + " ".join(other_words[shared - 3 :])
