"""Which entity is which through one merge, and which versions each had on the way."""

from contextlib import suppress
from functools import cache, cached_property, partial

from memlint.entity.conflicts import SIDES, Side
from memlint.history.merges import Course, File, History, Merge
from memlint.history.successors import successors
from memlint.merge.files import BOM
from memlint.merge.knowledge import Context
from memlint.merge.outcome import UnmergeableError
from memlint.session.merges.files import Files

# Of a file's versions on one side, only the newest are compared.
_MOST_VERSIONS = 20


class Lineage:
    def __init__(self, history: History, merge: Merge, files: Files) -> None:
        self._history = history
        self._merge = merge
        self._files = files
        self.changes = cache(history.changes)
        self._steps = cache(history.steps)
        self._versions = cache(self._versions_by_path)
        self._renamed_files = cache(self._follow_renames)
        self.later_base = cache(self._later_base)
        # By common ancestor: the files that either side changed.
        self.courses = {base: self._courses_from(base) for base in merge.bases}
        self.all_courses = [course for courses in self.courses.values() for course in courses]
        self.named_paths = {path for course in self.all_courses for path in course.paths}

    def commit_of(self, side: Side) -> str:
        return self._merge.ours if side == "ours" else self._merge.theirs

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new id of each entity that a side renamed. Of two new names, the one that the result has counts."""
        paths: dict[str, str] = {}
        for course in self.all_courses:
            new_files = self.new_names(course)
            if len(new_files) > 1:
                new_files = [file for file in new_files if file.path in self.result_files]
            if len(new_files) == 1:
                paths |= dict.fromkeys(course.paths, new_files[0].path)
        renames = {self._files.id(old): self._files.id(new) for old, new in paths.items()}
        return {old: new for old, new in renames.items() if old and new and old != new}

    def new_names(self, course: Course) -> list[File]:
        """The file under each name that a side gave it."""
        old, ours, theirs = course.versions
        found = {}
        for side, new in zip(SIDES, (ours, theirs), strict=True):
            if old and new and old.path != new.path and self._is_renamed(side, old, new):
                found[new.path] = new
        return list(found.values())

    def _is_renamed(self, side: Side, old: File, new: File) -> bool:
        """A file that has been rewritten since is known by the commit that renamed it."""
        if self._is_one_entity(old, new):
            return True
        renames = (self._renamed_files(base, side).get(old.path) for base in self._merge.bases)
        return any(rename and rename[1] == new.path for rename in renames)

    @cached_property
    def renamed_by_hand(self) -> dict[str, str]:
        """The new path of each file to which the person who merged gave a name that neither side has."""
        if self._merge.commit and not self._has_unnamed_file(self._merge.commit):
            return {}
        expected = self._history.files(self._merge.ours)
        for course in self.all_courses:
            for path in course.paths:
                expected.pop(path, None)
            if file := course.file_at(course.paths[0]) or course.versions.pick():
                expected[file.path] = file.blob
        present = self.result_files
        fresh = {path: self._result_text(path) for path in present.keys() - expected.keys() - self.named_paths}
        gone = {path: blob for path, blob in expected.items() if path not in present and self._files.id(path)}
        if not fresh:
            return {}
        texts = self._history.texts(gone.values())
        old = {path: self._merged_text(path) or texts[blob] or "" for path, blob in gone.items()}
        return successors(old, {path: text for path, text in fresh.items() if text})

    def _has_unnamed_file(self, commit: str) -> bool:
        """This is much quicker than listing every file of each merge commit in a range."""
        changes = self.changes(self._merge.bases[0], commit).values()
        return any(after and after.path not in self.named_paths for _, after in changes)

    def _merged_text(self, path: str) -> str | None:
        """Of a file that both sides changed."""
        course = self._by_path.get(path)
        if course and course.versions.differ:
            with suppress(UnmergeableError):
                texts = course.versions.map(lambda file: self._text_of(file) if file else "")
                return self._files.merge(path, texts).taking("ours")
        return None

    @cached_property
    def result_files(self) -> dict[str, str | None]:
        """The entity files that the merge left, each with its blob if the merge is committed."""
        if self._merge.commit:
            files = self._history.files(self._merge.commit)
            return {path: blob for path, blob in files.items() if path.endswith(".md")}
        return dict.fromkeys(self._files.entity_paths())

    @cached_property
    def all_renames(self) -> dict[str, str]:
        """The id after the merge, for each id that has changed."""
        pairs = ((self._files.id(old), self._files.id(new)) for old, new in self.renamed_by_hand.items())
        by_hand = {old: new for old, new in pairs if old and new}
        return {old: by_hand.get(new, new) for old, new in self.renames.items()} | by_hand

    @cached_property
    def deleted(self) -> set[str]:
        gone = (course for course in self.all_courses if course.is_deleted)
        return {id for course in gone if (id := self._files.id(course.paths[0]))}

    def displaced(self, base: str, side: Side) -> dict[str, str]:
        """The new id of each entity that a side renamed, and whose old name it gave to another. git sees an edit."""
        changes = self._history.with_new_identity(base, self.commit_of(side), self._files.folders())
        entities = {id: change for path, change in changes.items() if (id := self._files.id(path))}
        old = {id: before for id, (before, after) in entities.items() if before and after}
        new = {id: after for id, (_, after) in entities.items() if after}
        if not old or len(new) < 2:
            return {}
        old_texts, new_texts = ({id: self._history.text_of(file) for id, file in one.items()} for one in (old, new))
        return {old_id: new_id for old_id, new_id in successors(old_texts, new_texts).items() if old_id != new_id}

    def later_base_at(self, path: str) -> str | None:
        """After merges that crossed, git has made up a base of its own, and that one stands."""
        course = self._by_path.get(path) if len(self._merge.bases) == 1 else None
        return self.later_base(self._merge.bases[0], course) if course else None

    @cached_property
    def _by_path(self) -> dict[str, Course]:
        return {course.paths[0]: course for course in self.all_courses}

    def _later_base(self, base: str, course: Course) -> str | None:
        """A version of an entity that both sides have had since the base, if it bears on their merge."""
        old, ours, theirs = course.versions
        entity = self._files.entity(course.paths[0])
        if self._merge.is_pick or not (entity and old and ours and theirs and course.versions.differ):
            return None
        our_files, their_files = self._on_the_way(base, "ours", ours), self._on_the_way(base, "theirs", theirs)
        if len(our_files) == len(their_files) == 1:
            return None
        from memlint.merge.landed import later_base

        our_texts, their_texts = (list(map(self._text_of, files)) for files in (our_files, their_files))
        merge, context = partial(self._files.merge, course.paths[0]), Context(entity[0].name, entity[0].schema)
        with suppress(UnmergeableError):
            return later_base(self._text_of(old), our_texts, their_texts, merge, context)
        return None

    def _on_the_way(self, base: str, side: Side, last: File) -> list[File]:
        earlier = [file for file in self._versions(base, side).get(last.path, []) if file != last]
        return [*earlier[-_MOST_VERSIONS:], last]

    def _versions_by_path(self, base: str, side: Side) -> dict[str, list[File]]:
        versions: dict[str, list[File]] = {}
        for before, after in self._steps(base, self.commit_of(side)):
            earlier = versions.pop(before.path, []) if before else []
            if after:
                versions[after.path] = [*earlier, after]
        return versions

    def _courses_from(self, base: str) -> list[Course]:
        """From end to end, git misses the rename of a file that has changed much, or that the base lacks."""
        courses = [course for course in self._history.courses(base, self._merge) if self._files.kind(course.paths[0])]
        arrivals = {course.paths[0]: course for course in courses if _is_new_on_one_side(course)}
        adding_sides = {"ours" if arrival.versions.ours else "theirs" for arrival in arrivals.values()}
        whole: dict[Course, Course | None] = {}
        for course in courses:
            # A file that one side has and the other lacks may be one that the other has renamed.
            _, ours, theirs = course.versions
            kept = ours or theirs
            if not kept or (ours and theirs) or course in whole or not self._files.id(kept.path):
                continue
            side: Side = "theirs" if ours else "ours"
            if side not in adding_sides:
                continue
            first = course.versions.base or kept
            old, new_path = self._renamed_files(base, side).get(first.path, (first, ""))
            arrival = arrivals.get(new_path)
            if arrival and arrival not in whole and (course.versions.base or self._is_one_entity(old, kept)):
                versions = course.versions._replace(base=course.versions.base or old)
                whole[course], whole[arrival] = Course(versions._replace(**{side: arrival.versions.pick()})), None
        return [joined for course in courses if (joined := whole.get(course, course))]

    def _follow_renames(self, base: str, side: Side) -> dict[str, tuple[File, str]]:
        """By each path that a side's file has left: the file as it was there, and the path that it has now."""
        earlier: dict[str, list[File]] = {}
        for before, after in self._steps(base, self.commit_of(side)):
            names = earlier.pop(before.path, []) if before else []
            if before and after and before.path == after.path:
                earlier[after.path] = names
            elif before and after and self._is_one_entity(before, after):
                earlier[after.path] = [*names, before]
        return {file.path: (file, path) for path, files in earlier.items() for file in files}

    def _is_one_entity(self, old: File, new: File) -> bool:
        """git takes two short entities from one template for a rename."""
        return bool(successors({old.path: self._text_of(old)}, {new.path: self._text_of(new)}))

    def _result_text(self, path: str) -> str | None:
        blob = self.result_files[path]
        if not self._files.kind(path):
            return None
        return self._text_of(File(path, blob)) if blob else self._files.text(path)

    def _text_of(self, file: File) -> str:
        return self._history.text_of(file).removeprefix(BOM)


def _is_new_on_one_side(course: Course) -> bool:
    base, ours, theirs = course.versions
    return not base and not (ours and theirs)
