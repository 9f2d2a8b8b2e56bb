"""Running git safely in a repository that is not trusted, and reading its branches with no checkout."""

import errno
import os
import subprocess
import threading
import weakref
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import IO

from memlint.core import limits
from memlint.errors import UsageError
from memlint.sources.source import Source, is_entity_member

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
# For a partial clone that may fetch: the transports that are part of git, and no housekeeping afterwards.
_FETCH_OPTIONS = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
_FETCH_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_NO_LAZY_FETCH": "0"}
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
# They fit the smallest pipe, so that a request never waits for git while git waits to be read.
_IDS_PER_REQUEST = 60
_LINE_BYTES = 2**16
_LACKING = "The repository lacks this file's content"
_DAMAGED = "The repository's copy of this file is damaged"


class GitError(UsageError):
    """git is absent, or a command failed."""


def git(
    arguments: Sequence[str], folder: str, *, own_repository: bool = False, input: bytes = b"", fetching: bool = False
) -> bytes:
    """What a git command prints when run in `folder`, or GitError.

    `own_repository` honours GIT_DIR and GIT_INDEX_FILE, which describe the repository whose hook is running.
    Pass only plumbing that does not compare the work tree: that would run the repository's filters. Put
    `--end-of-options` before any argument that comes from a user or a file.
    """
    complaints: list[str] = []
    with _start(arguments, folder, own_repository, stderr=subprocess.PIPE, fetching=fetching) as process:
        assert process.stdout
        expiry = threading.Timer(limits.GIT_SECONDS, process.kill)
        listener = threading.Thread(target=_drain, args=(process.stderr, complaints))
        feeder = threading.Thread(target=_feed, args=(process.stdin, input))
        for thread in (expiry, listener, feeder):
            thread.start()
        try:
            printed = process.stdout.read(limits.GIT_OUTPUT_BYTES + 1)
            if len(printed) > limits.GIT_OUTPUT_BYTES:
                raise GitError(f"git printed more than {limits.GIT_OUTPUT_BYTES // 2**20} MiB")
            process.wait()
        finally:
            process.kill()
            expiry.cancel()
            # Workers are forked only from a process that has one thread.
            for thread in (expiry, listener, feeder):
                thread.join()
    if process.returncode:
        reasons = [line for line in complaints if line.startswith(("fatal: ", "error: "))]
        raise GitError(f"git: {reasons[0].partition(' ')[2]}" if reasons else "git gave no answer")
    return printed


def list_tree(commit: str, folder: str, *, own_repository: bool = False, options: Sequence[str] = ()) -> dict[str, str]:
    """The blob id of each regular file in a commit, by its path from the top."""
    command = [*options, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit]
    return parse_tree(git(command, folder, own_repository=own_repository).decode(errors="surrogateescape"))


def parse_tree(listing: str) -> dict[str, str]:
    entries = (line.partition("\t") for line in listing.split("\0") if line.startswith("100"))
    return {path: header[len("100644 blob ") :] for header, _, path in entries}


class Blobs:
    """Reads blobs through a git process that lives on between reads, and so keeps the deltas that it has resolved."""

    def __init__(self, folder: str, options: Sequence[str], own_repository: bool = False) -> None:
        self._how = folder, options, own_repository
        # By the id of the process that started it, since a forked worker must not talk to its parent's.
        self._idle: dict[int, _Batch] = {}
        self._idle_converting: dict[int, _Batch] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Blobs, self._how

    def read(self, ids: Sequence[str], limit: int | None) -> Iterator[bytes | OSError]:
        """Each blob in turn, cut after `limit + 1` bytes."""
        done = 0
        while done < len(ids):
            batch = self._idle.pop(os.getpid(), None) or _Batch(*self._how)
            end = min(done + _IDS_PER_REQUEST, len(ids))
            batch.request(ids[done:end])
            in_step = True
            while in_step and done < end:
                content, in_step = batch.answer(limit)
                done += 1
                if in_step and done == end:
                    self._idle[os.getpid()] = batch
                yield content

    def read_converted(self, id: str, name: str, limit: int | None) -> bytes | OSError:
        """A blob as git checks it out under a name. The options must have switched off every untrusted filter."""
        batch = self._idle_converting.pop(os.getpid(), None) or _Batch(*self._how, "--filters")
        # git gives the size from before the conversion, so its answer to a name that cannot exist marks the end.
        marker = f"end-{os.urandom(16).hex()}"
        batch.request([f"{id} {' '.join(name.splitlines())}", marker])
        content, in_step = batch.answer_up_to(f"{marker} missing\n".encode(), limit)
        if in_step:
            self._idle_converting[os.getpid()] = batch
        return content


