"""The entities of a workspace, and which of their rows the engine keeps as edges."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from memlint.core.lazy import lazy
from memlint.entity import ids
from memlint.graph.cycles import Cycle, Edge, back_edges
from memlint.graph.summary import BLANK, Summary, unpack
from memlint.schema.model import Relation, Schema
from memlint.workspace.model import SKIPPED, Mem, Workspace

if TYPE_CHECKING:
    from memlint.entity.copies import Copy

# Past this many entities, one search of the whole graph is cheaper than a search after each of many changes.
_MOST_FOLLOWED = 500


class Node:
    """One entity file."""

    def __init__(self, id: str, mem: Mem, path: str, summary: Summary) -> None:
        self.id = id
        self.mem = mem
        self.path = path
        self.summary = summary

    @property
    def location(self) -> str:
        return self.mem.source.location(self.path)


class _PackedNode(Node):
    """A run that finds its results in the cache looks at few summaries, so each is unpacked on first use."""

    def __init__(self, id: str, mem: Mem, path: str, packed: bytes) -> None:
        self.id = id
        self.mem = mem
        self.path = path
        self._packed = packed

    @lazy
    def summary(self) -> Summary:
        return unpack(self._packed)


class Verdict(NamedTuple):
    """What the schemas make of a row, cycles aside."""

    # The engine's reason to drop it, if it has one.
    reason: str | None
    # The definition that applies. An undeclared type has none, which an open schema allows.
    relation: Relation | None
    # The definitions that were searched.
    vocabulary: dict[str, Relation]

    @property
    def description(self) -> str:
        """Whether a description is `forbidden`, `optional` or `required`."""
        return self.relation.per_edge_description if self.relation else "optional"


class Graph:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.mems = {mem.name: mem for mem in workspace.mems}
        # Every file but the blank ones. Of two files with one id, the engine keeps the later.
        self.nodes: dict[str, Node] = {}
        self.shadowed: list[Node] = []
        # The ids that the blank files would have.
        self.blank: set[str] = set()
        # The reverse index, built when it is first needed and then kept up to date.
        self._referrers: dict[str, set[str]] | None = None
        self._verdicts: dict[tuple[str, ...], Verdict] = {}
        self._allowed: dict[tuple[str | bool, ...], list[str]] = {}

    def add(self, mem: Mem, paths: Iterable[str], packed: Iterable[bytes]) -> None:
        """Files come in the order in which the engine loads them."""
        for path, summary in zip(paths, packed, strict=True):
            id = ids.entity_id(mem.name, path)
            if summary == BLANK:
                self.blank.add(id)
            else:
                self._put(_PackedNode(id, mem, path, summary))

    def _put(self, node: Node) -> None:
        if node.id in self.nodes:
            self.shadowed.append(self.nodes[node.id])
        self.nodes[node.id] = node

    def replace(self, mem: Mem, path: str, summary: Summary | None) -> tuple[str, Node | None, Node | None]:
        """Change or remove a file. Returns its id, and that id's node before and after."""
        id = ids.entity_id(mem.name, path)
        old = self.nodes.pop(id, None)
        files = {node.path: node.summary for node in (*self.shadowed, old) if node and node.id == id}
        self.shadowed = [node for node in self.shadowed if node.id != id]
        self.blank.discard(id)
        for name, content in sorted({**files, path: summary}.items()):
            if content and content.state == "blank":
                self.blank.add(id)
            elif content:
                self._put(Node(id, mem, name, content))
        new = self.nodes.get(id)
        if self._referrers is not None:
            for target in old.summary.targets if old else ():
                self._referrers[target].discard(id)
            for target in new.summary.targets if new else ():
                self._referrers.setdefault(target, set()).add(id)
        return id, old, new

    def node_at(self, mem: Mem, path: str) -> Node | None:
        node = self.nodes.get(ids.entity_id(mem.name, path))
        return node if node and node.path == path else None

    def referrers(self, targets: Iterable[str]) -> set[str]:
        """The entities with a row or a link that names one of the targets. An entity's links to itself are left out."""
        if self._referrers is None:
            self._referrers = {}
            for id, node in self.nodes.items():
                for target in node.summary.targets:
                    self._referrers.setdefault(target, set()).add(id)
        return {id for target in targets for id in self._referrers.get(target, ())}

    def loaded(self, id: str) -> Node | None:
        """The entity, unless the engine has at most a stub of it."""
        node = self.nodes.get(id)
        return node if node and node.summary.state != "refused" else None

    def is_unchecked(self, id: str) -> bool:
        """Whether the id lies in a mem that may exist, and that memlint has not read."""
        mem = ids.mem_of(id)
        if mem in self.mems:
            return False
        return self.workspace.absent.get(mem) == SKIPPED or (self.workspace.bare and ids.is_mem_name(mem))

    def is_missing(self, id: str) -> bool:
        """Whether there is surely no such file. One that fails to load is a fault of its own, not its referrers'."""
        return id not in self.nodes and ids.mem_of(id) not in self.workspace.absent and not self.is_unchecked(id)

    def is_granted(self, node: Node, target: str) -> bool:
        mem, grants = ids.mem_of(target), node.mem.grants
        return grants is None or mem in grants or mem == node.mem.name or mem not in self.mems

    def verdict(self, node: Node, rel_type: str, target: str) -> Verdict:
        mem, _, path = target.partition("--")
        if not ids.is_linkable(path):
            return Verdict("grammar", None, {})
        other = self.nodes.get(target)
        key = (node.mem.name, node.summary.type, rel_type, mem, other.summary.type if other else "")
        if not (verdict := self._verdicts.get(key)):
            other_schema = self.mems[mem].schema if mem in self.mems else node.mem.schema
            verdict = _judge(node.mem.schema, key[1], rel_type, other_schema, key[4])
            # Which vocabulary applies depends on the schema of the other mem, so without it any may.
            if verdict.reason and self.is_unchecked(target):
                verdict = _benefit_of_doubt(node.mem.schema, rel_type) or verdict
            self._verdicts[key] = verdict
        return verdict

    def allowed_types(self, node: Node, target: str) -> list[str]:
        """The relation types that the entity may write to the target, sorted."""
        names = self.verdict(node, "", target).vocabulary
        if not names:
            return []
        other, mem = self.nodes.get(target), ids.mem_of(target)
        # Of a mem that is not loaded, it matters only whether it may exist.
        place = mem if mem in self.mems else self.is_unchecked(target)
        key = (node.mem.name, node.summary.type, place, other.summary.type if other else "")
        if key not in self._allowed:
            allowed = (name for name in names if name != "_default" and not self.verdict(node, name, target).reason)
            self._allowed[key] = sorted(allowed)
        return self._allowed[key]

    def copy_at(self, node: Node) -> "Copy | None":
        """What a file is a copy of, if a tool has left it behind."""
        path = ids.path_of(node.id)
        if not is_odd_path(path):
            return None
        from memlint.entity.copies import copy_at

        copy = copy_at(path)
        is_alone = copy and copy.kind == "numbered" and f"{node.mem.name}--{copy.origin}" not in self.nodes
        return None if is_alone else copy

    def keeps(self, node: Node, rel_type: str, target: str) -> bool:
        """Whether a row survives loading."""
        closes_a_cycle = (target, rel_type) in self.cycles.get(node.id, ())
        return not closes_a_cycle and not self.verdict(node, rel_type, target).reason

    def edges(self, node: Node) -> list[tuple[str, str]]:
        """The type and target of each row that survives loading, repeats included."""
        return [(rel_type, target) for rel_type, target, _ in node.summary.rows if self.keeps(node, rel_type, target)]

    @cached_property
    def cycles(self) -> dict[str, dict[Edge, Cycle]]:
        """By source, the edges that the engine drops to break a cycle."""
        # Most graphs have no cycle even among all the rows that are written, and then no row need be judged.
        if not self._back_edges(lambda node, rel_type, target: True):
            return {}
        return self._back_edges(lambda node, rel_type, target: not self.verdict(node, rel_type, target).reason)

    def _back_edges(self, is_edge: Callable[[Node, str, str], bool]) -> dict[str, dict[Edge, Cycle]]:
        spaces = {mem.name: acyclic_spaces(mem.schema) for mem in self.workspace.mems}
        edges: dict[tuple[str, ...], dict[str, list[Edge]]] = {}
        for id, node in self.nodes.items():
            spaces_of_type = spaces[node.mem.name]
            for rel_type, target, _ in node.summary.rows:
                if rel_type in spaces_of_type and is_edge(node, rel_type, target):
                    for space in spaces_of_type[rel_type]:
                        edges.setdefault(space, {}).setdefault(id, []).append((target, rel_type))
        found: dict[str, dict[Edge, Cycle]] = {}
        for space in sorted(edges):
            for source, edge, cycle in back_edges(edges[space]):
                found.setdefault(source, {}).setdefault(edge, cycle)
        return found

    def review_cycles(self, id: str) -> None:
        """After a change to one entity. In a graph that had no cycle, a new one must pass through that entity."""
        had_none = vars(self).get("cycles") == {}
        if not had_none or self._may_lie_on_a_cycle(id):
            self.forget("cycles")

    def _may_lie_on_a_cycle(self, id: str) -> bool:
        spaces = {name: acyclic_spaces(mem.schema) for name, mem in self.mems.items()}
        reached: set[str] = set()
        pending = [id]
        while pending and id not in reached and len(reached) < _MOST_FOLLOWED:
            if node := self.nodes.get(pending.pop()):
                targets = {target for rel_type, target, _ in node.summary.rows if rel_type in spaces[node.mem.name]}
                pending += targets - reached
                reached |= targets
        return id in reached or bool(pending)

    def acyclic_rows(self, mem: Mem, summary: Summary) -> set[tuple[str, str]]:
        """The rows that bear on `cycles`."""
        spaces = acyclic_spaces(mem.schema)
        return {(rel_type, target) for rel_type, target, _ in summary.rows if rel_type in spaces}

    @cached_property
    def stub_referrers(self) -> dict[str, list[str]]:
        """For each target that has no entity, the source of each edge to it."""
        loaded = {id for id, node in self.nodes.items() if node.summary.state != "refused"}
        pairs = [(node, row[1]) for node in self.nodes.values() for row in node.summary.rows if row[1] not in loaded]
        found: dict[str, list[str]] = {target: [] for _, target in pairs}
        for node in {node for node, _ in pairs}:
            for _, target in {edge for edge in self.edges(node) if edge[1] in found}:
                found[target].append(node.id)
        return {target: sorted(sources) for target, sources in found.items()}

    @cached_property
    def first_unchecked(self) -> set[str]:
        """The first entity, if any, with a row or a link into a mem that was not read."""
        if self.workspace.bare or SKIPPED in self.workspace.absent.values():
            own = tuple(f"{name}--" for name in self.mems)
            for id, node in sorted(self.nodes.items()):
                for target in (*node.summary.loose_links, *[row[1] for row in node.summary.rows]):
                    if not target.startswith(own) and not node.mem.read_only and self.is_unchecked(target):
                        return {id}
        return set()

    def forget(self, *derived: str) -> None:
        """Have the named properties worked out again, after a change to the nodes."""
        for name in derived:
            vars(self).pop(name, None)


