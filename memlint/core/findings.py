"""What memlint reports: findings, the places they point at, and their fixes. All of it is plain, picklable data."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

# Start and end offsets into a file's text, in code points, the end exclusive.
Span = tuple[int, int]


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
    """Edits that a rule proposes. The fixer makes them only once it has proved that they do no harm."""

    title: str
    safe: bool
    # An edit to a file that does not exist creates it.
    edits: tuple[Edit, ...]
    # The old and the new path of each file that moves. Edits name a file by its old path.
    moves: tuple[tuple[str, str], ...] = ()
    # Each name that git or the user says has changed, and what it is now.
    renamed: tuple[tuple[str, str], ...] = ()
    # For a fix that finishes a merge: the file as the common ancestor, our side and their side have it.
    versions: tuple[str, str, str] | None = None


class Fault(NamedTuple):
    """What a rule yields. The rule's row in the table makes a finding of it, which has the same fields."""

    place: Place
    # None leaves it to the table.
    severity: Severity | None
    message: str
    help: str
    code: str | None
    details: Mapping[str, Any]
    entity: str | None
    related: tuple[Related, ...]
    fix: Fix | None
    excerpt: str
    dropped: bool
    suggestions: tuple[Fix, ...]
    stake: str
    stands_for: tuple[str, ...]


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
    # Edits that rest on likeness alone. Only a person may pick one.
    suggestions: tuple[Fix, ...] = ()
    # All the text that the finding is about. A baseline knows a finding by this, and never by its message.
    stake: str = ""
    # The rules whose findings follow from this one, and are held back in its favour.
    stands_for: tuple[str, ...] = ()


def quote(text: str, limit: int = 60) -> str:
    """A user's text as a message shows it: in backticks, on one line, and shortened past `limit`."""
    line = " ".join(text[: limit * 4].split())
    return f"`{line[: limit - 1]}…`" if len(line) > limit or len(text) > limit * 4 else f"`{line}`"


def backticked(names: Iterable[str]) -> str:
    """Names as a message lists them, each whole."""
    return ", ".join(f"`{name}`" for name in names)
