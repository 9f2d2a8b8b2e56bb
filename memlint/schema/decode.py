"""Nodes to records, led by the types in `model`. Whatever does not fit is reported and left unread.

This is not the decoder of `data.shapes`, because a YAML scalar has no type until the engine knows which one is due.
"""

from itertools import chain, cycle, repeat
from typing import Any

from memlint.core.findings import quote
from memlint.core.suggest import nearest
from memlint.data.yaml_nodes import Node
from memlint.schema import model, scalars, shapes
from memlint.schema.file import SchemaFile, Use, choose, listed, show
from memlint.schema.model import Record
from memlint.schema.partial import UNREAD, AnyRecord, build
from memlint.schema.shapes import Shape

_DECODER_MARKS = (model.REQUIRED, model.NULLABLE, model.UNUSED, model.RETIRED, model.WIDE)

# What each kind of key takes, and how to write it.
_EXPECTED = {
    "str": ("text", "write one value, in quotes if it contains `: ` or starts with a bracket"),
    "bool": ("true or false", "write `true` or `false`, without quotes"),
    "int": ("a whole number from 0 to {largest:,}", "write plain digits, with no quotes, point or leading zero"),
    "float": ("a number", "write a number such as `1.0`, without quotes"),
    "list": ("a list", "write `[a, b]`, or `[]` for none"),
    "map": ("a mapping", "write `key: value` lines, or `{}` for none"),
    "record": ("a mapping", "write `key: value` lines"),
}


def decode(file: SchemaFile, record: type[AnyRecord]) -> AnyRecord:
    """The file's record. The marked values in it are left in `file.uses`."""
    decoder = _Decoder(file)
    if file.root is None:
        return decoder.unread(Node("mapping", (0, 0)), record)
    return decoder.record(file.root, record, "this file")


