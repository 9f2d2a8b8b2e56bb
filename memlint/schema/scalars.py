"""How the engine's YAML library reads a scalar. It is neither YAML 1.1 nor 1.2, so PyYAML's answers will not do."""

import math
import re

from memlint.data.yaml_nodes import Node
from memlint.schema.values import NUMBER

_CORE_TAG = "tag:yaml.org,2002:"
_NULLS = ("~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
# The bound on decimal digits is that of 128 bits. A longer number is a float.
_INTEGER = re.compile(r"[+-]?(?:0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|0|[1-9][0-9]{0,38})")
_NOT_FINITE = re.compile(r"[+-]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]+")


def is_null(node: Node) -> bool:
    if node.kind != "scalar" or node.style:
        return False
    if node.tag:
        return node.tag == _CORE_TAG + "null" and node.text in _NULLS
    return node.text in ("", *_NULLS)


def is_mistagged_null(node: Node) -> bool:
    return node.kind == "scalar" and not node.style and node.tag == _CORE_TAG + "null" and node.text not in _NULLS


def boolean(node: Node) -> bool | None:
    return _BOOLEANS.get(_bare(node, "bool"))


def unsigned(node: Node, bits: int) -> int | None:
    text = _bare(node, "int")
    number = None if text.startswith("-") else _integer(text)
    return number if number is not None and number < 2**bits else None


def real(node: Node) -> float | None:
    return _real(_bare(node, "float"))


def choice(node: Node) -> str | None:
    """A choice can also be written as a tag on a null, as in `!strict`."""
    if node.kind != "scalar":
        return None
    if node.tag.startswith("!"):
        return node.tag[1:] if not node.style and node.text in ("", *_NULLS) else None
    return node.text


def guess(node: Node) -> type | None:
    """The type that the engine gives a scalar before it knows which is due, or None if it refuses the scalar."""
    text = node.text
    fits: dict[str, tuple[type, bool]] = {
        "null": (type(None), text in _NULLS or not (text or node.tag)),
        "bool": (bool, text in _BOOLEANS),
        "int": (int, _integer(text) is not None),
        "float": (float, _real(text) is not None and bool(node.tag or not _LEADING_ZERO.fullmatch(text))),
    }
    if node.tag.startswith("!"):
        return None
    if tagged := fits.get(node.tag.removeprefix(_CORE_TAG)):
        return tagged[0] if tagged[1] else None
    if node.style or node.tag:
        return str
    return next((kind for kind, fit in fits.values() if fit), str)


def _bare(node: Node, tag: str) -> str:
    """The text of a scalar that may be something other than a string, else nothing."""
    return node.text if not node.style or (node.style == "|" and node.tag == _CORE_TAG + tag) else ""


def _integer(text: str) -> int | None:
    number = int(text, 0) if _INTEGER.fullmatch(text) else None
    return number if number is not None and -(2**127) <= number < 2**128 else None


def _real(text: str) -> float | None:
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return float(text) if re.fullmatch(NUMBER, text) and math.isfinite(float(text)) else None
