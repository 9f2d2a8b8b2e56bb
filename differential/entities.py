"""Compares memlint with the engine on random entities: their parse, their findings, and what a rewrite loses."""

import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any

from differential import engine
from differential.entity_mutations import MARKER
from differential.entity_samples import build
from memlint.checks.table import LOAD_WARNINGS
from memlint.core.findings import Finding
from memlint.core.words import words
from memlint.entity.nodes import dropped_spans
from memlint.entity.parse import stored_text
from memlint.entity.tree import Tree
from memlint.graph.fates import dropped_rows
from memlint.graph.graph import Graph, Node
from memlint.project.inspector import open_entities
from memlint.project.project import Project
from memlint.schema import builtin
from memlint.sources.disk import Disk, resolve
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions

_BATCH = 1500
_NOT_EXPORTED = r"type|id|mem|_.*"
# The details that tell one finding of a code from another.
_LONGEST_PATH = 50
_KEYS = {
    "ABSORBED_SECTION": ("heading",),
    "AMBIGUOUS_DESCRIPTION_DELIMITER": ("rel_type", "target", "trailing"),
    "CONSTRAINT_UNSATISFIED": ("kind", "field", "colliding", "tainted_by", "path", "state", "unchecked", "related"),
    "CROSS_MEM_EDGE_UNGRANTED": ("rel_type", "target_id"),
    "DANGLING_LINK_NOT_RELATED": ("target_id",),
    "DANGLING_LINK_TARGET_MISSING": ("target_id",),
    "DANGLING_RELATION_TARGET_MISSING": ("target_id",),
    "DESCRIPTION_NOT_PERMITTED": ("rel_type", "target"),
    "DUPLICATE_SECTION_HEADING": ("section_key", "heading", "occurrences"),
    "INVALID_ENUM_VALUE": ("field", "value"),
    "INVALID_FIELD_VALUE": ("field", "value"),
    "MISSING_REQUIRED_DESCRIPTION": ("rel_type", "target"),
    "MISSING_REQUIRED_OUTGOING": ("relationships",),
    "MISSING_REQUIRED_SECTION": ("missing_count",),
    "PARSED_RELATION_INVALID": ("rel_type", "target", "reason", "origin", "recovery"),
    "REQUIRED_FIELD_UNSET": ("field",),
    "SECTION_FORMAT_VIOLATION": ("kind", "section", "failed_at", "line"),
    "SIGNAL_WARN": ("name", "value", "contributors"),
    "SUSPICIOUS_NESTED_PREFIX": ("resolved_id", "section", "candidate_target", "prefix_mounted"),
    "UNKNOWN_ENTITY_TYPE": ("name", "suggestion"),
    "UNKNOWN_METADATA_FIELD": ("key",),
}
# A fault of these rules can cause further findings of the engine in the same entity, which memlint holds back.
_CAUSES = {
    *("dropped-text", "duplicate-heading", "escaped-link", "malformed-front-matter", "malformed-heading"),
    *("malformed-row", "merge-conflict", "misplaced-row", "misread-field", "unreadable-file", "unterminated-fence"),
    *("ambiguous-delimiter", "unknown-type", "unknown-field"),
}

Key = tuple[str, str]


