"""What memlint reports: findings, the places they point at, and their fixes. All of it is plain, picklable data."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

# Start and end offsets into a file's text, in code points, the end exclusive.
Span = tuple[int, int]

# What a finding is known by while the lines around it move.
Mark = tuple[str, str, str]


class Place(NamedTuple):
    """A stretch of a file. Lines and columns count from 1, columns in code points, the end exclusive."""

    # Absolute. Inside an archive it is `/…/FILE.mem!/pot.md`, and on a branch `/…/mem-repo!BRANCH/pot.md`.
    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Related(NamedTuple):
    place: Place
    message: str


class Edit(NamedTuple):
    place: Place
    text: str


class Fix(NamedTuple):
    """Edits to the finding's own file. A safe fix keeps every word and guesses nothing."""

    title: str
    safe: bool
    edits: tuple[Edit, ...]
    # Text whose words even a safe fix may drop, such as conflict markers.
    spare: str = ""


class Finding(NamedTuple):
    place: Place
    rule: str
    severity: Severity
    message: str
    help: str
    # The engine's code for this fault, where it has one, and the keys of its details.
    code: str | None
    details: Mapping[str, Any]
    # The id of the file's entity.
    entity: str | None
    related: tuple[Related, ...]
    fix: Fix | None
    # The whole source line on which the place starts, without its line end.
    excerpt: str
    # Whether the engine's next write deletes the text at this place.
    dropped: bool

    @property
    def mark(self) -> Mark:
        return self.place.path, self.rule, self.excerpt


def quote(text: str, limit: int = 60) -> str:
    """A user's text as a message shows it: in backticks, on one line, and shortened past `limit`."""
    line = " ".join(text[: limit * 4].split())
    return f"`{line[: limit - 1]}…`" if len(line) > limit or len(text) > limit * 4 else f"`{line}`"


def backticked(names: Iterable[str]) -> str:
    """Names as a message lists them, each whole."""
    return ", ".join(f"`{name}`" for name in names)
