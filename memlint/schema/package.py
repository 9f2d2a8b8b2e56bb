"""Loading a schema package from its YAML files, with everything that the engine would refuse in it."""

import hashlib
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from memlint.core import limits
from memlint.core.findings import Finding
from memlint.schema import bounds, coherence, references, shapes
from memlint.schema.decode import decode
from memlint.schema.draft import Draft, TypeDraft
from memlint.schema.file import SchemaFile
from memlint.schema.gates import GATES, Gate
from memlint.schema.model import NULLABLE, EntityType, Manifest, Record, Schema
from memlint.schema.partial import Unread
from memlint.schema.resolve import Tier, resolve_manifest, resolve_type
from memlint.sources.source import Source

__all__ = ["Package", "Tier", "load"]


def load(source: Source, files: Sequence[str], tier: Tier) -> "Package":
    """The package whose `schema.yaml` is the first of the files, and whose type files are the rest."""
    contents = source.read_many(files, limits.SCHEMA_FILE_BYTES)
    manifest_file, *type_files = (
        SchemaFile(source.location(path), content, lossy=tier in ("sealed", "legacy"))
        for path, content in zip(files, contents, strict=True)
    )
    draft = Draft(manifest_file, decode(manifest_file, Manifest))
    resolve_manifest(draft.manifest)
    stems = [posixpath.basename(path).removesuffix(".yaml") for path in files[1:]]
    for stem, file in sorted(zip(stems, type_files, strict=True), key=lambda pair: pair[0]):
        draft.types[stem] = TypeDraft(draft, stem, file, decode(file, EntityType))
        resolve_type(file, draft.types[stem].type, tier)
    if not bounds.hold(draft):
        return Package(draft, tier, gates=())
    references.check(draft)
    coherence.check(draft)
    return Package(draft, tier, gates=GATES)


class Package:
    def __init__(self, draft: Draft, tier: Tier, gates: Sequence[Gate]) -> None:
        self._draft = draft
        self._files = draft.files()
        self._gates = gates
        self._results: dict[Gate, list[Finding]] = {}
        # As far as the manifest tells, even if the package is refused.
        self.pin = draft.pin
        # None if the engine cannot load the package. A gate's refusal does not stop it loading.
        self.schema: Schema | None = None
        if not any(file.findings for file in self._files):
            texts = repr([tier == "legacy", *(file.document.text for file in self._files)])
            types = {stem: type_draft.type for stem, type_draft in draft.types.items()}
            self.schema = Schema(draft.manifest, types, hashlib.sha256(texts.encode()).hexdigest())
        if tier == "validate":
            self.gate_findings()
        # Every refusal of the tier.
        self.findings = _sorted(finding for file in self._files for finding in file.findings)

    def gate_findings(self) -> list[Finding]:
        """What `schema validate` and `schema install` refuse on top of loading."""
        return _sorted(finding for gate in self._gates for finding in self._run(gate))

    def heading_findings(self) -> list[Finding]:
        """The first gate's findings alone, which cost far less than the rest."""
        return _sorted(finding for gate in self._gates[:1] for finding in self._run(gate))

    def _run(self, gate: Gate) -> list[Finding]:
        if gate not in self._results:
            before = [len(file.findings) for file in self._files]
            with suppress(Unread):
                gate(self._draft)
            self._results[gate] = [
                finding for file, count in zip(self._files, before, strict=True) for finding in file.findings[count:]
            ]
        return self._results[gate]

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


def _sorted(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.place)
