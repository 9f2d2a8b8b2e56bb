"""memlint finds and repairs the damage that makes the Memstead engine drop content."""

# `python -m memlint` runs this while a checkout's own `typing.py` could still be imported, so it imports nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlint.core.kinds import MemoryKind
    from memlint.session.run import check

__all__ = ["ENGINE_VERSION", "MemoryKind", "__version__", "check"]

__version__ = "0.2.0"

# The release of Memstead whose behaviour memlint models.
ENGINE_VERSION = "0.25.0"

# Every import of a sub-module runs this file, so the public names load on first use.
_HOMES = {"MemoryKind": "memlint.core.kinds", "check": "memlint.session.run"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