def run(count: int, seed: int) -> list[str]:
    """The disagreements. Each batch takes the next three built-in schemas."""
    random, pins, found = Random(seed), builtin.pins(), []
    for batch in range(-(-count // _BATCH)):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(resolve(folder), "workspace")
            chosen = [pins[(3 * (seed + batch) + offset) % len(pins)] for offset in range(3)]
            undamaged = build(root, random, min(count, _BATCH), chosen, damage=random.choice([0.2, 0.9]))
            found += _compare(root, undamaged)
    return found


def _compare(root: Path, undamaged: set[str]) -> Iterator[str]:
    [target] = discover([str(root)], Disk(), LoadOptions())
    project = Project(target.workspace, cache=False)
    graph, findings = project.graph, project.findings()
    trees = dict(open_entities(list(graph.nodes.values())))
    ours: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        ours[finding.entity].append(finding)
    reported = list(engine.health(root))
    theirs: dict[str | None, list[tuple[str, engine.Json]]] = defaultdict(list)
    for code, id, details in reported:
        theirs[id].append((code, details))
    parsed = engine.entities(root)
    yield from _workspace_faults(graph, findings, reported)
    engine.rewrite(root)
    for node, tree in trees.items():
        if not tree:
            continue
        faults = list(_finding_faults(node, graph, ours[node.id], theirs[node.id]))
        if not node.mem.read_only:
            faults += _parse_faults(node, graph, tree, parsed[node.id])
            faults += _loss_faults(node, graph, tree, ours[node.id])
        if node.id in undamaged:
            faults += [f"false alarm: {one.rule}" for one in ours[node.id] if not one.code and one.severity != "note"]
        yield from (f"{fault}\n    {node.id} ({node.mem.schema.pin}): {tree.text!r}" for fault in faults)


def _workspace_faults(
    graph: Graph, findings: list[Finding], reported: list[tuple[str, str | None, engine.Json]]
) -> Iterator[str]:
    refused = {node.location for node in graph.nodes.values() if node.summary.state == "refused"}
    for path in refused ^ {details["file"] for code, _, details in reported if code == "LOAD_ERROR"}:
        yield f"load error on one side only: {Path(path).read_bytes()!r}"
    stubs = {id: details["referrers"] for code, id, details in reported if code == "UNRESOLVED_STUB"}
    stale = {(one["entity"], one["condition"]) for code, _, one in reported if code == "STALE_ACKNOWLEDGEMENT"}
    for finding in findings:
        details = finding.details
        if finding.code == "UNRESOLVED_STUB" and details["target_id"] not in stubs:
            yield f"false stub: {details}"
        if finding.code == "STALE_ACKNOWLEDGEMENT" and (details["entity"], details["condition"]) not in stale:
            yield f"false stale acknowledgement: {details}"
    named = {one.details.get(key) for one in findings for key in ("target_id", "target", "resolved_id")}
    for id, referrers in stubs.items():
        if referrers and id not in named and id not in graph.nodes and not _all_silent(referrers, graph):
            yield f"missed stub: {id} of {referrers}"
    found = {
        (one.details["entity"], one.details["condition"]) for one in findings if one.rule == "stale-acknowledgement"
    }
    faulty = {one.entity for one in findings if one.rule in _CAUSES or one.rule == "invalid-relation"}
    for entity, condition in stale - found:
        if entity not in faulty and not _all_silent([entity], graph) and not _points_at_refused(entity, graph):
            yield f"missed stale acknowledgement: {entity} {condition}"


def _all_silent(ids: Iterable[str], graph: Graph) -> bool:
    """Stray files and read-only mems are outside the promise."""
    return all(graph.nodes[id].mem.read_only or graph.nodes[id].summary.state == "stray" for id in ids)


def _points_at_refused(id: str, graph: Graph) -> bool:
    summary = graph.nodes[id].summary
    targets = [*summary.loose_links, *(target for _, target, _ in summary.rows)]
    return any(target in graph.nodes and not graph.loaded(target) for target in targets)


def _key(code: str, details: Mapping[str, Any]) -> Key:
    if code == "CONSTRAINT_UNSATISFIED" and (path := details.get("path")):
        # Of a long path, memlint gives the origin and the last steps.
        details = {**details, "path": [path[0], *path[1:][-_LONGEST_PATH:]]}
    return code, json.dumps([details.get(key) for key in _KEYS[code]], sort_keys=True)


def _finding_faults(
    node: Node, graph: Graph, ours: list[Finding], theirs: list[tuple[str, engine.Json]]
) -> Iterator[str]:
    mine = Counter(_key(one.code, one.details) for one in ours if one.code in _KEYS and one.code)
    engines = Counter(_key(code, details) for code, details in theirs if code in _KEYS)
    rules = {finding.rule for finding in ours}
    for key in mine.keys() - engines.keys():
        if key[0] != "CONSTRAINT_UNSATISFIED" or not _is_near_unread(node, key, graph):
            yield f"false alarm: {key}; the engine has {list(engines)}"
    for key in engines:
        if key[0] in LOAD_WARNINGS:
            # The engine warns once of a repeated heading, and memlint at each repeat.
            if mine[key] != engines[key] and not (mine[key] and key[0] == "DUPLICATE_SECTION_HEADING"):
                yield f"load warning: {key} {engines[key]} times, and memlint has {list(mine.items())}"
        elif key not in mine and not (node.mem.read_only or rules & _CAUSES or _is_held_back(node, key, ours, graph)):
            yield f"miss: {key}; memlint has {[(one.rule, one.details) for one in ours]}"


def _is_held_back(node: Node, key: Key, ours: list[Finding], graph: Graph) -> bool:
    """The cases of "one fault, one finding" in which the cause has an engine code too, or lies in another file."""
    code, (name, *_) = key[0], json.loads(key[1])
    if code.startswith("DANGLING"):
        named = {one.details.get(key) for one in ours for key in ("target", "resolved_id", "target_id")}
        return name == node.id or name in named or (name in graph.nodes and not graph.loaded(name))
    if code == "ABSORBED_SECTION":
        return any("unknown-section" in one.stands_for for one in ours)
    return code == "CONSTRAINT_UNSATISFIED" and _is_near_unread(node, key, graph)


def _is_near_unread(node: Node, key: Key, graph: Graph) -> bool:
    """Whether a constraint may turn on an entity that failed to load or is stray, or on origins past the limit."""
    kind = json.loads(key[1])[0]
    seen, frontier = {node.id}, [node.id]
    while frontier and kind in ("must_reach", "enum_from_neighbour", "transition_requires_checks"):
        if (other := graph.nodes.get(frontier.pop())) is None:
            continue
        if other.summary.state in ("refused", "stray"):
            return True
        frontier += [id for _, id, _ in other.summary.rows if id not in seen and not seen.add(id)]  # type: ignore[func-returns-value]
    return False


def _parse_faults(node: Node, graph: Graph, tree: Tree, theirs: engine.Json) -> Iterator[str]:
    parsed = tree.parsed
    title = tree.source(parsed.title)[2:].strip() if parsed.title else node.id.partition("--")[2].rpartition("/")[2]
    texts = {key: stored_text(tree.text, parsed, key) for key in parsed.layout.sections}
    edges = [(row["rel_type"], row["target"]) for row in theirs["relationships"]]
    pairs = {
        "title": (title, theirs["title"].strip()),
        "type": (parsed.type, theirs["entity_type"]),
        "fields": (
            {key: value for key, value in parsed.values.items() if not re.fullmatch(_NOT_EXPORTED, key)},
            theirs["metadata"],
        ),
        "sections": (_unclosed(texts), _unclosed(theirs["sections"])),
        "rows": (sorted(graph.edges(node)), sorted(edges)),
    }
    yield from (
        f"{name}: {mine!r}, and the engine has {engines!r}"
        for name, (mine, engines) in pairs.items()
        if mine != engines
    )


def _unclosed(sections: Mapping[str, str | None]) -> dict[str, str]:
    """Less the closers that the engine adds to a catch-all that ends inside a fence or an HTML block."""
    closers = r"(?:\n(?:`{3,}|~{3,}|-->|</pre>))+(?=\n\n## |\Z)"
    return {key: re.sub(closers, "", text) for key, text in sections.items() if text is not None}


def _loss_faults(node: Node, graph: Graph, tree: Tree, ours: list[Finding]) -> Iterator[str]:
    """The engine has rewritten the file by now. It passes over an entity whose type it does not know."""
    rewritten = Path(node.location).read_bytes().decode("utf-8-sig")
    if rewritten == tree.text:
        return
    lost = {word for word in words(tree.text) - words(rewritten) if re.fullmatch(MARKER, word)}
    if lost and not any(finding.severity == "error" or finding.dropped for finding in ours):
        yield f"lost in silence: {sorted(lost)}"
    predicted = {word for word in _dropped_words(node, graph, tree) if re.fullmatch(MARKER, word)}
    if predicted != lost and node.summary.state == "typed":
        yield f"loss: predicted {sorted(predicted)}, and the engine lost {sorted(lost)}"


def _dropped_words(node: Node, graph: Graph, tree: Tree) -> set[str]:
    """The words that memlint expects the engine to keep nowhere."""
    kept = list(tree.text)
    for start, end in [*dropped_spans(tree), *dropped_rows(tree, node, graph)]:
        kept[start:end] = " " * (end - start)
    return words(tree.text) - words("".join(kept))
