"""The schemas that need no installing: the engine's own, and the one that memlint bundles.

Each is a file of structure without prose in `builtins/`, written by `scripts/refresh_builtins.py`.
"""

import json
import os
from functools import cache
from typing import Any

from memlint.schema import model
from memlint.schema.model import Schema

FOLDER = os.path.join(os.path.dirname(__file__), "builtins")
MEMORY_KINDS = "memory-kinds@1.0.0"
# The package itself, which users can install in a workspace.
MEMORY_KINDS_FOLDER = os.path.join(os.path.dirname(__file__), "memory-kinds")
# The key under which an object names its class in `model`.
CLASS_KEY = "$"


def pins() -> list[str]:
    """The pins that the engine resolves by itself, sorted."""
    return [pin for pin in _shipped() if pin != MEMORY_KINDS]


@cache
def load(pin: str) -> Schema | None:
    if pin not in _shipped():
        return None
    with open(os.path.join(FOLDER, f"{pin}.json"), encoding="utf-8") as file:
        manifest, *types, fingerprint = json.load(file, object_hook=_record)
    return Schema(manifest, {entity_type.name: entity_type for entity_type in types}, fingerprint)


@cache
def _shipped() -> list[str]:
    return sorted(name.removesuffix(".json") for name in os.listdir(FOLDER) if name.endswith(".json"))


def _record(keys: dict[str, Any]) -> Any:
    if CLASS_KEY not in keys:
        return keys
    record = getattr(model, keys.pop(CLASS_KEY))
    return record(**{key: _frozen(value) if type(value) is list else value for key, value in keys.items()})


def _frozen(values: list[Any]) -> tuple[Any, ...]:
    return tuple(map(_frozen, values)) if values and type(values[0]) is list else tuple(values)
