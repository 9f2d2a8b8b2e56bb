"""Loading a schema package from its YAML files, with everything that the engine would refuse in it."""

import hashlib
import posixpath
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from memlint.core import limits
from memlint.schema import bounds, coherence, references, shapes
from memlint.schema.decode import decode
from memlint.schema.draft import Draft, TypeDraft
from memlint.schema.file import SchemaError, SchemaFile, Tally
from memlint.schema.model import NULLABLE, EntityType, Manifest, Record, Schema, Section, section_key
from memlint.schema.partial import Unread
from memlint.schema.resolve import Tier, resolve_manifest, resolve_type
from memlint.sources.source import Source


def load(source: Source, files: Sequence[str], tier: Tier) -> "Package":
    """The package whose `schema.yaml` is the first of the files, and whose type files are the rest."""
    tally = Tally()
    read: list[SchemaFile] = []
    for path, content in zip(files, source.read_many(files, limits.SCHEMA_FILE_BYTES), strict=True):
        read.append(SchemaFile(source.location(path), content, tally, lossy=tier in ("sealed", "legacy")))
        if excess := bounds.excess(len(files), tally):
            return _unchecked(read, excess, tier)
    manifest_file, *type_files = read
    draft = Draft(manifest_file, decode(manifest_file, Manifest))
    resolve_manifest(draft.manifest)
    stems = [posixpath.basename(path).removesuffix(".yaml") for path in files[1:]]
    for stem, file in sorted(zip(stems, type_files, strict=True), key=lambda pair: pair[0]):
        draft.types[stem] = TypeDraft(draft, stem, file, decode(file, EntityType))
        resolve_type(file, draft.types[stem].type, tier)
    if not bounds.hold(draft):
        return Package(draft, tier, is_checked=False)
    references.check(draft)
    coherence.check(draft)
    return Package(draft, tier, is_checked=True)


def _unchecked(read: list[SchemaFile], excess: str, tier: Tier) -> "Package":
    """A package that is too large as a whole, with one error that says so."""
    file = SchemaFile(read[0].document.path, read[0].document.text.encode(), Tally(), lossy=True)
    stake = "\n".join(one.document.text for one in read)
    message = f"this schema package {excess}, so it is not checked"
    file.report((0, 0), message, "split it into smaller schemas", over_limit=True, stake=stake)
    return Package(Draft(file, decode(file, Manifest)), tier, is_checked=False)


class Package:
    def __init__(self, draft: Draft, tier: Tier, *, is_checked: bool) -> None:
        """A package past a limit is not checked, and nothing in it may be compiled."""
        self._draft = draft
        self._is_checked = is_checked
        self._checks_run: set[Callable[[Draft], None]] = set()
        # As far as the manifest tells, even if the package is refused.
        self.pin = draft.pin
        self.texts = [file.document.text for file in draft.files()]
        # Why the engine cannot load the package.
        self.errors = self._all_errors()
        self.is_over_limit = any(error.over_limit for error in self.errors)
        self.misfiled_sections = _misfiled_sections(draft) if is_checked else []
        self.schema: Schema | None = None
        if not self.errors:
            fingerprint = hashlib.sha256(repr([tier == "legacy", *self.texts]).encode()).hexdigest()
            types = {stem: type_draft.type for stem, type_draft in draft.types.items()}
            self.schema = Schema(draft.manifest, types, fingerprint)

    def errors_with(self, check: Callable[[Draft], None]) -> list[SchemaError]:
        """The errors of loading, and those of a further check, which runs only once."""
        if self._is_checked and check not in self._checks_run:
            self._checks_run.add(check)
            check(self._draft)
        return self._all_errors()

    def _all_errors(self) -> list[SchemaError]:
        errors = (error for file in self._draft.files() for error in file.errors)
        return sorted(errors, key=lambda error: error.place)

    @cached_property
    def content(self) -> object:
        """Equal for packages that say the same, prose included, however they are laid out. None if it did not load."""
        return self.schema and _plain((self.schema.manifest, self.schema.types))


def _plain(value: object) -> object:
    if isinstance(value, Record):
        # To the engine, a nullable key that is given its default differs from one that is left out.
        keys = [
            key for key, shape in shapes.keys(type(value)).items() if NULLABLE not in shape.marks or key in vars(value)
        ]
        return {key: _plain(getattr(value, key)) for key in keys}
    if isinstance(value, Mapping):
        return [(key, _plain(member)) for key, member in value.items()]
    if isinstance(value, tuple):
        return [_plain(member) for member in value]
    # As a float, NaN would differ from itself.
    return repr(value) if isinstance(value, float) else value


def _misfiled_sections(package: Draft) -> list[tuple[TypeDraft, Section]]:
    """The sections whose headings do not give their keys (`check_section_heading_roundtrip` in loader.rs)."""
    misfiled = []
    for draft, section in package.sections():
        with suppress(Unread):
            derived = section_key(section.heading)
            # Where the type's other keys use the derived name, the key is the one fault, and it has its error.
            if derived != section.key and not draft.lacks(derived):
                misfiled.append((draft, section))
    return misfiled
