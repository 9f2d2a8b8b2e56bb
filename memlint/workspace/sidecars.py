"""What the engine accepts in a mem's anchors, and in an archive's config, checks and proposals.

The engine's side is `AnchorSidecar` in anchor.rs, `SealedChecks` in check.rs, and `parse_config_bytes` in
validator/config.rs.
"""

import re
from collections.abc import Container, Iterator
from typing import Any

from memlint.core.findings import quote
from memlint.data.shapes import (
    BOOLEAN,
    MAYBE_STRING,
    STRING,
    STRINGS,
    Keys,
    Misfit,
    Shape,
    list_of,
    map_of,
    nullable,
    one_of,
    record,
    tagged,
    text,
    whole_number,
)
from memlint.schema.model import CHECK_KIND_PATTERN
from memlint.schema.versions import is_version
from memlint.workspace.formats import PIN, SUBJECT

_FILLED = text("a string that is not blank", str.strip)


def _anchors(reference: Shape) -> Shape:
    state = one_of("resolves", "drifted", "recheck", "orphaned")
    anchor = record(
        {
            "artifact": reference,
            "grain": one_of("span", "file", "tree", "url", "entity"),
            "class": one_of("anchored", "derived", "authored", "informed-by"),
            "hash_stability": one_of("stable", "unstable"),
        },
        {
            **dict.fromkeys(("hash", "binding", "source", "span", "span_hash"), MAYBE_STRING),
            "at_version": nullable(
                tagged("kind", {kind: {"value": STRING} for kind in ("commit", "snapshot", "etag")})
            ),
            "derived_from": list_of(reference),
            "span_unvalidated": BOOLEAN,
            "hash_source": nullable(one_of("author", "backfill", "pinned")),
            "last_observed": nullable(record({"at": STRING, "state": state}, {"hash": MAYBE_STRING})),
        },
    )
    return record({"version": one_of(1, 2, 3)}, {"entities": map_of(list_of(anchor))})


ANCHORS = _anchors(STRING)
ARCHIVE_ANCHORS = _anchors(_FILLED)

ARCHIVE_CONFIG = record(
    {
        "format": one_of(3, 4),
        "name": text(
            "2 to 64 lower-case letters, digits and inner hyphens",
            lambda name: re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}[a-z0-9]", name),
        ),
        "version": text(
            'a version such as `"0.1.0"`, with at most 128 characters of labels',
            lambda version: is_version(version) and len(re.sub(r"^[0-9.]+-?|\+", "", version)) <= 128,
        ),
        "schema": PIN,
    },
    {"title": MAYBE_STRING, "description": MAYBE_STRING, "subject": nullable(SUBJECT), "authors": nullable(STRINGS)},
    closed=True,
)

_DISPOSITION = record(
    {"disposition": STRING},
    {"reason": MAYBE_STRING, "content_hash": MAYBE_STRING, "landed_sections": nullable(map_of(STRING))},
)
_PROPOSAL = record(
    {"id": STRING},
    {
        **dict.fromkeys(("ancestor", "base", "target_tip", "at"), STRING),
        **dict.fromkeys(("proposer", "merged_by", "description"), MAYBE_STRING),
        "entities": map_of(_DISPOSITION),
    },
)
PROPOSALS = record(optional={"version": whole_number(32), "proposals": list_of(_PROPOSAL)})

_CHECK = record(
    {
        "ts": whole_number(64),
        "verdict": one_of("ok", "failed"),
        **dict.fromkeys(("entity_hash", "actor", "role"), _FILLED),
    },
    {
        **dict.fromkeys(("method", "identity", "schema_ref", "renamed_from"), MAYBE_STRING),
        "observed_at": nullable(whole_number(64)),
        "carried_from": nullable(record({"hash": STRING, "reason": STRING})),
        "independence": nullable(one_of("confirmed_independent", "self_checked", "unconfirmable")),
        "origin": nullable(one_of("first-party", "third-party")),
    },
)


def checks(members: Container[str]) -> Shape:
    """The sealed check records of an archive with these members."""

    def of_entity(value: Any, keys: Keys) -> Iterator[Misfit]:
        if f"{keys[-1]}.md" not in members:
            yield Misfit(keys, f"the archive has no entity {quote(str(keys[-1]))}", "remove its records")
        yield from map_of(of_kind)(value, keys)

    def of_kind(value: Any, keys: Keys) -> Iterator[Misfit]:
        if not re.fullmatch(CHECK_KIND_PATTERN, str(keys[-1])):
            help = "use `verification`, `conformance`, or a name that starts with `x-`"
            yield Misfit(keys, f"{quote(str(keys[-1]))} is not a kind of check", help)
        yield from _CHECK(value, keys)

    return record({"version": one_of(1)}, {"entities": map_of(of_entity)})
