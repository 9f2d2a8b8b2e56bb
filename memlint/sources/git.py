"""Running git safely in a repository that is not trusted, and reading its branches with no checkout."""

import errno
import os
import subprocess
import threading
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO

from memlint import limits
from memlint.errors import UsageError
from memlint.sources import Source

# A repository's own configuration can name programs to run. The command line and the environment outrank it.
_SAFE_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_SAFE_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# What a hook inherits about the repository that runs it.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
)


class GitError(UsageError):
    """git is absent, or a command failed."""


def git(arguments: Sequence[str], folder: str, *, own_repository: bool = False, stdin: bytes = b"") -> bytes:
    """What a git command prints when run in `folder`, or GitError.

    `own_repository` honours GIT_DIR and GIT_INDEX_FILE, which describe the repository whose hook is running.
    Pass only plumbing that does not compare the work tree: that would run the repository's filters. Put
    `--end-of-options` before any argument that comes from a user or a file.
    """
    with _running(arguments, folder, own_repository, stdin) as (process, output, complaints):
        expiry = threading.Timer(limits.GIT_SECONDS, process.kill)
        expiry.daemon = True
        expiry.start()
        try:
            printed = output.read(limits.GIT_OUTPUT_BYTES + 1)
            if len(printed) > limits.GIT_OUTPUT_BYTES:
                raise GitError(f"git printed more than {limits.GIT_OUTPUT_BYTES // 2**20} MiB")
            process.wait()
        finally:
            expiry.cancel()
    if process.returncode:
        reasons = [line for line in complaints if line.startswith(("fatal: ", "error: "))]
        raise GitError(f"git: {reasons[0].partition(' ')[2]}" if reasons else "git gave no answer")
    return printed


def list_tree(commit: str, folder: str, *, own_repository: bool = False, options: Sequence[str] = ()) -> dict[str, str]:
    """The blob id of each regular file in a commit, by its path from the top."""
    command = [*options, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit]
    listing = git(command, folder, own_repository=own_repository).decode(errors="surrogateescape")
    entries = (line.partition("\t") for line in listing.split("\0") if line.startswith("100"))
    return {path: header[len("100644 blob ") :] for header, _, path in entries}


def read_blobs(
    ids: Sequence[str],
    folder: str,
    *,
    own_repository: bool = False,
    options: Sequence[str] = (),
    limit: int | None = None,
) -> Iterator[bytes | OSError]:
    """Each blob in turn from one process, cut after `limit + 1` bytes."""
    done = 0
    while done < len(ids):
        request = "".join(f"{blob}\n" for blob in ids[done:]).encode()
        with _running([*options, "cat-file", "--batch", "--buffer"], folder, own_repository, request) as (_, output, _):
            in_step = True
            while in_step and done < len(ids):
                content, in_step = _next_blob(output, limit)
                done += 1
                yield content


def _next_blob(output: IO[bytes], limit: int | None) -> tuple[bytes | OSError, bool]:
    """The next answer of `cat-file --batch`, and whether the stream is then at the start of another."""
    header = output.readline().split()
    if len(header) != 3:
        return OSError(errno.EIO, "The repository lacks this file's content"), bool(header)
    size = int(header[2])
    if limit is not None and size > limit:
        return output.read(limit + 1), False
    content = output.read(size)
    if not output.read(1):
        return OSError(errno.EIO, "The repository's copy of this file is damaged"), False
    return content, True


