"""One YAML file of a package: its nodes, where each record came from, and what the engine refuses in it."""

import codecs
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from memlint.core import limits
from memlint.core.document import Document, undecodable_offset
from memlint.core.findings import Finding, Span, quote
from memlint.core.suggest import nearest
from memlint.data import yaml_nodes
from memlint.data.yaml_nodes import Node
from memlint.schema.model import Record

CODE = "SCHEMA_VALIDATION_FAILED"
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


class SchemaFile:
    def __init__(self, location: str, content: bytes | OSError, *, lossy: bool) -> None:
        """A file that cannot be read as YAML has no root. With `lossy`, bytes that are not UTF-8 are no fault."""
        text = content[: limits.SCHEMA_FILE_BYTES].decode("utf-8-sig", "replace") if isinstance(content, bytes) else ""
        self.document = Document(location, text)
        self.findings: list[Finding] = []
        self.origins: dict[Record, Node] = {}
        self.uses: list[Use] = []
        self.root: Node | None = None
        # The index of the finding on each unknown name, by its group and the name.
        self.unknown: dict[tuple[str, str], int] = {}
        # What has been said where, since an alias repeats the faults of its anchor.
        self._said: set[tuple[Span, str]] = set()
        if isinstance(content, OSError):
            message = f"the engine cannot read this file: {(content.strerror or str(content)).lower()}"
            self.report((0, 0), message, "make it a readable file")
        elif len(content) > limits.SCHEMA_FILE_BYTES:
            self.document = Document(location, "")
            message = f"this file is larger than {limits.SCHEMA_FILE_BYTES // 2**20} MiB, so it is not checked"
            self.report((0, 0), message, "shorten it", rule="over-limit")
        elif lossy or self._is_utf8(content):
            self._compose(has_bom=content.startswith(codecs.BOM_UTF8))

    def _is_utf8(self, content: bytes) -> bool:
        try:
            content.decode()
        except UnicodeDecodeError as error:
            start = undecodable_offset(error)
            is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            cause = "it is UTF-16, not UTF-8" if is_utf16 else f"the byte 0x{content[error.start]:02X} is not UTF-8"
            self.report((start, start + 1), f"the engine cannot read this file: {cause}", "save it as UTF-8")
            return False
        return True

    def _compose(self, *, has_bom: bool) -> None:
        text = self.document.text
        try:
            self.root = yaml_nodes.compose(text)
        except yaml_nodes.YamlError as error:
            self.report(error.span, error.message, error.help, rule=error.rule)
            return
        if has_bom and not yaml_nodes.survives_bom(text):
            message = "the engine cannot read this file: it takes the byte order mark (BOM) for indentation"
            self.report(self.document.line_span(0), message, "save it as UTF-8 without a BOM")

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

    @property
    def is_full(self) -> bool:
        return len(self.findings) >= limits.SCHEMA_FILE_FINDINGS

    def refuse(self, at: Node | Span, subject: str, reason: str, help: str, *, first: Node | None = None) -> None:
        """Report a refusal. `first` is the earlier node that this one clashes with."""
        span = at.span if isinstance(at, Node) else at
        self.report(span, f"the engine refuses {subject}: {reason}", help, first=first)

    def refuse_name(self, at: Node, name: str, reason: str, known: Collection[str], group: str = "") -> None:
        """Report a name that is not known. Later uses in the file, of one group or reason, join the first finding."""
        topic = (group or reason, name)
        if topic in self.unknown:
            finding = self.findings[self.unknown[topic]]
            related = self.document.related(at.span, "it is also used here")
            if related.place != finding.place and len(finding.related) < limits.SCHEMA_FILE_FINDINGS:
                self.findings[self.unknown[topic]] = finding._replace(related=(*finding.related, related))
        elif not self.is_full:
            count = len(self.findings)
            self.refuse(at, show(name), reason, choose(name, known))
            if len(self.findings) > count:
                self.unknown[topic] = count

    def report(
        self,
        span: Span,
        message: str,
        help: str,
        *,
        rule: str = "invalid-schema",
        code: str = CODE,
        details: Mapping[str, Any] | None = None,
        first: Node | None = None,
    ) -> None:
        if self.is_full or (span, message) in self._said:
            return
        self._said.add((span, message))
        start, end = span
        # A block scalar or an unclosed construct is shown by its first line.
        end = max(start, min(end, self.document.line_span(start)[1]))
        self.findings.append(
            self.document.finding(
                rule,
                (start, end),
                message,
                help=help,
                code=None if rule == "over-limit" else code,
                details=details,
                related=[self.document.related(first.span, "the first is here")] if first else (),
            )
        )


def show(text: str) -> str:
    return quote(text) if text.strip() else "a blank"


def choose(name: str, known: Collection[str]) -> str:
    """The help for a name that is not among the known ones."""
    folded = {choice.lower(): choice for choice in known}
    if near := folded.get(name.lower()) or nearest(name, known):
        return f"change it to {quote(near)}"
    if 0 < len(known) <= _LISTED:
        return "use " + listed(known)
    return "declare it, or use a name that is declared"


def listed(names: Collection[str], conjunction: str = "or") -> str:
    *others, last = map(quote, dict.fromkeys(names))
    return f"{', '.join(others)} {conjunction} {last}" if others else last
