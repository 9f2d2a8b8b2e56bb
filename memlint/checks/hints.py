"""The engine's names for faults: each `WarningHint` variant, and the names by which a user may call a rule."""

from collections.abc import Mapping
from typing import NamedTuple

from memlint.checks.table import RULES
from memlint.core.findings import quote
from memlint.core.suggest import nearest
from memlint.errors import UsageError


class Hint(NamedTuple):
    variant: str
    codes: tuple[str, ...]
    # The rule that finds the fault in files, or else the reason why none does.
    rule: str | None
    reason: str = ""


_COVERED = {
    "AmbiguousDescriptionDelimiter": ("AMBIGUOUS_DESCRIPTION_DELIMITER", "ambiguous-delimiter"),
    "AutoStubCreated": ("AUTO_STUB_CREATED", "dangling-relation"),
    "ConstraintUnsatisfied": ("CONSTRAINT_UNSATISFIED", "unmet-constraint"),
    "CrossMemTargetMemUncreated": ("CROSS_MEM_TARGET_MEM_UNCREATED", "dangling-relation"),
    "CrossSchemaLinkUndeclared": ("CROSS_SCHEMA_LINK_UNDECLARED", "unrelated-link"),
    "DuplicateRelationship": ("DUPLICATE_RELATIONSHIP", "duplicate-row"),
    "DuplicateSectionHeading": ("DUPLICATE_SECTION_HEADING", "duplicate-heading"),
    "EngineVersionSkew": ("ENGINE_VERSION_SKEW", "engine-skew"),
    "InlineWikiLinkAutoStubbed": ("INLINE_WIKI_LINK_AUTO_STUBBED", "dangling-link"),
    "MissingRequiredField": ("MISSING_REQUIRED_FIELD", "missing-field"),
    "MissingRequiredOutgoing": ("MISSING_REQUIRED_OUTGOING", "missing-relation"),
    "MissingRequiredSection": ("MISSING_REQUIRED_SECTION", "missing-section"),
    "MountUnbacked": ("MOUNT_UNBACKED", "unloadable-mem"),
    "OuterRepoNotIgnoringMemRepo": ("OUTER_REPO_NOT_IGNORING_MEM_REPO", "unignored-mem-repo"),
    "ParseDescriptionNotPermitted": ("DESCRIPTION_NOT_PERMITTED", "forbidden-description"),
    "ParseMissingRequiredDescription": ("MISSING_REQUIRED_DESCRIPTION", "missing-description"),
    "ParsedRelationInvalid": ("PARSED_RELATION_INVALID", "invalid-relation"),
    "ReadMemsMigratedToMounts": ("READ_MEMS_MIGRATED_TO_MOUNTS", "legacy-read-mems"),
    "SchemaAuthoringSourceDiverged": ("SCHEMA_AUTHORING_SOURCE_DIVERGED", "schema-drift"),
    "SchemaAuthoringSourceMissing": ("SCHEMA_AUTHORING_SOURCE_MISSING", "schema-drift"),
    "SchemaGenerationsBehind": ("SCHEMA_GENERATIONS_BEHIND", "outdated-schema"),
    "SchemaHeadingRoundtripViolation": ("SCHEMA_HEADING_ROUNDTRIP_VIOLATION", "heading-roundtrip"),
    "SchemaPinMismatch": ("SCHEMA_PIN_MISMATCH", "pin-mismatch"),
    "SchemaUnstampedSourceRot": ("SCHEMA_UNSTAMPED_SOURCE_ROT", "schema-drift"),
    "SectionHeadingDivergence": ("SECTION_HEADING_DIVERGENCE", "heading-divergence"),
    "SelfLinkIgnored": ("SELF_LINK_IGNORED", "self-link"),
    "SignalThresholdCrossed": ("SIGNAL_THRESHOLD_CROSSED", "signal"),
    "SuspiciousNestedPrefix": ("SUSPICIOUS_NESTED_PREFIX", "nested-prefix"),
    "UndeclaredRelationshipOpen": ("UNDECLARED_RELATIONSHIP_OPEN", "undeclared-relation"),
}

