"""One YAML file of a package: its nodes, where each record came from, and what the engine refuses in it."""

import codecs
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import Place, Related, Span, quote
from memlint.core.suggest import nearest
from memlint.data import yaml_nodes
from memlint.data.file import first_undecodable, has_utf16_bom, to_text
from memlint.data.yaml_nodes import Node, YamlError
from memlint.schema.model import Record

# Past this many choices, a help line does not list them.
_LISTED = 12


class Use(NamedTuple):
    """A value whose type carries a mark, to be checked once the whole package is read."""

    mark: object
    value: Any
    node: Node
    # The record that holds the value, and under which key.
    owner: Record
    key: str


class SchemaError(NamedTuple):
    """Something that the engine refuses in a package, or that is too large for memlint to check."""

    document: Document
    span: Span
    message: str
    help: str
    over_limit: bool
    # All the text that the error is about.
    stake: str
    related: tuple[Related, ...]

    @property
    def place(self) -> Place:
        return self.document.place(self.span)


class Tally:
    """What the files of one package have cost so far."""

    bytes = 0
    nodes = 0
    errors = 0
    # Whether one file has gone past a limit on YAML, which costs as much as a whole package may.
    is_spent = False


class SchemaFile:
    def __init__(self, location: str, content: bytes | OSError, tally: Tally, *, lossy: bool) -> None:
        """A file that cannot be read as YAML has no root. With `lossy`, bytes that are not UTF-8 are no error."""
        self.document = Document(location, "")
        self.errors: list[SchemaError] = []
        self.origins: dict[Record, Node] = {}
        self.uses: list[Use] = []
        self.root: Node | None = None
        # The index of the error on each unknown name, by its group and the name.
        self.unknown: dict[tuple[str, str], int] = {}
        # What has been said where, since an alias repeats the faults of its anchor.
        self._said: set[tuple[Span, str]] = set()
        self._tally = tally
        if isinstance(content, OSError):
            message = f"the engine cannot read this file: {(content.strerror or str(content)).lower()}"
            self.report((0, 0), message, "make it a readable file")
            return
        tally.bytes += len(content)
        if len(content) > limits.SCHEMA_FILE_BYTES:
            message = f"this file is larger than {limits.SCHEMA_FILE_BYTES // 2**20} MiB, so it is not checked"
            self.report((0, 0), message, "shorten it", over_limit=True, stake=to_text(content))
            return
        self.document = Document(location, to_text(content))
        if tally.is_spent:
            return
        try:
            self._compose(content, lossy)
        except YamlError as error:
            tally.is_spent = error.over_limit
            self.report(error.span, error.message, error.help, over_limit=error.over_limit, stake=self.document.text)

    def _compose(self, content: bytes, lossy: bool) -> None:
        text = self.document.text
        if not lossy and (start := first_undecodable(content)) is not None:
            byte = content.removeprefix(codecs.BOM_UTF8)[len(text[:start].encode())]
            cause = "it is UTF-16, not UTF-8" if has_utf16_bom(content) else f"the byte 0x{byte:02X} is not UTF-8"
            raise YamlError((start, start + 1), f"the engine cannot read this file: {cause}", "save it as UTF-8")
        self.root, count = yaml_nodes.compose(text)
        self._tally.nodes += count
        if content.startswith(codecs.BOM_UTF8) and not yaml_nodes.survives_bom(text):
            message = "the engine cannot read this file: it takes the byte order mark (BOM) for indentation"
            raise YamlError(self.document.line_span(0), message, "save it as UTF-8 without a BOM")

    def node(self, record: Record, *path: str | int) -> Node:
        """The node that keys and indexes lead to from a record, or the last one on the way that exists."""
        node = self.origins[record]
        for step in path:
            if isinstance(step, int):
                node = node.children[step]
            else:
                node = next((value for key, value in reversed(node.pairs()) if key.text == step), node)
        return node

    def keys(self, record: Record, *path: str) -> dict[str, tuple[Node, Node]]:
        """The key and value nodes of the mapping at a path."""
        return {key.text: (key, value) for key, value in self.node(record, *path).pairs()}

    def within(self, node: Node, text: str) -> Span:
        """Where a piece of a scalar is written, if it is written as it reads; else the scalar's span."""
        start = self.document.text.find(text, *node.span) if text and not self.is_full else -1
        return (start, start + len(text)) if start >= 0 else node.span

    def first_line(self, span: Span) -> Span:
        """A block scalar or an unclosed construct is shown by its first line."""
        start, end = span
        return start, max(start, min(end, self.document.line_span(start)[1]))

    @property
    def is_full(self) -> bool:
        """Whether the package has all the errors that one run shows."""
        return self._tally.errors >= limits.SCHEMA_PACKAGE_FINDINGS

    def refuse(
        self,
        at: Node | Span,
        subject: str,
        reason: str,
        help: str,
        *,
        first: Node | None = None,
        missing: Iterable[str] = (),
    ) -> None:
        """Report a refusal. `first` is the earlier node that this one clashes with, and `missing` what it lacks."""
        span = at.span if isinstance(at, Node) else at
        if not self.is_full:
            stake = "\n".join([self.document.source(span), *missing])
            self.report(span, f"the engine refuses {subject}: {reason}", help, first=first, stake=stake)

    def refuse_name(self, at: Node, name: str, reason: str, known: Collection[str], group: str = "") -> None:
        """Report a name that is not known. Later uses in the file, of one group or reason, join the first error."""
        topic = (group or reason, name)
        if topic in self.unknown:
            error = self.errors[self.unknown[topic]]
            related = self.document.related(at.span, "it is also used here")
            if at.span != error.span and len(error.related) < limits.SCHEMA_PACKAGE_FINDINGS:
                self.errors[self.unknown[topic]] = error._replace(related=(*error.related, related))
        elif not self.is_full:
            count = len(self.errors)
            self.refuse(at, show(name), reason, choose(name, known), missing=[name])
            if len(self.errors) > count:
                self.unknown[topic] = count

    def report(
        self,
        span: Span,
        message: str,
        help: str,
        *,
        over_limit: bool = False,
        first: Node | None = None,
        stake: str = "",
    ) -> None:
        if self.is_full or (span, message) in self._said:
            return
        self._said.add((span, message))
        self._tally.errors += 1
        related = (self.document.related(first.span, "the first is here"),) if first else ()
        stake = stake or self.document.source(span)
        self.errors.append(SchemaError(self.document, self.first_line(span), message, help, over_limit, stake, related))


def show(text: str) -> str:
    return quote(text) if text.strip() else "an empty value"


def choose(name: str, known: Collection[str]) -> str:
    """The help for a name that is not among the known ones."""
    from memlint.core.names import similar

    folded = {choice.lower(): choice for choice in known}
    if same := folded.get(name.lower()):
        return f"change it to {quote(same)}"
    otherwise = f"use {listed(known)}" if 0 < len(known) <= _LISTED else "declare it, or use a name that is declared"
    near = nearest(name, known)
    if near and similar(name, [near]):
        return f"did you mean {quote(near)}? If not, {otherwise}"
    return otherwise


def listed(names: Collection[str], conjunction: str = "or") -> str:
    *others, last = map(quote, dict.fromkeys(names))
    return f"{', '.join(others)} {conjunction} {last}" if others else last
