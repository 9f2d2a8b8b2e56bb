"""Follows each file through one merge, for the rules about what the merge made of it."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial

from memlint.checks import table
from memlint.checks.history.losses import Outcome, UndoneRename
from memlint.checks.history.moves import Affected
from memlint.checks.history.unchecked import Unchecked
from memlint.core.document import Document
from memlint.core.findings import Finding
from memlint.entity import ids
from memlint.entity.conflicts import Side
from memlint.entity.links import LINK, names_in
from memlint.history.merges import Changes, Course, File, History, Merge
from memlint.history.successors import successors
from memlint.merge.files import BOM
from memlint.merge.outcome import TooLargeError, UnmergeableError
from memlint.session.merges.files import Files


class Outcomes:
    def __init__(self, history: History, merge: Merge, name: str, files: Files, gaps: dict[str, None]) -> None:
        self._history = history
        self._merge = merge
        self._name = name
        self._files = files
        self._gaps = gaps
        self._judged = cache(self._judge)
        self._courses = {
            base: [course for course in history.courses(base, merge) if files.kind(course.paths[0])]
            for base in merge.bases
        }

    def losses(self, wanted: Callable[[str], bool]) -> list[Finding]:
        """After merges that crossed, only what is lost as seen from each common ancestor."""
        first, *others = (self._losses_from(base, wanted) for base in self._merge.bases)
        known = [{(finding.place.path, finding.stake) for finding in found} for found in others]
        return [finding for finding in first if all((finding.place.path, finding.stake) in found for found in known)]

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new id of each entity that a side renamed."""
        renames = {}
        for course in self._all_courses:
            old, new = course.versions.base, course.file_at(course.paths[0])
            if old and new and old.path != new.path and self._is_one_entity(old, new):
                renames[self._files.id(old.path)] = self._files.id(new.path)
        return {old: new for old, new in renames.items() if old and new}

    def _is_one_entity(self, old: File, new: File) -> bool:
        """git takes two short entities from one template for a rename."""
        return bool(successors({old.path: self._text_of(old)}, {new.path: self._text_of(new)}))

    @cached_property
    def _deleted(self) -> set[str]:
        gone = (course for course in self._all_courses if course.is_deleted)
        return {id for course in gone if (id := self._files.id(course.paths[0]))}

    @property
    def _all_courses(self) -> list[Course]:
        return [course for courses in self._courses.values() for course in courses]

    def _losses_from(self, base: str, wanted: Callable[[str], bool]) -> list[Finding]:
        courses = [course for course in self._courses[base] if not course.is_deleted or self._may_be_revived(course)]
        if commit := self._merge.commit:
            results = self._history.changes(base, commit)
            # A JSON file that one side alone changed may still name an entity that the other renamed.
            courses = [one for one in courses if not one.is_kept_in(results) or one.paths[0].endswith(".json")]
        else:
            courses = [course for course in courses if any(map(wanted, course.paths))]
        # One request is much quicker than one for each file.
        self._history.texts(file.blob for course in courses for file in course.versions if file)
        found = []
        for course in courses:
            path, result = self._as_committed(course, results) if commit else self._in_work_tree(course)
            if wanted(path) and self._files.kind(path):
                found += self._judged(base, course, path, result, self._files.text(path))
                found += self._rebound_links(course, path)
        for course in self._courses[base]:
            found += self._undone_rename(base, course, wanted)
        return found

    def _rebound_links(self, course: Course, path: str) -> Iterator[Finding]:
        """One side added links to a file, and the other moved it to a mem where they name other entities."""
        base, ours, theirs = course.versions
        if not (base and ours and theirs) or ours.path == theirs.path:
            return
        stayed, moved = (ours, theirs) if ours.path == base.path else (theirs, ours)
        if not (home := self._files.entity(stayed.path)):
            return
        added = names_in(self._text_of(stayed)) - names_in(self._text_of(base)) - names_in(self._text_of(moved))
        for node, tree in self._files.opened(path):
            entity = Affected(tree, node, self._files.graph, home[0].name, added, self.renames)
            yield from table.run([table.RULES["rebound-link"]], "history", entity)

    def _undone_rename(self, base: str, course: Course, wanted: Callable[[str], bool]) -> list[Finding]:
        """One side renamed an entity, and the merge has it under the old name, alone or beside the new one."""
        old, ours, theirs = course.versions
        if not (old and ours and theirs and wanted(old.path)) or (ours.path == old.path) == (theirs.path == old.path):
            return []
        old_id, text = self._files.id(old.path), self._files.text(old.path)
        if old_id not in self.renames or not text or not self._result_has(old.path):
            return []
        stayed = ours if ours.path == old.path else theirs
        # Another entity may have taken the name that became free.
        if not successors({old.path: self._text_of(stayed)}, {old.path: text}):
            return []
        new_id = self.renames[old_id]
        author = self._author(base, course, "theirs" if stayed is ours else "ours")
        rename = UndoneRename(
            Document(old.path, text, old_id), new_id, self._files.has_entity(new_id), self._name, author
        )
        return table.run([table.RULES["lost-in-merge"]], "history", rename)

    def _result_has(self, path: str) -> bool:
        return not self._merge.commit or path in self._committed_files

    @cached_property
    def _committed_files(self) -> dict[str, str]:
        return self._history.files(self._merge.commit or "HEAD")

    def _text_of(self, file: File) -> str:
        return self._history.texts([file.blob])[file.blob] or ""

    def _may_be_revived(self, course: Course) -> bool:
        """Whether an entity that a side deleted is there, although the other side neither changed it nor linked it."""
        path = course.paths[0]
        id = self._files.id(path)
        if not id or course.versions.differ or not self._files.text(path):
            return False
        return id not in self._newly_linked

    @cached_property
    def _newly_linked(self) -> set[str]:
        """The targets of the links and rows that either side added."""
        texts = self._history.texts(file.blob for course in self._all_courses for file in course.versions if file)

        def targets(file: File | None) -> set[str]:
            if not file or not (entity := self._files.entity(file.path)):
                return set()
            return {ids.resolve(link[1], entity[0].name) for link in LINK.finditer(texts[file.blob] or "")}

        linked: set[str] = set()
        for course in self._all_courses:
            base, ours, theirs = course.versions.map(targets)
            linked |= (ours | theirs) - base
        return linked

    def _in_work_tree(self, course: Course) -> tuple[str, str | None]:
        """Where the file is, and its text."""
        for path in course.paths:
            if self._files.kind(path) and (text := self._files.text(path)) != "":
                return path, text
        # A person may have given it yet another name.
        named = {path for other in self._all_courses for path in other.paths}
        paths = [path for path in self._files.entity_paths() if path not in named and path not in self._our_files]
        return self._successor(course, {path: self._files.text(path) for path in paths if self._files.kind(path)})

    def _as_committed(self, course: Course, results: Changes) -> tuple[str, str | None]:
        """Where the file is now, and its text as the merge left it."""
        if result := course.file_in(results):
            path, text = result.path, self._history.texts([result.blob])[result.blob]
        else:
            named = {path for other in self._all_courses for path in other.paths}
            fresh = {after.path: after.blob for before, after in results.values() if after and not before}
            texts = self._history.texts(blob for path, blob in fresh.items() if path not in named)
            path, text = self._successor(course, {path: texts[fresh[path]] for path in fresh.keys() - named})
        _, later = self._later_changes.get(path, (None, None))
        return later.path if later else path, text and text.removeprefix(BOM)

    def _successor(self, course: Course, fresh: dict[str, str | None]) -> tuple[str, str | None]:
        path, file = course.paths[0], course.versions.pick()
        text = self._history.texts([file.blob])[file.blob] if file else None
        candidates = {path: text for path, text in fresh.items() if text}
        if successor := successors({path: text or ""}, candidates).get(path):
            return successor, fresh[successor]
        return path, ""

    @cached_property
    def _our_files(self) -> dict[str, str]:
        return self._history.files(self._merge.ours)

    @cached_property
    def _later_changes(self) -> Changes:
        return self._history.changes(self._merge.commit or "HEAD", "HEAD")

    def _judge(self, base: str, course: Course, path: str, result: str | None, present: str | None) -> list[Finding]:
        kind, blobs = self._files.kind(path), course.versions.map(lambda file: file.blob if file else None)
        texts = self._history.texts(blobs)
        # A file that cannot be read now has a finding of its own.
        if kind is None or present is None:
            return []
        if result is None or any(texts[blob] is None for blob in blobs if blob):
            gap = f"{self._name} was not fully checked for losses: the repository lacks a file, or it is not text"
            self._gaps[gap] = None
            return []
        entity = self._files.entity(path)
        outcome = Outcome(
            document=Document(path, present, entity[1] if entity else None),
            kind=kind,
            mem=entity[0] if entity else None,
            versions=blobs.map(lambda blob: (texts[blob] or "").removeprefix(BOM) if blob else ""),
            result=result,
            merge=partial(self._files.merge, path),
            renames=self.renames,
            deleted=self._deleted,
            has_entity=self._files.has_entity,
            closes_cycle=partial(self._files.closes_cycle, path),
            name=self._name,
            author=cache(partial(self._author, base, course)),
        )
        try:
            return table.run([table.RULES["lost-in-merge"]], "history", outcome)
        except TooLargeError as error:
            return table.run([table.RULES["over-limit"]], "history", Unchecked(outcome, str(error)))
        except UnmergeableError:
            # Markers or broken JSON have a finding of their own.
            return []

    def _author(self, base: str, course: Course, side: Side) -> str:
        file = course.versions.ours if side == "ours" else course.versions.theirs
        commit = self._merge.ours if side == "ours" else self._merge.theirs
        return self._history.author_of(file.path if file else course.paths[0], base, commit) or commit[:7]