_UNCOVERED: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "it is about one write, and files do not record the call": {
        "ConfigWriteIntervened": ("CONFIG_WRITE_INTERVENED",),
        "DerivationBaselineRefreshed": ("DERIVATION_BASELINE_REFRESHED",),
        "IgnoredReadonlyField": ("IGNORED_READONLY_FIELD",),
        "NoSuchRelationship": ("NO_SUCH_RELATIONSHIP",),
        "NoteMissing": ("NOTE_MISSING",),
        "ResidualStubForReadOnlyReferrers": ("RESIDUAL_STUB_FOR_READONLY_REFERRERS",),
        "ShortIdResolved": ("SHORT_ID_RESOLVED",),
        "TitleNormalizedToSlugNoop": ("TITLE_NORMALIZED_TO_SLUG_NOOP",),
        "TitleTrimmed": ("TITLE_TRIMMED",),
        "UpdateNoop": ("UPDATE_NOOP",),
    },
    "it is about the arguments of a query": {
        "FieldNotFilterable": ("FIELD_NOT_FILTERABLE",),
        "FieldNotRangeFilterable": ("FIELD_NOT_RANGE_FILTERABLE",),
        "FilterValueMultiMember": ("FILTER_VALUE_MULTI_MEMBER",),
        "FilterValueNotInEnum": ("INVALID_ENUM_VALUE",),
        "LimitClamped": ("LIMIT_CLAMPED",),
        "NeighbourhoodCapped": ("NEIGHBOURHOOD_CAPPED",),
        "RangeFilterKeyMalformed": ("RANGE_FILTER_KEY_MALFORMED",),
        "SearchResultsTruncated": ("SEARCH_RESULTS_TRUNCATED",),
        "StubFilterExcludesAll": ("STUB_FILTER_EXCLUDES_ALL",),
        "UnknownFilterKey": ("UNKNOWN_FILTER_KEY", "FILTER_TYPE_SCOPED"),
        "UnknownIncludeKey": ("UNKNOWN_INCLUDE_KEY",),
        "UnknownRangeFilterField": ("UNKNOWN_RANGE_FILTER_FIELD", "RANGE_FILTER_TYPE_SCOPED"),
    },
    "it is about the state of a running engine": {
        "MemFilesNotDeleted": ("MEM_FILES_NOT_DELETED",),
        "MemReattachedAfterUnregister": ("MEM_REATTACHED_AFTER_UNREGISTER",),
        "MemReloaded": ("MEM_RELOADED",),
        "MemRosterChanged": ("MEM_ROSTER_CHANGED",),
        "SearchMemIndexUnavailable": ("SEARCH_MEM_INDEX_UNAVAILABLE",),
    },
    "it is true of every folder mem, however healthy": {
        "FolderMemProvenance": ("FOLDER_MEM_PROVENANCE",),
        "OutOfBandEditsUndetected": ("OUT_OF_BAND_EDITS_UNDETECTED",),
    },
    "a title that differs from its slug is healthy, and loses nothing": {
        "TitleCharsDroppedFromSlug": ("TITLE_CHARS_DROPPED_FROM_SLUG",),
    },
    "it is about anchors into sources outside the mem": {
        "UnanchoredMention": ("UNANCHORED_MENTION",),
    },
}

HINTS = (
    *(Hint(variant, (code,), rule) for variant, (code, rule) in _COVERED.items()),
    *(Hint(variant, codes, None, reason) for reason, group in _UNCOVERED.items() for variant, codes in group.items()),
)

_CODES = {code for rule in RULES.values() for code in rule.codes}
_HINTS_BY_NAME = {name: hint for hint in HINTS for name in (hint.variant, *hint.codes) if name not in _CODES}


def uncovered(name: str) -> str | None:
    """Why no rule reports a variant or its code; None for any other name."""
    hint = _HINTS_BY_NAME.get(name)
    return f"no rule reports `{name}`: {hint.reason}" if hint and not hint.rule else None


def selector(name: str) -> str:
    """The rule name or the code by which findings of this name are known. Raises UsageError if there is none."""
    if name in RULES or name in _CODES:
        return name
    hint = _HINTS_BY_NAME.get(name)
    if hint and hint.rule:
        # `health` reports some variants under another code than a write does, and findings carry that of `health`.
        return hint.codes[0] if hint.codes[0] in _CODES else hint.rule
    raise UsageError(uncovered(name) or _unknown(name))


def rules_of(name: str) -> list[str]:
    """The rules whose findings a name selects."""
    chosen = selector(name)
    return [rule.name for rule in RULES.values() if chosen == rule.name or chosen in rule.codes]


def _unknown(name: str) -> str:
    names = {known.lower(): known for known in (*RULES, *sorted(_CODES), *_HINTS_BY_NAME)}
    near = names.get(name.lower()) or names.get(nearest(name.lower()[:100], names) or "")
    advice = f"did you mean `{near}`?" if near else "`memlint explain` lists them"
    return f"no rule or code is named {quote(name)}; {advice}"
