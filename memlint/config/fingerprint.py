"""A finding's identity. It covers all the text at stake, and survives moved lines and reworded messages."""

import hashlib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from memlint.core.findings import Finding


def fingerprint(finding: Finding, path: str) -> str:
    """`path` is the file's, from the repository's root. Line ends and wrapping are no part of the text at stake."""
    return _fingerprint(path, finding.rule, finding.code or "", finding.stake)


# Many findings in a row may have one whole file at stake.
@lru_cache(maxsize=16)
def _fingerprint(path: str, rule: str, code: str, stake: str) -> str:
    return hash_of([path, rule, code, " ".join(stake.split())])


def hash_of(parts: Iterable[str]) -> str:
    return hashlib.sha256(portable("\0".join(parts)).encode()).hexdigest()[:16]


def portable(text: str) -> str:
    """Text that a file can hold, and that is the same on file systems that compose accents and on those that do not."""
    return unicodedata.normalize("NFC", text).encode(errors="backslashreplace").decode()
