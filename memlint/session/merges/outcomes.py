"""Follows each file through one merge, for the rules about what the merge made of it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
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
from memlint.merge.knowledge import Context, with_present_links
from memlint.merge.outcome import TooLargeError, UnmergeableError
from memlint.merge.sidecars import with_present_ids
from memlint.merge.versions import Versions
from memlint.session.merges.files import Files
from memlint.session.merges.lineage import Lineage


class Outcomes:
    def __init__(self, history: History, merge: Merge, name: str, files: Files, gaps: dict[str, None]) -> None:
        self._history = history
        self._merge = merge
        self._name = name
        self._files = files
        self._gaps = gaps
        self._judged = cache(self._judge)
        self.lineage = Lineage(history, merge, files)
        self._displaced = cache(self.lineage.displaced)

    def losses(self, wanted: Callable[[str], bool]) -> list[Finding]:
        """After merges that crossed, only what is lost as seen from each common ancestor."""
        first, *others = (self._losses_from(base, wanted) for base in self._merge.bases)
        known = [{(finding.place.path, finding.stake) for finding in found} for found in others]
        return [finding for finding in first if all((finding.place.path, finding.stake) in found for found in known)]

    def _losses_from(self, base: str, wanted: Callable[[str], bool]) -> list[Finding]:
        all_courses = self.lineage.courses[base]
        courses = [course for course in all_courses if not course.is_deleted or self._may_be_revived(course)]
        results: Changes = {}
        if commit := self._merge.commit:
            results = self.lineage.changes(base, commit)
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
        for course in all_courses:
            found += self._undone_rename(base, course, wanted) + self._under_two_names(base, course, wanted)
            if wanted(course.paths[0]) and self._files.id(course.paths[0]):
                found += self._rebound_links(base, course, "ours", "theirs")
                found += self._rebound_links(base, course, "theirs", "ours")
        return found

    def _rebound_links(self, base: str, course: Course, side: Side, other_side: Side) -> Iterator[Finding]:
        """The links that a side added, and that name other entities after the other side's moves and renames."""
        files, path = course.versions._asdict(), course.paths[0]
        own, known = files[side], [files["base"], files[other_side]]
        if not own or own in known or not (home := self._files.entity(own.path)):
            return
        displaced = self._displaced(base, other_side)
        if own.path == path and not displaced:
            return
        added = names_in(self._history.text_of(own))
        added = added.difference(*(names_in(self._history.text_of(file)) for file in known if file))
        for node, tree in self._files.opened(path):
            entity = Affected(tree, node, self._files.graph, home[0].name, added, self.lineage.renames | displaced)
            yield from table.run([table.RULES["rebound-link"]], "history", entity)

    def _undone_rename(self, base: str, course: Course, wanted: Callable[[str], bool]) -> list[Finding]:
        """One side renamed an entity, and the merge has it under the old name, alone or beside the new one."""
        old, ours, theirs = course.versions
        if not (old and ours and theirs and wanted(old.path)) or (ours.path == old.path) == (theirs.path == old.path):
            return []
        old_id, text = self._files.id(old.path), self._files.text(old.path)
        if old_id not in self.lineage.renames or not text or old.path not in self.lineage.result_files:
            return []
        stayed = ours if ours.path == old.path else theirs
        # Another entity may have taken the name that became free.
        if not successors({old.path: self._history.text_of(stayed)}, {old.path: text}):
            return []
        new_id = self.lineage.renames[old_id]
        author = self._author(base, course, "theirs" if stayed is ours else "ours")
        rename = UndoneRename(
            Document(old.path, text, old_id), new_id, self._files.has_entity(new_id), self._name, author
        )
        return table.run([table.RULES["lost-in-merge"]], "history", rename)

    def _under_two_names(self, base: str, course: Course, wanted: Callable[[str], bool]) -> list[Finding]:
        """Each side gave an entity another name, and the merge has it under both."""
        new_files = self.lineage.new_names(course)
        if len(new_files) < 2 or not all(file.path in self.lineage.result_files for file in new_files):
            return []
        ours, theirs = new_files
        text, our_id = self._files.text(theirs.path), self._files.id(ours.path)
        if not (wanted(theirs.path) and text and our_id and self._files.has_entity(our_id)):
            return []
        document = Document(theirs.path, text, self._files.id(theirs.path))
        rename = UndoneRename(document, our_id, True, self._name, self._author(base, course, "ours"))
        return table.run([table.RULES["lost-in-merge"]], "history", rename)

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
        texts = self._history.texts(
            file.blob for course in self.lineage.all_courses for file in course.versions if file
        )

        def targets(file: File | None) -> set[str]:
            if not file or not (entity := self._files.entity(file.path)):
                return set()
            return {ids.resolve(link[1], entity[0].name) for link in LINK.finditer(texts[file.blob] or "")}

        linked: set[str] = set()
        for course in self.lineage.all_courses:
            base, ours, theirs = course.versions.map(targets)
            linked |= (ours | theirs) - base
        return linked

    def _in_work_tree(self, course: Course) -> tuple[str, str | None]:
        """Where the file is, and its text."""
        for path in course.paths:
            if self._files.kind(path) and (text := self._files.text(path)) != "":
                return path, text
        new_path = self.lineage.renamed_by_hand.get(course.paths[0])
        return (new_path, self._files.text(new_path)) if new_path else (course.paths[0], "")

    def _as_committed(self, course: Course, results: Changes) -> tuple[str, str | None]:
        """Where the file is now, and its text as the merge left it."""
        path = course.paths[0]
        text: str | None = ""
        result = course.file_in(results)
        if not result and (new_path := self.lineage.renamed_by_hand.get(path)):
            result = File(new_path, self.lineage.result_files[new_path] or "")
        if result:
            path, text = result.path, self._history.texts([result.blob])[result.blob]
        _, later = self._later_changes.get(path, (None, None))
        return later.path if later else path, text and text.removeprefix(BOM)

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
        versions = blobs.map(lambda blob: (texts[blob] or "").removeprefix(BOM) if blob else "")
        outcome = Outcome(
            document=Document(path, present, entity[1] if entity else None),
            kind=kind,
            mem=entity[0] if entity else None,
            versions=versions._replace(base=self.lineage.later_base(base, course) or versions.base),
            gits_base=versions.base,
            result=result,
            merge=partial(self._files.merge, path),
            renames=self.lineage.all_renames,
            deleted=self.lineage.deleted,
            has_entity=self._files.has_entity,
            closes_cycle=partial(self._files.closes_cycle, path),
            name=self._name,
            author=cache(partial(self._author, base, course)),
        )
        try:
            return self._losses_in(base, outcome)
        except TooLargeError as error:
            return table.run([table.RULES["over-limit"]], "history", Unchecked(outcome, str(error)))
        except UnmergeableError:
            # Markers or broken JSON have a finding of their own.
            return []

    def _losses_in(self, base: str, outcome: Outcome) -> list[Finding]:
        """Where a side gave an entity's name to another, the other side still means the first by it."""
        rules = [table.RULES["lost-in-merge"]]
        if outcome.kind == "ledger":
            return table.run(rules, "history", outcome)
        if outcome.kind == "json":
            return table.run(rules, "history", self._with_present_names(base, outcome))
        if not (found := table.run(rules, "history", outcome)):
            return []
        renamed = self._with_present_names(base, outcome)
        # A link may be spelt either way. One that is still spelt the old way is no loss, but a `rebound-link`.
        return found if renamed.versions == outcome.versions or table.run(rules, "history", renamed) else []

    def _with_present_names(self, base: str, outcome: Outcome) -> Outcome:
        by_ours, by_theirs = self._displaced(base, "ours"), self._displaced(base, "theirs")
        old, ours, theirs = outcome.versions

        def translated(text: str, new_ids: dict[str, str]) -> str:
            if outcome.mem:
                return with_present_links(text, Context(outcome.mem.name, outcome.mem.schema, new_ids))
            with suppress(ValueError, RecursionError):
                return with_present_ids(text, new_ids)[0] if new_ids else text
            return text

        versions = translated(old, by_ours | by_theirs), translated(ours, by_theirs), translated(theirs, by_ours)
        return outcome._replace(versions=Versions(*versions))

    def _author(self, base: str, course: Course, side: Side) -> str:
        file = course.versions.ours if side == "ours" else course.versions.theirs
        commit = self.lineage.commit_of(side)
        return self._history.author_of(file.path if file else course.paths[0], base, commit) or commit[:7]
