"""Write memlint/schema/builtins/ from the engine's packages, and from the one that memlint bundles.

python scripts/refresh_builtins.py ~/.cargo/registry/src/*/memstead-schema-0.25.0
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from memlint.checks.schema.gates import check_gates
from memlint.schema import builtin, model, package, shapes
from memlint.schema.resolve import Tier
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("crate", type=Path, help="the folder of the memstead-schema crate")
    crate = parser.parse_args().crate
    folders = sorted(manifest.parent for manifest in crate.glob("builtins/schemas/*/schema.yaml"))
    if not folders:
        sys.exit(f"{crate} has no packages in builtins/schemas")
    schemas = [load(folder, "sealed" if (folder / "schema-format.json").exists() else "legacy") for folder in folders]
    schemas.append(load(Path(builtin.MEMORY_KINDS_FOLDER), "authored"))
    output = Path(builtin.FOLDER)
    for stale in output.glob("*.json"):
        stale.unlink()
    for schema in schemas:
        (output / f"{schema.pin}.json").write_bytes(serialize(schema).encode())
    print(f"wrote {len(schemas)} schemas to {output}")


def load(folder: Path, tier: Tier) -> model.Schema:
    files = ["schema.yaml", *(f"types/{path.name}" for path in sorted(folder.glob("types/*.yaml")))]
    loaded = package.load(Folder(resolve(str(folder)), Disk()), files, tier)
    errors = loaded.errors_with(check_gates)
    if errors or not loaded.schema:
        sys.exit("\n".join(f"{error.place.path}:{error.place.line}: {error.message}" for error in errors))
    return loaded.schema


def serialize(schema: model.Schema) -> str:
    """The manifest, each type and a fingerprint of them, one to a line so that a refresh gives a readable diff."""
    records = [schema.manifest, *schema.types.values()]
    lines = ",\n".join(json.dumps(record, default=structure, separators=(",", ":")) for record in records)
    return f'[\n{lines},\n"{hashlib.sha256(lines.encode()).hexdigest()}"\n]\n'


def structure(record: model.Record) -> dict[str, Any]:
    """The keys that checks read, less those that hold their default."""
    kind = type(record)
    keys = [key for key, shape in shapes.keys(kind).items() if model.UNUSED not in shape.marks]
    given = {key: getattr(record, key) for key in keys if getattr(record, key) != getattr(kind, key, None)}
    return {builtin.CLASS_KEY: kind.__name__, **given}


if __name__ == "__main__":
    main()