def is_odd_path(path: str) -> bool:
    """Whether a file may be misnamed, or a tool's copy. Only Logseq's names for a copy can be linked to."""
    return not ids.is_linkable(path) or "logseq/" in path


def fits(relation: Relation, source_type: str, target_type: str) -> bool:
    """Whether the relation may join entities of these types. A stub has no type, and passes as a target."""
    fits_target = not (relation.target_types and target_type) or target_type in relation.target_types
    return fits_target and (not relation.source_types or source_type in relation.source_types)


def _judge(schema: Schema, source_type: str, rel_type: str, other: Schema, target_type: str) -> Verdict:
    crosses = other.name != schema.name
    vocabulary, unknown = (
        schema.relations,
        "unknown_rel_type" if schema.manifest.relationships.mode == "strict" else None,
    )
    if crosses:
        entries = {entry.to_schema: entry.definitions for entry in schema.manifest.cross_mem_relationships}
        definitions = [*entries.get(other.name, ()), *entries.get("*", ())]
        vocabulary = {relation.name: relation for relation in reversed(definitions)}
        unknown = "cross_mem_shape" if other.name in entries else "cross_mem_not_declared"
    if not (relation := vocabulary.get(rel_type)):
        return Verdict(unknown, None, vocabulary)
    if fits(relation, source_type, target_type):
        return Verdict(None, relation, vocabulary)
    return Verdict("cross_mem_shape" if crosses else "shape", relation, vocabulary)


def _benefit_of_doubt(schema: Schema, rel_type: str) -> Verdict | None:
    for entry in schema.manifest.cross_mem_relationships:
        if relation := next((one for one in entry.definitions if one.name == rel_type), None):
            return Verdict(None, relation, {})
    return None


@lru_cache(maxsize=64)
def acyclic_spaces(schema: Schema) -> dict[str, list[tuple[str, ...]]]:
    """For each relation type, the sets of types within which it may close no cycle."""
    relationships = schema.manifest.relationships
    spaces: dict[str, list[tuple[str, ...]]] = {}
    for space in [*((one.name,) for one in relationships.definitions if one.acyclic), *relationships.acyclic_sets]:
        for name in space:
            spaces.setdefault(name, []).append(space)
    return spaces