class _Batch:
    """A running `cat-file --batch`, which ends when this object goes."""

    def __init__(self, folder: str, options: Sequence[str], own_repository: bool, *modes: str) -> None:
        command = [*options, "cat-file", "--batch", *modes]
        process = _start(command, folder, own_repository, stderr=subprocess.DEVNULL)
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        weakref.finalize(self, _stop, process, os.getpid())

    def request(self, ids: Sequence[str]) -> None:
        # If git has died, the answer says so.
        with suppress(OSError):
            self._input.write(os.fsencode("".join(f"{blob}\n" for blob in ids)))
            self._input.flush()

    def answer(self, limit: int | None) -> tuple[bytes | OSError, bool]:
        """The next blob, and whether the stream is then at the start of another."""
        header = self._output.readline().split()
        if len(header) != 3:
            return OSError(errno.EIO, _LACKING), bool(header)
        size = int(header[2])
        if limit is not None and size > limit:
            return self._output.read(limit + 1), False
        content = self._output.read(size)
        if not self._output.read(1):
            return OSError(errno.EIO, _DAMAGED), False
        return content, True

    def answer_up_to(self, last_line: bytes, limit: int | None) -> tuple[bytes | OSError, bool]:
        """As `answer`, for a blob whose size is not known."""
        if len(self._output.readline().split()) != 3:
            return OSError(errno.EIO, _LACKING), False
        content = bytearray()
        # git puts a line feed of its own after the blob.
        while limit is None or len(content) <= limit + 1:
            line = self._output.readline(_LINE_BYTES)
            if line == last_line:
                return bytes(content[:-1]), True
            if not line:
                return OSError(errno.EIO, _DAMAGED), False
            content += line
        return bytes(content[: limit + 1]), False


def _start(
    arguments: Sequence[str], folder: str, own_repository: bool, *, stderr: int, fetching: bool = False
) -> "subprocess.Popen[bytes]":
    inherited = {key: value for key, value in os.environ.items() if own_repository or key not in _REPOSITORY_VARIABLES}
    command, environment = [_program(), *_SAFE_OPTIONS], inherited | _SAFE_ENVIRONMENT
    if fetching:
        command += _FETCH_OPTIONS
        environment |= _FETCH_ENVIRONMENT
    try:
        return subprocess.Popen(
            [*command, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
    except (OSError, ValueError) as error:
        raise GitError(f"git could not start: {error}") from None


def _stop(process: "subprocess.Popen[bytes]", starter: int) -> None:
    if os.getpid() == starter:
        with suppress(OSError), process:
            process.kill()


def _feed(pipe: IO[bytes], content: bytes) -> None:
    # If git has died, its exit code says so.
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
        self.blobs = Blobs(self.folder, self.options)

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
        return Branch(self, f"{top}!{ref.removeprefix('refs/heads/')}/", self.refs[ref], blobs)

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
        return sorted(filter(is_entity_member, self.blobs))

    def read(self, path: str, limit: int | None = None) -> bytes:
        [content] = self.read_many([path], limit)
        if isinstance(content, OSError):
            raise content
        return content

    def read_many(self, paths: Sequence[str], limit: int | None = None) -> Iterator[bytes | OSError]:
        ids = [self.blobs[path] for path in paths if path in self.blobs]
        contents = self.repository.blobs.read(ids, limit)
        for path in paths:
            yield next(contents) if path in self.blobs else FileNotFoundError(errno.ENOENT, "No such file", path)

    def stamps(self, paths: Sequence[str]) -> list[Hashable]:
        return [self.blobs.get(path) for path in paths]

    def history(self) -> list[tuple[int, str]]:
        return self.repository.history(self.tip)
