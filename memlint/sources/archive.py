"""A `.mem` archive, unpacked in memory within the engine's limits and never on disk."""

import errno
import io
import re
import stat
import zipfile
import zlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from memlint.core import limits
from memlint.core.findings import quote
from memlint.sources.disk import Disk
from memlint.sources.source import Source, is_entity_member

CONFIG = ".memstead/config.json"
SCHEMA = ".memstead/schema/"
_SCHEMA_FILE = re.compile(r"schema\.yaml|schema-format\.json|types/[^/]+\.yaml")
# zipfile has no one exception for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_DOS = 0
_EXPORT = "write the archive again with `memstead export --format mem`"
_SPLIT = "split the mem, and export each part"


class Flaw(NamedTuple):
    """A broken rule of the container. `install` refuses every one; a mount fails only on those that are fatal."""

    member: str | None
    problem: str
    help: str
    fatal: bool


class Archive(Source):
    def __init__(self, path: str, disk: Disk, zipped_limit: int) -> None:
        """Unpack the file at `path`, or raise OSError."""
        self.path = path
        self.members: dict[str, bytes] = {}
        # The names of members that a later, different one hides.
        self.overwritten: list[str] = []
        content = disk.read(path, zipped_limit)
        self._digest = blake2b(content, digest_size=16).digest()
        self.flaws = list(self._unpack(content, zipped_limit))

    def location(self, path: str) -> str:
        return f"{self.path}!/{path}"

    def entity_paths(self) -> list[str]:
        return sorted(filter(is_entity_member, self.members))

    def read(self, path: str, limit: int | None = None) -> bytes:
        if path not in self.members:
            raise FileNotFoundError(errno.ENOENT, "No such member", self.location(path))
        return self.members[path]

    def stamps(self, paths: Sequence[str]) -> list[Hashable]:
        """All change together, since the limit on an archive's work counts all its members."""
        return [self._digest] * len(paths)

    def _unpack(self, content: bytes, zipped_limit: int) -> Iterator[Flaw]:
        if len(content) > limits.ARCHIVE_ZIPPED_BYTES:
            fatal = len(content) > zipped_limit
            limit = zipped_limit if fatal else limits.ARCHIVE_ZIPPED_BYTES
            yield Flaw(None, f"it is larger than {_size(limit)}", _SPLIT, fatal)
            if fatal:
                return
        try:
            container = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE:
            if content.startswith(b"version https://git-lfs"):
                yield Flaw(None, "it is a Git LFS pointer, not a zip file", "run `git lfs pull`", True)
            else:
                yield Flaw(None, "it is not a whole zip file", _EXPORT, True)
            return
        # Of members with the very same name, the engine sees only the last.
        members = {member.orig_filename: member for member in container.filelist}
        for member in container.filelist:
            if member.CRC != members[member.orig_filename].CRC:
                self.overwritten.append(member.orig_filename)
        if len(members) > limits.ARCHIVE_MEMBERS:
            yield Flaw(None, f"it has more than {limits.ARCHIVE_MEMBERS:,} members", _SPLIT, True)
            return
        yield from self._unpack_members(container, members.values())

    def _unpack_members(self, container: zipfile.ZipFile, members: Iterable[zipfile.ZipInfo]) -> Iterator[Flaw]:
        # A mount counts only entities against the limit, and `install` counts every member.
        entity_bytes = other_bytes = 0
        seen: set[str] = set()
        for member in members:
            path = _enclosed(member.orig_filename)
            if path is None or (member.create_system != _DOS and stat.S_ISLNK(member.external_attr >> 16)):
                problem = "leads out of the archive" if path is None else "is a symbolic link"
                yield Flaw(member.orig_filename, f"{quote(member.orig_filename)} {problem}", _EXPORT, True)
                continue
            if member.orig_filename.endswith(("/", "\\")):
                continue
            yield from _name_flaws(member.orig_filename, path, repeated=path in seen)
            seen.add(path)
            entity = is_entity_member(path)
            if not entity and other_bytes > limits.ARCHIVE_UNZIPPED_BYTES:
                continue
            limit = limits.ARCHIVE_CONFIG_BYTES if path == CONFIG else limits.ARCHIVE_MEMBER_BYTES
            content = _inflate(container, member, limit)
            if content is None:
                yield Flaw(path, f"{quote(path)} is damaged, encrypted, or not deflated", _EXPORT, entity)
            elif len(content) > limit:
                yield Flaw(path, f"{quote(path)} is larger than {_size(limit)}", "shorten it, or split it", entity)
            else:
                self.members[path] = content
            # A failed read may have cost as much as a full one.
            size = min(member.file_size, limit) if content is None else len(content)
            entity_bytes, other_bytes = entity_bytes + size * entity, other_bytes + size * (not entity)
            if entity_bytes > limits.ARCHIVE_UNZIPPED_BYTES:
                break
        if entity_bytes + other_bytes > limits.ARCHIVE_UNZIPPED_BYTES:
            problem = f"it unpacks to more than {_size(limits.ARCHIVE_UNZIPPED_BYTES)}"
            yield Flaw(None, problem, _SPLIT, entity_bytes > limits.ARCHIVE_UNZIPPED_BYTES)
        elif CONFIG not in seen:
            yield Flaw(None, f"it has no `{CONFIG}`", _EXPORT, False)


def _inflate(container: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes | None:
    # The engine knows no other methods, and zipfile cannot stop those partway through a bomb.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return None
    try:
        with container.open(member) as file:
            return file.read(limit + 1)
    except _DAMAGE:
        return None


def _enclosed(name: str) -> str | None:
    """A member's plain path, or None if it leads out of the archive."""
    segments: list[str] = []
    for segment in name.replace("\\", "/").split("/"):
        if segment == "..":
            if not segments:
                return None
            segments.pop()
        elif segment not in ("", "."):
            segments.append(segment)
    return None if "\0" in name else "/".join(segments)


def _name_flaws(name: str, path: str, repeated: bool) -> Iterator[Flaw]:
    if re.match(r"[/\\]|[A-Za-z]:", name):
        yield Flaw(path, f"{quote(name)} is an absolute path", _EXPORT, False)
    elif len(path.encode()) > limits.ARCHIVE_PATH_BYTES:
        yield Flaw(path, f"{quote(path)} is longer than {limits.ARCHIVE_PATH_BYTES} bytes", "rename the file", False)
    elif path.count("/") >= limits.ARCHIVE_PATH_SEGMENTS:
        problem = f"{quote(path)} has more than {limits.ARCHIVE_PATH_SEGMENTS} segments"
        yield Flaw(path, problem, "move the file nearer to the top", False)
    elif repeated:
        yield Flaw(path, f"two members have the path {quote(path)}", "remove or rename one", False)
    elif path.startswith(SCHEMA):
        if not _SCHEMA_FILE.fullmatch(path.removeprefix(SCHEMA)):
            yield Flaw(path, f"{quote(path)} is not a file of a schema package", "remove it", False)
    elif path.startswith(".memstead/"):
        if path.endswith(".md"):
            yield Flaw(path, f"{quote(path)} is markdown inside `.memstead/`", "remove it, or move it out", False)
    elif not path.endswith(".md"):
        yield Flaw(
            path, f"{quote(path)} is not an entity", "remove it: only `.md` files and `.memstead/` belong", False
        )


def _size(count: int) -> str:
    return f"{count // 2**20} MiB" if count >= 2**20 else f"{count // 2**10} KiB"
