"""A loaded workspace: its mems, what each may link to, and what went wrong while loading."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlint.findings import Finding
from memlint.schema.model import Schema
from memlint.sources import Source


class Mem(NamedTuple):
    name: str
    source: Source
    # The source's entity files, listed once.
    paths: Sequence[str]
    schema: Schema
    read_only: bool
    # The other mems that this one's rows may point into; None grants all.
    grants: frozenset[str] | None


class Workspace(NamedTuple):
    """A bare mem is a workspace of one mem, and a schema package or a refused workspace one of none."""

    root: str
    # The mems that load, in mount order.
    mems: Sequence[Mem]
    # Mounted names that are not in `mems`, and why. Links into them cannot be checked.
    absent: Mapping[str, str]
    # Whether there are no mounts to tell which other mems exist.
    bare: bool
    # Findings about the workspace, its mounts and its schemas.
    findings: Sequence[Finding]
    source: Source
