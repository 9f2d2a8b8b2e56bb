"""The rules for a lone archive, which is judged as `memstead install` would judge it."""

from memlint.checks.archive.verdict import verdict

__all__ = ["verdict"]
