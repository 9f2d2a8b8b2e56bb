"""The annotations of `model`, as data that the decoder and other walkers can follow."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from memlint.schema import model
from memlint.schema.model import Record


class Shape(NamedTuple):
    kind: Literal["str", "bool", "int", "float", "object", "choice", "list", "map", "record", "variants"]
    # A choice's words, a list's member, a map's key and value, or the record classes.
    parts: tuple[Any, ...] = ()
    marks: tuple[object, ...] = ()


_KEYS: dict[type[Record], dict[str, Shape]] = {}


def keys(record: type[Record]) -> dict[str, Shape]:
    """A record's keys in the order of their declaration."""
    if record not in _KEYS:
        _KEYS[record] = {
            key: _shape(annotation) if hasattr(record, key) else _marked(_shape(annotation), model.REQUIRED)
            for key, annotation in get_type_hints(record, vars(model), include_extras=True).items()
        }
    return _KEYS[record]


def current_keys(record: type[Record]) -> list[str]:
    return [key for key, shape in keys(record).items() if model.RETIRED not in shape.marks]


def _shape(annotation: Any) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _marked(_shape(arguments[0]), *arguments[1:])
    if origin in (Union, UnionType):
        return _marked(_shape(arguments[0]), model.NULLABLE) if NoneType in arguments else Shape("variants", arguments)
    if origin is Literal:
        return Shape("choice", arguments)
    if origin is tuple:
        return Shape("list", (_shape(arguments[0]),))
    if origin is Mapping:
        return Shape("map", tuple(map(_shape, arguments)))
    return Shape("record", (annotation,)) if issubclass(annotation, Record) else Shape(annotation.__name__)


def _marked(shape: Shape, *marks: object) -> Shape:
    return shape._replace(marks=shape.marks + marks)
