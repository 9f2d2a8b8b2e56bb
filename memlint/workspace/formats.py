"""What the engine accepts in workspace.toml, mounts.json and a mem's config.json.

The engine's side is `parse_workspace_settings` and `parse_mounts_text` in workspace_store.rs, and `parse_mem_config`
in config.rs.
"""

from collections.abc import Iterator
from typing import Any

from memlint.data.shapes import (
    ANYTHING,
    BOOLEAN,
    MAYBE_STRING,
    NUMBER,
    STRING,
    STRINGS,
    Keys,
    Misfit,
    list_of,
    map_of,
    nullable,
    one_of,
    record,
    scalar,
    tagged,
    text,
    whole_number,
)
from memlint.schema.versions import is_pin, is_version

PIN = text('a name and an exact version, such as `"default@1.3.0"`', is_pin)
VERSION = text('a version of three numbers, such as `"0.1.0"`', is_version)
SUBJECT = record({"scope": STRING}, {"method": MAYBE_STRING, "exclusions": STRINGS}, closed=True)

_GRANTEES = list_of(text("the name of a mem", bool))
_WILDCARD = scalar('`"*"` or a list of mems, such as `["shed"]`', lambda value: value == "*")


def _grant(value: Any, keys: Keys) -> Iterator[Misfit]:
    if not isinstance(value, list):
        yield from _WILDCARD(value, keys)
        return
    yield from _GRANTEES(value, keys)
    if "*" in value and value.count("*") < len(value):
        yield Misfit(keys, 'a grant cannot list both `"*"` and names', 'keep either `"*"` or the names')


WORKSPACE = record(
    {"format": STRING},
    {
        "persistence_adapter": record({"name": STRING}),
        "cross_mem_links": map_of(_grant),
        "mem_management": record(
            optional={
                "create": list_of(record({"pattern": STRING}, {"schemas": STRINGS, "default_cross_links": _grant})),
                "delete": list_of(record({"pattern": STRING})),
            }
        ),
        "schemas_dir": STRING,
        "mcp": record(optional={"token_budget": whole_number(64), "disabled_tools": STRINGS}, closed=True),
        "mutations": record(optional={"require_notes": BOOLEAN}, closed=True),
        "plugin": map_of(map_of(ANYTHING)),
    },
    closed=True,
)

_MOUNT = record(
    {
        "mem": STRING,
        "storage": tagged(
            "type",
            {
                "folder": {"path": STRING},
                "git-branch": {"gitdir": STRING, "branch": STRING},
                "archive": {"path": STRING},
                "cached-archive": {"file": STRING},
                "in-memory": {},
            },
        ),
        "capability": one_of("write", "read-only"),
        "lifecycle": one_of("eager", "lazy"),
        "cross_linkable": BOOLEAN,
    },
    {"schema": nullable(PIN), "migration_target": nullable(PIN)},
)
MOUNTS = record({"format": STRING, "mounts": list_of(_MOUNT)})

_VCS = record({"gitdir": STRING}, {"worktree": STRING})
_ROLE = record({"include": STRINGS}, {"exclude": nullable(STRINGS)})
_READ_MEM = record({"source": tagged("type", {"local": {}, "url": {"url": STRING}})}, {"cacheKey": MAYBE_STRING})

CONFIG = record(
    optional={
        "format": nullable(one_of(1, 3, 4)),
        "version": nullable(VERSION),
        "schema": nullable(PIN),
        "authors": nullable(STRINGS),
        **dict.fromkeys(
            ("name", "title", "description", "language", "processMem", "unregisteredAt", "reviewMark"), MAYBE_STRING
        ),
        "mutationStamp": nullable(record({"engineVersion": STRING, "schema": STRING}, closed=True)),
        "subject": nullable(SUBJECT),
        "forkedFrom": nullable(
            record({"mem": STRING, "sha": STRING}, {"remote": MAYBE_STRING, "base": MAYBE_STRING}, closed=True)
        ),
        "publish": nullable(record({"roles": map_of(_ROLE)})),
        "community": nullable(record(optional={"resolution": nullable(NUMBER), "seed": nullable(whole_number(32))})),
        "vcs": lambda value, keys: (_VCS if isinstance(value, dict) else ANYTHING)(value, keys),
        "writeGuidance": map_of(ANYTHING),
        "syncState": map_of(STRING),
        "readMems": map_of(_READ_MEM),
    }
)