class _Decoder:
    def __init__(self, file: SchemaFile) -> None:
        self.file = file
        # The marked values of the record being read: mark, value, node and key.
        self.marked: list[tuple[object, Any, Node, str]] = []
        # The engine reads a constraint before it knows its kind, so it has to guess the type of each scalar there.
        self.guessing = False

    def value(self, node: Node, shape: Shape, key: str, name: str) -> Any:
        """`name` is what a message calls the value."""
        if shape.kind == "record":
            return self.record(node, shape.parts[0], name)
        if shape.kind == "variants":
            return self.variant(node, shape.parts)
        is_collection = shape.kind in ("list", "map")
        value = self.collection(node, shape, key, name) if is_collection else self.scalar(node, shape, name)
        if value is not UNREAD and shape.marks:
            self.marked += [(mark, value, node, key) for mark in shape.marks if mark not in _DECODER_MARKS]
        return value

    def scalar(self, node: Node, shape: Shape, name: str) -> Any:
        value: object
        if shape.kind == "object":
            return node.text
        if shape.kind == "choice":
            return self.choice(node, shape.parts, name)
        if shape.kind == "str":
            value = node.text if node.kind == "scalar" else None
            if value is not None and self.guessing and scalars.guess(node) is not str:
                reason = "in a constraint, a bare boolean, number, null or tagged value is not text"
                self.file.refuse(node, show(node.text), reason, "write " + quote(f'"{node.text}"'))
                return UNREAD
        elif shape.kind == "int":
            value = scalars.unsigned(node, _bits(shape)) if self.may_be(node, int) else None
        elif shape.kind == "bool":
            value = scalars.boolean(node)
        else:
            value = scalars.real(node)
        return self.misfit(node, shape, name) if value is None else value

    def may_be(self, node: Node, kind: type) -> bool:
        return not self.guessing or scalars.guess(node) is kind

    def choice(self, node: Node, choices: tuple[str, ...], name: str) -> Any:
        word = scalars.choice(node)
        if self.guessing:
            # Here a choice can also be the one key of a mapping, with a null value.
            named = len(node.pairs()) == 1 and scalars.guess(node.children[1]) is type(None)
            given = node.children[0] if named and node.children[1].kind == "scalar" else node
            word = given.text if scalars.guess(given) is str else None
        if word in choices:
            return word
        reason = f"{name} must be {listed(choices)}"
        self.file.refuse(node, _describe(node), reason, choose(node.text, choices))
        return UNREAD

    def collection(self, node: Node, shape: Shape, key: str, name: str) -> Any:
        is_due_kind = node.kind == ("list" if shape.kind == "list" else "mapping")
        if self.guessing and (not is_due_kind or node.tag.startswith("!")):
            return self.misfit(node, shape, name)
        if not is_due_kind and not node.is_blank:
            return self.misfit(node, shape, name)
        # A map's children alternate between its two parts.
        member = f"each member of {name}"
        values = [self.value(child, part, key, member) for child, part in zip(node.children, cycle(shape.parts))]
        if any(value is UNREAD for value in values):
            return UNREAD
        return tuple(values) if shape.kind == "list" else dict(zip(values[::2], values[1::2], strict=True))

    def variant(self, node: Node, records: tuple[type[Record], ...]) -> Record:
        """The record whose `kind` the node names."""
        kinds = {shapes.keys(record)["kind"].parts[0]: record for record in records}
        # As a list, it gives the record's values in the order of its keys.
        named = node.children[:1] if node.kind == "list" else [v for k, v in node.pairs() if k.text == "kind"]
        if not named or node.tag.startswith("!"):
            self.file.refuse(node, "this constraint", "it must be a mapping with a `kind`", f"use {listed(kinds)}")
        elif (record := kinds.get(named[0].text)) is None:
            reason = "there is no such kind of constraint (or memlint is older than your engine)"
            self.file.refuse(named[0], _describe(named[0]), reason, choose(named[0].text, kinds))
        else:
            named[0].tag = ""
            self.guessing = True
            decoded = self.record(_keyed(node, record), record, "a constraint")
            self.guessing = False
            return decoded
        return self.unread(node, records[0])

    def record(self, node: Node, record: type[AnyRecord], name: str) -> AnyRecord:
        if node.kind != "mapping" and not node.is_blank:
            self.misfit(node, Shape("record"), name)
            return self.unread(node, record)
        keys = shapes.keys(record)
        outer, self.marked = self.marked, []
        values: dict[str, Any] = {}
        given: dict[str, Node] = {}
        unknown = []
        for key, value in node.pairs():
            shape = keys.get(key.text) if self.may_be(key, str) else None
            if shape is None:
                unknown.append(key)
            elif given.setdefault(key.text, key) is not key:
                subject = f"a second {quote(key.text)}"
                self.file.refuse(
                    key, subject, "a key may appear only once", "remove one of them", first=given[key.text]
                )
                values[key.text] = UNREAD
            elif model.NULLABLE in shape.marks and scalars.is_mistagged_null(value):
                self.file.refuse(value, "the tag `!!null`", "its value is not null", "remove the tag")
                values[key.text] = UNREAD
            elif model.NULLABLE not in shape.marks or not self.is_null(value):
                values[key.text] = self.value(value, shape, key.text, f"`{key.text}`")
        absent = [key for key in shapes.current_keys(record) if key not in given]
        for key in unknown:
            values.update(dict.fromkeys(self.unknown_key(key, record, absent), UNREAD))
        if missing := [key for key in absent if key not in values and model.REQUIRED in keys[key].marks]:
            subject = name if node is self.file.root else "this entry"
            self.file.refuse(
                node,
                subject,
                f"it is missing {listed(missing, 'and')}",
                f"add {listed(missing, 'and')}",
                missing=missing,
            )
            values.update(dict.fromkeys(missing, UNREAD))
        decoded = build(record, values)
        self.file.origins[decoded] = node
        self.file.uses += [Use(mark, value, at, decoded, key) for mark, value, at, key in self.marked]
        self.marked = outer
        return decoded

    def unread(self, node: Node, record: type[AnyRecord]) -> AnyRecord:
        decoded = build(record, dict.fromkeys(shapes.keys(record), UNREAD))
        self.file.origins[decoded] = node
        return decoded

    def is_null(self, node: Node) -> bool:
        if self.guessing:
            return node.kind == "scalar" and scalars.guess(node) is type(None)
        return scalars.is_null(node)

    def unknown_key(self, key: Node, record: type[Record], absent: list[str]) -> list[str]:
        """Report a key, and return the absent keys that it may have been meant to give."""
        if key.text == "<<":
            self.file.refuse(
                key, "`<<`", "it does not support YAML merge keys", "write the keys out, or alias each value"
            )
            return absent
        lowered = key.text.lower()
        near = lowered if lowered in absent else nearest(lowered, absent)
        # A key is often cut to its last word, such as `type` for `field_type`.
        near = near or next((name for name in absent if name.endswith(f"_{lowered}")), None)
        near = near or nearest(key.text, shapes.current_keys(record))
        reason = f"the nearest key is {quote(near)}" if near else "there is no such key here"
        help = "remove it, or upgrade memlint if the key is new"
        self.file.refuse(
            key,
            f"the unknown key {quote(key.text)}" if key.text else "this key",
            f"{reason} (or memlint is older than your engine)",
            f"did you mean {quote(near)}? If not, {help}" if near and near in absent else help,
        )
        return [near] if near and near in absent else []

    def misfit(self, node: Node, shape: Shape, name: str) -> Any:
        expected, help = _EXPECTED[shape.kind]
        self.file.refuse(
            node, _describe(node), f"{name} must be {expected.format(largest=2 ** _bits(shape) - 1)}", help
        )
        return UNREAD


def _keyed(node: Node, record: type[Record]) -> Node:
    """A constraint with its keys named. The engine also takes them by position: from a list, or as numbers."""
    _, *names = keys = list(shapes.keys(record))
    mapping = Node("mapping", node.span)
    if node.kind == "list":
        for value, name in zip(node.children, chain(keys, repeat("")), strict=False):
            mapping.children += [Node("scalar", value.span, name), value]
    for key, value in node.pairs():
        index = scalars.unsigned(key, 64) if scalars.guess(key) is int else None
        if index is not None and index < len(names):
            key = Node("scalar", key.span, names[index])
        mapping.children += [key, value]
    return mapping


def _bits(shape: Shape) -> int:
    return 64 if model.WIDE in shape.marks else 32


def _describe(node: Node) -> str:
    if node.kind != "scalar":
        return f"this {node.kind}"
    return f"the quoted {show(node.text)}" if node.style in ("'", '"') and node.text.strip() else show(node.text)
