"""git's own merge of three texts, line by line."""

from contextlib import suppress
from pathlib import Path

from memlint.merge.versions import Versions
from memlint.sources.git import GitError, git


def merged_by_lines(texts: Versions[str]) -> str | None:
    """None if git would stop."""
    from tempfile import TemporaryDirectory

    # git fails if there is a conflict.
    with TemporaryDirectory() as folder, suppress(GitError):
        for name, text in texts._asdict().items():
            Path(folder, name).write_bytes(text.encode())
        return git(["merge-file", "--stdout", "ours", "base", "theirs"], folder).decode()
    return None