@contextmanager
def _running(
    arguments: Sequence[str], folder: str, own_repository: bool, stdin: bytes
) -> Iterator[tuple["subprocess.Popen[bytes]", IO[bytes], list[str]]]:
    """A git process, its output, and a list that holds its first complaints once the block has ended."""
    inherited = {key: value for key, value in os.environ.items() if own_repository or key not in _REPOSITORY_VARIABLES}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            [_program(), *_SAFE_OPTIONS, *arguments],
            cwd=folder,
            env=inherited | _SAFE_ENVIRONMENT,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            bufsize=2**16,
        )
    except (OSError, ValueError) as error:
        raise GitError(f"git could not start: {error}") from None
    assert process.stdin and process.stdout and process.stderr
    complaints: list[str] = []
    # With one thread, git and memlint could each wait for the other to empty a pipe.
    threads = [
        threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True),
        threading.Thread(target=_drain, args=(process.stderr, complaints), daemon=True),
    ]
    for thread in threads:
        thread.start()
    with process:
        try:
            yield process, process.stdout, complaints
        finally:
            process.kill()
            process.stdout.close()
            for thread in threads:
                thread.join()


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(content)


def _drain(pipe: IO[bytes], lines: list[str]) -> None:
    lines += pipe.read(2**12).decode(errors="replace").splitlines()
    while pipe.read(2**16):
        pass


def _program() -> str:
    """git's full path. Given the bare name, Windows would run a `git.exe` from the checkout."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(program):
            return program
    raise GitError("git is needed for this, and is not on the PATH")


class Repository:
    """A git directory, read whatever repository the environment names."""

    def __init__(self, gitdir: str) -> None:
        self.gitdir = gitdir
        self.folder = os.path.dirname(gitdir)
        self.options = (f"--git-dir={gitdir}",)

    def run(self, *arguments: str) -> str:
        return git([*self.options, *arguments], self.folder).decode(errors="surrogateescape")

    @cached_property
    def refs(self) -> dict[str, str]:
        """Object ids by full ref name. Names from files are looked up here, and so never reach git."""
        listing = self.run("for-each-ref", "--format=%(refname) %(objectname)")
        return {name: tip for name, _, tip in (line.rpartition(" ") for line in listing.split("\n") if line)}

    def branch(self, ref: str) -> "Branch | None":
        """The tip of a full ref name, None if there is no such ref, or GitError."""
        if ref not in self.refs:
            return None
        top = self.folder if os.path.basename(self.gitdir) == ".git" else self.gitdir
        blobs = list_tree(self.refs[ref], self.folder, options=self.options)
        return Branch(Repository(self.gitdir), f"{top}!{ref.removeprefix('refs/heads/')}/", self.refs[ref], blobs)

    def history(self, commit: str) -> list[tuple[int, str]]:
        """Each commit's time and message, newest first; none if they cannot be read."""
        try:
            log = self.run("rev-list", "--format=%x00%ct%n%B%x00", "--end-of-options", commit, "--")
        except GitError:
            return []
        entries = (entry.partition("\n") for entry in log.split("\0")[1::2])
        return [(int(seconds) if seconds.isdecimal() else 0, message) for seconds, _, message in entries]


class Branch(Source):
    """The files at a branch's tip."""

    def __init__(self, repository: Repository, prefix: str, tip: str, blobs: Mapping[str, str]) -> None:
        self.repository = repository
        self.prefix = prefix
        self.tip = tip
        self.blobs = blobs

    def location(self, path: str) -> str:
        return self.prefix + path

    def entity_paths(self) -> list[str]:
        return sorted(path for path in self.blobs if path.endswith(".md") and not path.startswith(".memstead/"))

    def read(self, path: str, limit: int | None = None) -> bytes:
        [content] = self.read_many([path], limit)
        if isinstance(content, OSError):
            raise content
        return content

    def read_many(self, paths: Sequence[str], limit: int | None = None) -> Iterator[bytes | OSError]:
        ids = [self.blobs[path] for path in paths if path in self.blobs]
        contents = read_blobs(ids, self.repository.folder, options=self.repository.options, limit=limit)
        for path in paths:
            yield next(contents) if path in self.blobs else FileNotFoundError(errno.ENOENT, "No such file", path)

    def stamps(self, paths: Sequence[str]) -> list[Hashable]:
        return [self.blobs.get(path) for path in paths]

    def history(self) -> list[tuple[int, str]]:
        return self.repository.history(self.tip)
