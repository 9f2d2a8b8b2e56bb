"""YAML text to a tree of nodes with their spans, read by libyaml, of which the engine's parser is a port."""

from typing import Literal

import yaml

from memlint.core import limits
from memlint.core.findings import Span

# An alias repeats its text, so that many characters weigh as much as one node.
_CHARACTERS_PER_NODE = 64
# PyYAML can be built without libyaml. Its own parser is slower, and refuses a few tabs that the engine accepts.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Node:
    """A mapping's children are its keys and values in turn. Scalars stay text: the type that is due decides."""

    __slots__ = ("children", "kind", "span", "style", "tag", "text")

    def __init__(
        self,
        kind: Literal["scalar", "list", "mapping", "alias"],
        span: Span,
        text: str = "",
        style: str = "",
        tag: str = "",
    ) -> None:
        self.kind = kind
        # Where a finding points. A collection, or a blank, is shown by its key if it has one.
        self.span = span
        self.text = text
        # The quote or block indicator of a scalar; empty for a plain one.
        self.style = style
        self.tag = tag
        self.children: list[Node] = []

    @property
    def is_blank(self) -> bool:
        return self.kind == "scalar" and not self.text and not self.style

    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True)) if self.kind == "mapping" else []


class YamlError(Exception):
    def __init__(self, span: Span, message: str, help: str, *, over_limit: bool = False) -> None:
        self.span = span
        self.message = message
        self.help = help
        self.over_limit = over_limit


def compose(text: str) -> tuple[Node, int]:
    """The one document in the text with its aliases expanded, and the number of its nodes, or YamlError."""
    try:
        root, anchored = _parse(text)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.reader.ReaderError as error:
        # libyaml counts in bytes and PyYAML in characters, so the character is looked up.
        start = max(0, text.find(chr(error.character)))
        message = f"the engine cannot read this file: YAML forbids the character U+{ord(text[start]):04X}"
        raise YamlError((start, start + 1), message, "remove the character") from None
    expansion = _Expansion(anchored)
    return expansion.expand(root, 0, None), expansion.count


def survives_bom(text: str) -> bool:
    """Whether the engine can read the text after a BOM, which it counts as a column of the first line."""
    try:
        _parse(" " + text)
    except (yaml.YAMLError, YamlError):
        return False
    return True


def _parse(text: str) -> tuple[Node, dict[str, Node]]:
    """The root with its aliases unexpanded, and the node that each alias's text stands for."""
    top = Node("list", (0, 0))
    open_nodes = [top]
    # The engine's parser numbers an anchor by how many names it has seen, so a redefined name
    # shares its number with the next anchor, and aliases get the last node of that number.
    numbers: dict[str, int] = {}
    anchored: dict[str, Node] = {}
    count = 0
    for event in yaml.parse(text, _LOADER):
        assert event.start_mark and event.end_mark
        span = (event.start_mark.index, event.end_mark.index)
        if isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
        elif isinstance(event, yaml.DocumentStartEvent) and top.children:
            message = "the engine refuses a second YAML document in one file"
            raise YamlError(span, message, "remove this line and what follows, or merge it into the first document")
        elif isinstance(event, yaml.NodeEvent):
            count += 1
            _enforce_limits(count, len(open_nodes) - 1, span)
            node = _node(event, span, numbers)
            if event.anchor and node.kind != "alias":
                numbers[event.anchor] = number = len(numbers)
                anchored[str(number)] = node
            open_nodes[-1].children.append(node)
            if isinstance(event, yaml.CollectionStartEvent):
                open_nodes.append(node)
    root = top.children[0] if top.children else Node("scalar", (0, 0))
    return root, anchored


def _node(event: yaml.NodeEvent, span: Span, numbers: dict[str, int]) -> Node:
    if isinstance(event, yaml.ScalarEvent):
        return Node("scalar", span, event.value, event.style or "", event.tag or "")
    if isinstance(event, yaml.CollectionStartEvent):
        return Node("list" if isinstance(event, yaml.SequenceStartEvent) else "mapping", span, tag=event.tag or "")
    if event.anchor not in numbers:
        message = "the engine cannot read this alias: no anchor of its name comes before it"
        raise YamlError(span, message, "define the anchor above, or put the text in quotes")
    return Node("alias", span, str(numbers[event.anchor]))


class _Expansion:
    """Copies a tree with each alias replaced, so that every node has one place in it."""

    def __init__(self, anchored: dict[str, Node]) -> None:
        self.anchored = anchored
        self.count = 0

    def expand(self, node: Node, depth: int, alias: Span | None) -> Node:
        source = node
        if node.kind == "alias":
            source, alias = self.anchored[node.text], alias or node.span
        self.count += 1 + len(source.text) // _CHARACTERS_PER_NODE
        _enforce_limits(self.count, depth, alias or node.span)
        copy = Node(source.kind, node.span, source.text, source.style, source.tag)
        if source.children:
            copy.children = [self.expand(child, depth + 1, alias) for child in source.children]
            if node.span[0] == node.span[1]:
                copy.span = copy.children[0].span
            for key, value in copy.pairs():
                if value.kind != "scalar" or value.is_blank:
                    value.span = key.span
        return copy


def _enforce_limits(count: int, depth: int, span: Span) -> None:
    if depth > limits.YAML_DEPTH:
        raise _too_deep(span)
    if count > limits.YAML_NODES:
        message = f"this YAML has more than {limits.YAML_NODES:,} nodes once its aliases expand, so it is not checked"
        raise YamlError(span, message, "use fewer aliases and shorter lists", over_limit=True)


def _too_deep(span: Span) -> YamlError:
    message = f"this YAML nests more than {limits.YAML_DEPTH} levels deep, so it is not checked"
    return YamlError(span, message, "flatten it, and remove any alias to a node that contains it", over_limit=True)


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    problem = error.problem or ""
    # A quote or key that never ends is only noticed further down, often at the end of the file.
    unclosed = "end of stream" in problem or "expected ':'" in problem or "expected ','" in problem
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    start = min(mark.index, len(text)) if mark else 0
    if "nesting depth" in problem:
        # The parser looks ahead through brackets, and so meets its own limit before it gives an event.
        return _too_deep((start, min(start + 1, len(text))))
    if text[start : start + 1] == "\t":
        help = "indent with spaces instead of tabs"
    elif "mapping values" in problem:
        help = "put the value in quotes if it contains `: `, or else line the key up with its neighbours"
    elif "any token" in problem:
        help = "put the value in quotes"
    else:
        help = "check the indentation, quotes and brackets here"
    message = f"the engine cannot read this YAML: {problem} {error.context or ''}".rstrip()
    return YamlError((start, min(start + 1, len(text))), message, help)
