"""Every rule: where its function is, how grave it is, and the engine's names for what it finds.

`rules/<name>.md` explains each. A module is imported only when one of its rules has to run.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Literal, NamedTuple

from memlint.core import limits
from memlint.core.findings import Fault, Finding, Severity
from memlint.markdown.size import refuse_if_too_many_faults

# A scope is a package below `checks`, and says what a rule can see.
Scope = Literal["file", "graph", "schema", "workspace", "archive", "ledger", "anchors", "history"]
Check = Callable[..., Iterable[Fault]]


class Rule(NamedTuple):
    name: str
    severity: Severity
    # The modules below `checks` that have a function of the rule's name, at most one in each scope.
    modules: tuple[str, ...]
    # The engine's codes that this rule's findings can carry.
    codes: tuple[str, ...] = ()
    # In the file scope it reports only what the parser marks as damage, so a sound file need not be shown to it.
    needs_damage: bool = False
    # In the graph scope: the function of `graph/suspects.py` that tells from summaries which entities may be at fault.
    # Without one the rule sees every entity, which is slow and never wrong.
    suspects: str | None = None
    # It is about the file as a whole, and so applies to a stray file or a tool's copy too.
    about_the_file: bool = False
    # The file may not have loaded, so nothing is known of its entity.
    unread_file: bool = False
    # It is about a whole mem, and yet never keeps the mem from loading.
    mem_loads: bool = False

    def finding(self, fault: Fault) -> Finding:
        return Finding(fault.place, self.name, fault.severity or self.severity, *fault[2:])

    def check(self, scope: Scope) -> Check:
        [module] = [module for module in self.modules if module.startswith(f"{scope}.")]
        function: Check = getattr(import_module(f"memlint.checks.{module}"), self.name.replace("-", "_"))
        return function


_RULES = (
    # What the engine warns about when it loads a mem.
    Rule(
        "duplicate-heading",
        "error",
        ("file.sections",),
        ("DUPLICATE_SECTION_HEADING", "REPEATED_SECTION_HEADING"),
        needs_damage=True,
    ),
    Rule(
        "ambiguous-delimiter",
        "error",
        ("graph.descriptions",),
        ("AMBIGUOUS_DESCRIPTION_DELIMITER",),
        suspects="odd_references",
    ),
    Rule("invalid-relation", "error", ("graph.relations",), ("PARSED_RELATION_INVALID",), suspects="odd_references"),
    Rule(
        "missing-description",
        "error",
        ("graph.descriptions",),
        ("MISSING_REQUIRED_DESCRIPTION",),
        suspects="odd_references",
    ),
    Rule(
        "forbidden-description",
        "error",
        ("graph.descriptions",),
        ("DESCRIPTION_NOT_PERMITTED",),
        suspects="odd_references",
    ),
    Rule("nested-prefix", "error", ("graph.links",), ("SUSPICIOUS_NESTED_PREFIX",), suspects="odd_references"),
    Rule("heading-roundtrip", "error", ("schema.packages",), ("SCHEMA_HEADING_ROUNDTRIP_VIOLATION",), mem_loads=True),
    Rule("pin-mismatch", "error", ("workspace.mounts",), ("SCHEMA_PIN_MISMATCH",), mem_loads=True),
    # What it loses or misreads, mostly without a word.
    Rule("dropped-text", "error", ("file.dropped", "archive.install"), needs_damage=True),
    Rule("malformed-row", "error", ("file.rows",), needs_damage=True),
    Rule("misplaced-row", "error", ("file.rows",), needs_damage=True),
    Rule("malformed-heading", "error", ("file.headings",), needs_damage=True),
    Rule("malformed-front-matter", "error", ("file.front_matter",), needs_damage=True),
    Rule("misread-field", "error", ("file.misread",), needs_damage=True),
    Rule("escaped-link", "error", ("file.rows", "graph.escapes"), needs_damage=True, suspects="odd_references"),
    Rule("hidden-structure", "warning", ("file.hidden",), needs_damage=True),
    Rule(
        "merge-conflict",
        "error",
        ("file.conflicts", "ledger.files", "history.conflicts"),
        ("LOAD_ERROR",),
        needs_damage=True,
        unread_file=True,
    ),
    Rule("lost-in-merge", "error", ("history.losses",)),
    Rule("unreadable-file", "error", ("file.readable",), ("LOAD_ERROR",), needs_damage=True, unread_file=True),
    Rule("unterminated-fence", "error", ("file.hidden",), ("UNTERMINATED_FENCE",), needs_damage=True),
    Rule("stray-file", "error", ("graph.files",), suspects="odd_files", about_the_file=True),
    Rule("stray-copy", "warning", ("graph.files",), suspects="odd_files", about_the_file=True),
    Rule("unlinkable-name", "warning", ("graph.names",), suspects="odd_files"),
    Rule("missing-title", "warning", ("file.headings",), needs_damage=True),
    Rule("empty-link", "warning", ("file.names",)),
    Rule("duplicate-id", "error", ("graph.files",), suspects="odd_files", about_the_file=True),
    Rule(
        "over-limit",
        "error",
        ("file.readable", "schema.packages", "ledger.files", "history.unchecked"),
        needs_damage=True,
        unread_file=True,
    ),
    # An entity against its type.
    Rule("unknown-type", "error", ("file.fields",), ("UNKNOWN_ENTITY_TYPE",), needs_damage=True),
    Rule(
        "unknown-field",
        "error",
        ("file.fields",),
        ("UNKNOWN_METADATA_FIELD", "UNDECLARED_METADATA_KEY"),
        needs_damage=True,
    ),
    Rule("missing-section", "error", ("file.sections",), ("MISSING_REQUIRED_SECTION",), needs_damage=True),
    Rule("missing-field", "error", ("file.fields",), ("REQUIRED_FIELD_UNSET",), needs_damage=True),
    Rule("invalid-value", "error", ("file.fields",), ("INVALID_ENUM_VALUE", "INVALID_FIELD_VALUE"), needs_damage=True),
    Rule("unknown-section", "warning", ("file.sections",), ("ABSORBED_SECTION",), needs_damage=True),
    Rule("unknown-memory-kind", "warning", ("file.names",)),
    # Links between entities.
    Rule("dangling-link", "error", ("graph.links",), ("DANGLING_LINK_TARGET_MISSING",), suspects="odd_references"),
    Rule(
        "dangling-relation",
        "error",
        ("graph.links",),
        ("UNRESOLVED_STUB", "DANGLING_RELATION_TARGET_MISSING"),
        suspects="odd_references",
    ),
    Rule("rebound-link", "error", ("history.moves",)),
    Rule("stranded-anchor", "warning", ("anchors.entities",)),
    Rule("unrelated-link", "error", ("graph.links",), ("DANGLING_LINK_NOT_RELATED",), suspects="odd_references"),
    Rule("ungranted-relation", "error", ("graph.relations",), ("CROSS_MEM_EDGE_UNGRANTED",), suspects="odd_references"),
    # A schema's obligations. Each finding takes the grade that the schema gives it.
    Rule("missing-relation", "warning", ("graph.obligations",), ("MISSING_REQUIRED_OUTGOING",), suspects="in_breach"),
    Rule("unmet-constraint", "warning", ("graph.obligations",), ("CONSTRAINT_UNSATISFIED",), suspects="in_breach"),
    Rule("section-format", "error", ("file.formats",), ("SECTION_FORMAT_VIOLATION",)),
    Rule("signal", "warning", ("graph.obligations",), ("SIGNAL_WARN",), suspects="in_breach"),
    Rule("stale-acknowledgement", "warning", ("ledger.acknowledgements",), ("STALE_ACKNOWLEDGEMENT",)),
    # Schema packages, workspaces and archives.
    Rule("invalid-schema", "error", ("schema.packages",), ("SCHEMA_VALIDATION_FAILED",)),
    Rule(
        "unloadable-mem",
        "error",
        ("workspace.mounts", "archive.install"),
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
        ("workspace.files",),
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
        ("archive.install",),
        ("ARCHIVE_VALIDATION_FAILED", "EMBEDDED_SCHEMA_INVALID", "READ_MEM_SHADOWS_WRITABLE"),
    ),
    Rule(
        "schema-drift",
        "warning",
        ("schema.drift",),
        ("SCHEMA_AUTHORING_SOURCE_MISSING", "SCHEMA_AUTHORING_SOURCE_DIVERGED", "SCHEMA_UNSTAMPED_SOURCE_ROT"),
    ),
    Rule("unignored-mem-repo", "warning", ("workspace.files",), ("OUTER_REPO_NOT_IGNORING_MEM_REPO",)),
    # Advice.
    Rule("missing-date", "note", ("file.names",)),
    Rule("empty-field", "note", ("file.names",)),
    Rule("self-link", "note", ("file.names",), ("SELF_LINK_IGNORED",)),
    Rule("duplicate-row", "note", ("file.names",), ("DUPLICATE_RELATIONSHIP",)),
    Rule(
        "undeclared-relation",
        "note",
        ("graph.relations",),
        ("UNDECLARED_RELATIONSHIP_OPEN",),
        suspects="odd_references",
    ),
    Rule("heading-divergence", "note", ("file.sections",), ("SECTION_HEADING_DIVERGENCE",), needs_damage=True),
    Rule("outdated-schema", "note", ("workspace.mounts",), ("SCHEMA_GENERATIONS_BEHIND",)),
    Rule("migration-under-way", "note", ("workspace.migration",)),
    Rule("engine-skew", "note", ("workspace.mounts",), ("ENGINE_VERSION_SKEW",)),
    Rule("legacy-read-mems", "note", ("workspace.files",), ("READ_MEMS_MIGRATED_TO_MOUNTS",)),
    Rule("unchecked-link", "note", ("graph.links",), suspects="first_unchecked"),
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


@cache
def rules_in(scope: Scope) -> list[Rule]:
    return [rule for rule in _RULES if any(module.startswith(f"{scope}.") for module in rule.modules)]


def run(rules: Iterable[Rule], scope: Scope, *inputs: object) -> list[Finding]:
    """The findings of some rules. They share no state, so their order does not matter."""
    return list(_findings(rules, scope, *inputs))


def run_on_entity(rules: Iterable[Rule], scope: Scope, *inputs: object) -> list[Finding]:
    """The same, but it stops with `TooDeepError` at more findings than one entity may have."""
    found = list(islice(_findings(rules, scope, *inputs), limits.FINDINGS_IN_A_FILE + 1))
    refuse_if_too_many_faults(len(found))
    return found


def _findings(rules: Iterable[Rule], scope: Scope, *inputs: object) -> Iterator[Finding]:
    return (rule.finding(fault) for rule in rules for fault in _check(rule, scope)(*inputs))


_check = cache(Rule.check)
