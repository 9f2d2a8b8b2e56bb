"""Telling from summaries alone which entities may have a graph finding. Only those are parsed again."""

from collections.abc import Container, Iterable, Sequence

from memlint.checks.table import LOAD_WARNINGS, Rule, rules_in
from memlint.entity import ids
from memlint.graph.graph import Graph, Node, is_odd_path


def suspects(nodes: Sequence[Node], graph: Graph, breached: Container[str]) -> set[str]:
    """The ids of the nodes that any graph rule wants to see. `breached` are those that miss an obligation."""
    tests = {rule.suspects for rule in rules_in("graph")}
    if None in tests:
        return {node.id for node in nodes}
    return {node.id for test in tests for node in globals()[str(test)](nodes, graph, breached)}


def rules_for(node: Node, graph: Graph, breached: Container[str]) -> list[Rule]:
    """The graph rules that want to see a node. Of two files with one id, all see the one that is shadowed."""
    rules = rules_in("graph")
    if node.mem.read_only:
        # No other finding of a read-only mem is passed on.
        rules = [rule for rule in rules if any(code in LOAD_WARNINGS for code in rule.codes)]
    if graph.nodes.get(node.id) is not node:
        return rules
    tests = {rule.suspects for rule in rules}
    met = {test for test in tests if test is None or any(globals()[test]([node], graph, breached))}
    return [rule for rule in rules if rule.suspects in met]


def in_breach(nodes: Sequence[Node], graph: Graph, breached: Container[str]) -> Iterable[Node]:
    return (node for node in nodes if node.id in breached) if breached else ()


def odd_files(nodes: Sequence[Node], graph: Graph, breached: Container[str]) -> Iterable[Node]:
    """Stray files, and those whose name no row can point at or that may be a tool's copy."""
    # Sound paths are still sound when they are joined, and one test is quicker than many.
    if not is_odd_path("/".join([ids.path_of(node.id) for node in nodes])):
        return [node for node in nodes if node.summary.state == "stray"]
    return [node for node in nodes if node.summary.state == "stray" or is_odd_path(ids.path_of(node.id))]


def first_unchecked(nodes: Sequence[Node], graph: Graph, breached: Container[str]) -> Iterable[Node]:
    return (node for node in nodes if node.id in graph.first_unchecked) if graph.first_unchecked else ()


def odd_references(nodes: Sequence[Node], graph: Graph, breached: Container[str]) -> Iterable[Node]:
    """The nodes with a row or a link that is not plainly sound."""
    cycles = graph.cycles
    # Rows of one type between entities of the same mems and types get the same verdict.
    sound: set[tuple[str, str, str, bool, str, str]] = set()
    find = graph.nodes.get
    for node in nodes:
        summary, mem = node.summary, node.mem.name
        loose = summary.loose_links
        if (
            summary.in_doubt
            or node.id in cycles
            or (loose and not all(_is_beyond_reach(target, node, graph) for target in loose))
        ):
            yield node
            continue
        for rel_type, target, described in summary.rows:
            other = find(target)
            if other is None or not other.summary.type:
                if _is_sound(node, rel_type, target, described, graph) and _is_beyond_reach(target, node, graph):
                    continue
            elif (key := (mem, summary.type, rel_type, described, other.mem.name, other.summary.type)) in sound:
                continue
            elif _is_sound(node, rel_type, target, described, graph):
                sound.add(key)
                continue
            yield node
            break


def _is_sound(node: Node, rel_type: str, target: str, described: bool, graph: Graph) -> bool:
    reason, relation, _ = graph.verdict(node, rel_type, target)
    if reason or not relation or relation.per_edge_description == ("forbidden" if described else "required"):
        return False
    return graph.is_granted(node, target)


def _is_beyond_reach(target: str, node: Node, graph: Graph) -> bool:
    return graph.is_unchecked(target) and f"{node.mem.name}--{target.partition('--')[2]}" not in graph.nodes
