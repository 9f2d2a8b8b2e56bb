"""Every rule, with its default severity and the engine's names for what it finds. `rules/<name>.md` explains each."""

from typing import NamedTuple

from memlint.findings import Severity


class Rule(NamedTuple):
    name: str
    severity: Severity
    # The engine's codes that this rule's findings can carry.
    codes: tuple[str, ...] = ()


_RULES = (
    # What the engine warns about when it loads a mem.
    Rule("duplicate-heading", "error", ("DUPLICATE_SECTION_HEADING", "REPEATED_SECTION_HEADING")),
    Rule("ambiguous-delimiter", "error", ("AMBIGUOUS_DESCRIPTION_DELIMITER",)),
    Rule("invalid-relation", "error", ("PARSED_RELATION_INVALID",)),
    Rule("missing-description", "error", ("MISSING_REQUIRED_DESCRIPTION",)),
    Rule("forbidden-description", "error", ("DESCRIPTION_NOT_PERMITTED",)),
    Rule("nested-prefix", "error", ("SUSPICIOUS_NESTED_PREFIX",)),
    Rule("heading-roundtrip", "error", ("SCHEMA_HEADING_ROUNDTRIP_VIOLATION",)),
    Rule("pin-mismatch", "error", ("SCHEMA_PIN_MISMATCH",)),
    # What it loses or misreads, mostly without a word.
    Rule("dropped-text", "error"),
    Rule("malformed-row", "error"),
    Rule("misplaced-row", "error"),
    Rule("malformed-heading", "error"),
    Rule("malformed-front-matter", "error"),
    Rule("misread-field", "error"),
    Rule("escaped-link", "error"),
    Rule("hidden-structure", "warning"),
    Rule("merge-conflict", "error", ("LOAD_ERROR",)),
    Rule("unreadable-file", "error", ("LOAD_ERROR",)),
    Rule("unterminated-fence", "error", ("UNTERMINATED_FENCE",)),
    Rule("stray-file", "warning"),
    Rule("unlinkable-name", "warning"),
    Rule("missing-title", "warning"),
    Rule("empty-link", "warning"),
    Rule("duplicate-id", "error"),
    Rule("over-limit", "error"),
    # An entity against its type.
    Rule("unknown-type", "error", ("UNKNOWN_ENTITY_TYPE",)),
    Rule("unknown-field", "error", ("UNKNOWN_METADATA_FIELD", "UNDECLARED_METADATA_KEY")),
    Rule("missing-section", "error", ("MISSING_REQUIRED_SECTION",)),
    Rule("missing-field", "error", ("REQUIRED_FIELD_UNSET",)),
    Rule("invalid-value", "error", ("INVALID_ENUM_VALUE", "INVALID_FIELD_VALUE")),
    Rule("unknown-section", "warning", ("ABSORBED_SECTION",)),
    Rule("unknown-memory-kind", "warning"),
    # Links between entities.
    Rule("dangling-link", "error", ("DANGLING_LINK_TARGET_MISSING",)),
    Rule("dangling-relation", "error", ("UNRESOLVED_STUB", "DANGLING_RELATION_TARGET_MISSING")),
    Rule("unrelated-link", "error", ("DANGLING_LINK_NOT_RELATED",)),
    Rule("ungranted-relation", "error", ("CROSS_MEM_EDGE_UNGRANTED",)),
    # A schema's obligations. Each finding takes the grade that the schema gives it.
    Rule("missing-relation", "warning", ("MISSING_REQUIRED_OUTGOING",)),
    Rule("unmet-constraint", "warning", ("CONSTRAINT_UNSATISFIED",)),
    Rule("section-format", "error", ("SECTION_FORMAT_VIOLATION",)),
    Rule("signal", "warning", ("SIGNAL_WARN",)),
    Rule("stale-acknowledgement", "warning", ("STALE_ACKNOWLEDGEMENT",)),
    # Schema packages, workspaces and archives.
    Rule("invalid-schema", "error", ("SCHEMA_VALIDATION_FAILED",)),
    Rule(
        "unloadable-mem",
        "error",
        (
            "ARCHIVE_NOT_INSTALLED",
            "MEM_CONFIG_INCOMPLETE",
            "MEM_ERROR",
            "MOUNT_UNBACKED",
            "SCHEMA_LOAD_FAILED",
            "SCHEMA_NOT_FOUND",
        ),
    ),
    Rule(
        "invalid-workspace",
        "error",
        (
            "ANCHORS_SIDECAR_UNREADABLE",
            "DUPLICATE_MEM",
            "LEGACY_WORKSPACE_LAYOUT",
            "WORKSPACE_STORE_FORMAT_MISMATCH",
            "WORKSPACE_STORE_IO",
            "WORKSPACE_STORE_PARSE",
        ),
    ),
    Rule(
        "invalid-archive",
        "error",
        ("ARCHIVE_VALIDATION_FAILED", "EMBEDDED_SCHEMA_INVALID", "READ_MEM_SHADOWS_WRITABLE"),
    ),
    Rule(
        "schema-drift",
        "warning",
        ("SCHEMA_AUTHORING_SOURCE_MISSING", "SCHEMA_AUTHORING_SOURCE_DIVERGED", "SCHEMA_UNSTAMPED_SOURCE_ROT"),
    ),
    Rule("unignored-mem-repo", "warning", ("OUTER_REPO_NOT_IGNORING_MEM_REPO",)),
    # Advice.
    Rule("self-link", "note", ("SELF_LINK_IGNORED",)),
    Rule("duplicate-row", "note", ("DUPLICATE_RELATIONSHIP",)),
    Rule("undeclared-relation", "note", ("UNDECLARED_RELATIONSHIP_OPEN",)),
    Rule("heading-divergence", "note", ("SECTION_HEADING_DIVERGENCE",)),
    Rule("outdated-schema", "note", ("SCHEMA_GENERATIONS_BEHIND",)),
    Rule("engine-skew", "note", ("ENGINE_VERSION_SKEW",)),
    Rule("legacy-read-mems", "note", ("READ_MEMS_MIGRATED_TO_MOUNTS",)),
    Rule("unchecked-link", "note"),
)

RULES = {rule.name: rule for rule in _RULES}

# The warnings that the engine raises about an entity when it loads any mem. They are never held back.
LOAD_WARNINGS = (
    "AMBIGUOUS_DESCRIPTION_DELIMITER",
    "DESCRIPTION_NOT_PERMITTED",
    "DUPLICATE_SECTION_HEADING",
    "MISSING_REQUIRED_DESCRIPTION",
    "PARSED_RELATION_INVALID",
    "SUSPICIOUS_NESTED_PREFIX",
)
