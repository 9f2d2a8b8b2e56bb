"""Keeps what lies outside the boundary out of every finding, and so out of every report and every editor.

A checkout can point a mount, a setting or a symlink at any file on the machine. Such a file is still read, and still
decides the verdict. Its findings become one, which gives their number and the command that shows them. Findings inside
the boundary lose each part that names something which only the outside has.
"""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from memlint.config.policy import Policy
from memlint.core import limits
from memlint.core.findings import Finding, Fix, Place, Related, quote
from memlint.core.paths import relative, upward, within
from memlint.session.jobs import Job, place_of
from memlint.sources.boundary import container_of
from memlint.sources.disk import resolve
from memlint.workspace.store import Mount

_RANKS = {"error": 0, "warning": 1, "note": 2}


class _Doorway(NamedTuple):
    """Where the checkout leads out of the boundary."""

    place: Place
    excerpt: str
    # What lies outside, in a message's words, and the path that a user would name to see it.
    subject: str
    target: str


class Outside:
    def __init__(self, job: Job, policy: Policy, ledgers: Iterable[str]) -> None:
        self._job = job
        self._policy = policy
        self._boundary = job.boundary
        self._mounts = {mount.name: mount for mount in job.workspace.mounts if self._is_outside(mount)}
        self._mems = [mem for mem in job.workspace.mems if mem.name in self._mounts]
        folders = (job.workspace.root, *job.workspace.packages, *job.settings.schema_paths)
        used = [path for path in job.opened if any(within(path, folder) for folder in folders)]
        outside = (path for path in (*used, *ledgers) if os.path.isfile(path) and not self._boundary.holds(path))
        self._files = [path for path in outside if self._mem_at(path) is None]
        self._files_for_entities = self._without_idle_schemas(self._files)

    @property
    def has_files(self) -> bool:
        """Whether a file by which entities are judged lies outside, as opposed to a whole mem."""
        return bool(self._files_for_entities)

    @property
    def is_used(self) -> bool:
        return bool(self._mounts or self._files)

    def holds(self, path: str) -> bool:
        return self._mem_at(path) is not None or not self._boundary.holds(path)

    def withhold(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that may be shown, and those that stand in for the rest."""
        inside = []
        behind: dict[_Doorway, list[Finding]] = {}
        # A file may have many findings, and each question about it goes to the disk.
        is_outside = cache(self.holds)
        for finding in findings:
            may_be_behind = self._mounts or is_outside(finding.place.path)
            if may_be_behind and (doorway := self._doorway(finding)):
                behind.setdefault(doorway, []).append(finding)
            else:
                related = tuple(one for one in finding.related if not is_outside(one.place.path))
                inside.append(self._without_outside_names(finding, related))
        return inside, [self._stand_in(doorway, withheld) for doorway, withheld in behind.items()]

    @cached_property
    def _schemas_in_use(self) -> list[list[str]]:
        """The files of each package that a mem runs on, or is leaving."""
        schemas = (schema for loaded in self._job.workspace.loaded for schema in (loaded.resolved, loaded.previous))
        packages = {schema.located.manifest: schema.located for schema in schemas if schema and schema.located}
        return [package.locations for package in packages.values()]

    def _without_idle_schemas(self, files: list[str]) -> list[str]:
        """A package that no mem runs on, such as an installed copy's source, has no say in an entity's findings."""
        if not files or self._job.workspace.archive:
            return files
        in_use = {path for package in self._schemas_in_use for path in package}
        return [path for path in files if path in in_use or not path.endswith(".yaml")]

    def _is_outside(self, mount: Mount) -> bool:
        place = place_of(mount)
        if mount.storage == "in-memory" or not os.path.exists(place):
            return False
        if not self._boundary.holds(place):
            return True
        # git never checks out a `.git`, but a repository under another name may have come with the checkout.
        is_foreign = mount.storage == "git-branch" and place == mount.path
        return is_foreign and _borrows_objects(place) and place not in map(resolve, self._job.paths)

    def _mem_at(self, path: str) -> str | None:
        """The name of the outside mem that holds a file. One that lies around the repository holds only the rest."""
        for mem in self._mems:
            if path.startswith(mem.source.location("")) and not (os.path.isfile(path) and self._boundary.holds(path)):
                return mem.name
        return None

    def _doorway(self, finding: Finding) -> _Doorway | None:
        path = finding.place.path
        name = self._mem_at(path)
        if name is None and finding.entity is None and finding.details.get("mem") in self._mounts:
            name = finding.details["mem"]
        if name is None and self._boundary.holds(path):
            return None
        if name is None:
            around = (mount.name for mount in self._mounts.values() if within(container_of(path), place_of(mount)))
            name = next(around, None)
        return self._at_mount(self._mounts[name]) if name else self._at_file(container_of(path))

    def _at_mount(self, mount: Mount) -> _Doorway:
        document = mount.file.document
        subject = f"the mem {quote(mount.name)}"
        if not self._boundary.holds(document.path):
            return self._at_file(container_of(document.path))
        place = document.place(mount.file.span((*mount.keys, "mem")))
        return _Doorway(place, document.lines[place.line - 1].removesuffix("\r"), subject, place_of(mount))

    def _at_file(self, path: str) -> _Doorway:
        """A symlink that leads out, or else the file or the path that has led there."""
        job = self._job
        spelt = [*reversed(list(upward(path))), *map(os.path.abspath, job.paths)]
        for link in spelt:
            if os.path.islink(link) and self._boundary.holds(os.path.dirname(link)) and not self._boundary.holds(link):
                return _Doorway(Place(link, 1, 1, 1, 1), "", "the target of this symlink", resolve(link))
        folders = (*job.settings.schema_paths, *sorted(job.workspace.packages), job.workspace.root)
        target = next((folder for folder in folders if within(path, folder)), resolve(path))
        files = (job.settings.path, *(mount.file.document.path for mount in job.workspace.mounts))
        origin = next((file for file in files if file and self._boundary.holds(file)), os.path.abspath(job.paths[0]))
        return _Doorway(Place(origin, 1, 1, 1, 1), "", "a part of this workspace", target)

    def _stand_in(self, doorway: _Doorway, withheld: Sequence[Finding]) -> Finding:
        """It takes the rule and the severity of the gravest, so that it passes and fails as they would."""
        from memlint.config.fingerprint import fingerprint

        gravest = min(withheld, key=lambda finding: (_RANKS[finding.severity], finding.rule))
        is_unread = any(map(self._policy.is_unread_mem, withheld))
        counted = [finding for finding in withheld if finding.severity != "note"] or withheld
        number = "its one finding is" if len(counted) == 1 else f"its {len(counted):,} findings are"
        fingerprints = (fingerprint(one, relative(one.place.path, doorway.target)) for one in counted)
        return Finding(
            place=doorway.place,
            rule="unloadable-mem" if is_unread else self._policy.under_selected_rule(gravest).rule,
            severity=gravest.severity,
            message=f"{doorway.subject} lies outside the repository, so {number} not shown",
            help=f"to see more, run {self._command([doorway.target])}",
            code=None,
            details={},
            entity=None,
            related=(),
            fix=None,
            excerpt=doorway.excerpt,
            dropped=any(finding.dropped for finding in withheld),
            stake=" ".join(sorted(fingerprints)),
        )

    def _command(self, targets: Iterable[str]) -> str:
        here = resolve(os.curdir)
        paths = dict.fromkeys(relative(path, here) for path in (self._job.workspace.root, *targets))
        return f"`memlint check {shlex.join(path or '.' for path in paths)}`"

    def _without_outside_names(self, finding: Finding, related: tuple[Related, ...]) -> Finding:
        """`related` are those of its related places that lie inside."""
        if not self.is_used:
            return finding if len(related) == len(finding.related) else finding._replace(related=related)
        # What another file has to say may have gone into the message.
        draws_on_outside = len(related) < len(finding.related)
        own = _names(finding.excerpt) | self._names_in_file(finding.place.path)
        secrets = self._secrets_from_entities if finding.entity else self._secrets

        def is_secret(text: str) -> bool:
            return not secrets.isdisjoint(_names(text) - own)

        def quotes_a_secret(text: str) -> bool:
            quoted = " ".join(re.findall(r"`([^`]*)`", text))
            return is_secret(quoted) or (draws_on_outside and not _names(quoted) <= own | self._inside_names)

        def may_offer(fix: Fix) -> bool:
            paths = [*(edit.place.path for edit in fix.edits), *(path for move in fix.moves for path in move)]
            texts = [edit.text for edit in fix.edits]
            return not (any(map(self.holds, paths)) or any(map(is_secret, texts)) or quotes_a_secret(fix.title))

        message, help = finding.message, finding.help
        if quotes_a_secret(message):
            message = "the full message would name something that lies outside the repository"
        if message != finding.message or quotes_a_secret(help):
            help = f"to see more, run {self._command(self._targets)}"
        return finding._replace(
            message=message,
            help=help,
            details={key: None if any(map(is_secret, _texts(one))) else one for key, one in finding.details.items()},
            related=tuple(one for one in related if not quotes_a_secret(one.message)),
            fix=finding.fix if finding.fix and may_offer(finding.fix) else None,
            suggestions=tuple(filter(may_offer, finding.suggestions)),
        )

    @cached_property
    def _targets(self) -> list[str]:
        return [*map(place_of, self._mounts.values()), *sorted({self._at_file(path).target for path in self._files})]

    @cached_property
    def _secrets(self) -> set[str]:
        return self._names_only_outside(self._files)

    @cached_property
    def _secrets_from_entities(self) -> set[str]:
        return self._names_only_outside(self._files_for_entities)

    def _names_only_outside(self, files: Iterable[str]) -> set[str]:
        names = _entity_names(mem.paths for mem in self._mems)
        for path in files:
            names |= self._names_in_file(path)
        # An installed copy says openly what its source says, wherever that lies.
        for package in self._schemas_in_use:
            if all(map(self._boundary.holds, package)):
                names.difference_update(*map(self._names_in_file, package))
        return names - self._inside_names

    @cached_property
    def _inside_names(self) -> set[str]:
        mems = self._job.workspace.mems
        names = _entity_names(mem.paths for mem in mems if mem.name not in self._mounts)
        return names | _names(" ".join(mem.name for mem in mems))

    def _names_in_file(self, path: str) -> set[str]:
        content = self._job.disk.read_or_error(path, limits.ENTITY_BYTES)
        return _names_in(content) if isinstance(content, bytes) else set()


@lru_cache(maxsize=1)
def _names_in(content: bytes) -> set[str]:
    """A file's findings come one after another."""
    return _names(content.decode("utf-8-sig", "replace"))


def _names(text: str) -> set[str]:
    """The words and the slugs in a text. An id counts as its mem's name and its slug."""
    return set(re.findall(r"\w+(?:[-/]\w+)*", text.casefold()))


def _entity_names(listings: Iterable[Sequence[str]]) -> set[str]:
    names: set[str] = set()
    for paths in listings:
        for path in paths:
            slug = path.removesuffix(".md")
            names |= _names(f"{slug} {slug.rpartition('/')[2]}")
    return names


def _texts(value: Any) -> Iterator[str]:
    """Each string within a value of a finding's details."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _borrows_objects(gitdir: str) -> bool:
    """Whether a git directory can give files that are stored somewhere else."""
    pointers = (gitdir, os.path.join(gitdir, "commondir"), os.path.join(gitdir, "objects", "info", "alternates"))
    objects = os.path.join(gitdir, "objects")
    entries = (os.path.join(folder, name) for folder, inner, files in os.walk(objects) for name in (*inner, *files))
    return any(map(os.path.isfile, pointers)) or os.path.islink(objects) or any(map(os.path.islink, entries))
