"""Compares memlint's verdict on mutated schema packages with that of `memstead schema validate`."""

import difflib
import json
import random
import subprocess
import tempfile
from pathlib import Path

from differential.schema_mutations import Files, mutate
from memlint.checks.table import rules_in
from memlint.checks.table import run as run_rules
from memlint.core.findings import Finding
from memlint.schema import builtin, package
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.workspace.packages import Located
from memlint.workspace.schemas import Held, Schemas

FULL = Path(__file__).parent.parent / "tests" / "fixtures" / "schema-full"


def run(count: int, seed: int) -> list[str]:
    """A report on each of `count` packages that one side accepts and the other refuses."""
    originals = [_read(FULL)] * 9 + [_read(Path(builtin.MEMORY_KINDS_FOLDER))]
    disagreements = []
    for index in range(count):
        generator = random.Random(f"{seed}/{index}")
        before, after = mutate(generator.choice(originals), generator)
        with tempfile.TemporaryDirectory() as folder:
            _write(Path(folder), after)
            refusal, findings = engine_refusal(Path(folder)), _findings(Path(folder), after)
        if bool(refusal) != bool(findings):
            verdict = f"missed: {refusal}" if refusal else f"false alarm: {findings[0].message}"
            disagreements.append(f"schema {index} of seed {seed}: {verdict}\n{_difference(before, after)}")
    return disagreements


def engine_refusal(folder: Path) -> str | None:
    command = ["memstead", "--json", "schema", "validate", "."]
    result = subprocess.run(command, cwd=folder, capture_output=True, timeout=60, check=False)
    return str(json.loads(result.stdout)["message"]) if result.returncode else None


def validate(loaded: package.Package) -> list[Finding]:
    """The findings of every schema rule on a package that stands alone."""
    schemas = Schemas([Held(Located(loaded, Folder("", Disk()), []), validated=True)])
    return sorted(run_rules(rules_in("schema"), "schema", schemas), key=lambda finding: finding.place)


def _findings(folder: Path, files: Files) -> list[Finding]:
    return validate(package.load(Folder(resolve(str(folder)), Disk()), sorted(files), "authored"))


def _read(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("*.yaml"))}


def _write(folder: Path, files: Files) -> None:
    (folder / "types").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _difference(before: Files, after: Files) -> str:
    lines: list[str] = []
    for name in sorted(before | after):
        old, new = (files.get(name, b"").decode(errors="replace").split("\n") for files in (before, after))
        lines += difflib.unified_diff(old, new, name, name, n=1, lineterm="")
    return "\n".join(lines[:40])
