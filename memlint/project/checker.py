"""Runs the graph checks, remembers their findings, and after a change runs again only what it can have touched."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from memlint.checks import filters, loading, table
from memlint.checks.graph.suspects import suspects
from memlint.core.findings import Finding
from memlint.core.plain import Plain, finding_from
from memlint.entity import ids
from memlint.graph.graph import Graph, Node
from memlint.graph.summary import Summary
from memlint.project.past import Past
from memlint.project.recall import Recall
from memlint.sources.source import Source
from memlint.workspace.ledgers import Ledger, Ledgers
from memlint.workspace.model import Mem

if TYPE_CHECKING:
    from memlint.checks.obligations.breach import Breach
    from memlint.checks.obligations.survey import Survey
    from memlint.project.inspector import Inspector


class Checker:
    def __init__(self, graph: Graph, has_obligations: bool, *, parallel: bool) -> None:
        self.graph = graph
        self._parallel = parallel
        self._loading = loading.findings(graph.workspace)
        self._has_obligations = has_obligations
        self._ledgers = Ledgers(graph.workspace)
        self._inspector: Inspector | None = None
        self._past = Past(graph)
        self._offers_every_move = False
        # The ids of the entities that may have a finding, and their graph findings as far as those were asked for.
        self._noisy: set[str] = set()
        self._suspects: set[str] = set()
        self._found: dict[str, list[Finding]] = {}
        # Those of the findings that a later run may take over, and what the proof made of each file's fixes.
        self._lasting: dict[str, Plain] = {}
        self.proofs: dict[str, Plain] = {}
        self._breaches: dict[str, list[Breach]] | None = None
        # The survey of the obligations, and the ids whose nodes it has yet to take in.
        self._survey: Survey | None = None
        self._unsurveyed: set[str] = set()
        # What was last reported of the whole graph, to tell which entities a change to it touches.
        self._outcomes: Mapping[str, object] = {}
        # The entities to look at again, and the targets whose referrers are.
        self._stale: set[str] = set(graph.nodes)
        self._stale_targets: set[str] = set()
        # The files that were updated, and whether an id has come or gone, since the last settling.
        self._edited: set[str] = set()
        self._names_changed = False
        self._changed: set[str] | None = None
        self._vouched_for: set[str] | None = None
        self._parsed_again = 0

    @property
    def inspected(self) -> int:
        """How many entities have been looked at again for their graph findings. To ask git is to look at all."""
        return len(self.graph.nodes) if self._past.has_asked else self._parsed_again

    @property
    def ledgers(self) -> Iterable[Ledger]:
        return self._ledgers.files.values()

    @cached_property
    def ledger_files(self) -> dict[str, tuple[Source, str]]:
        """Each ledger's source and its path there, by location."""
        return {location: (ledger.source, ledger.path) for location, ledger in self._ledgers.files.items()}

    def findings(self, wanted: Callable[[str], bool]) -> list[Finding]:
        self._settle()
        nodes = [node for id in sorted(self._noisy) if wanted((node := self.graph.nodes[id]).location)]
        self._inspect(nodes)
        found = list(filters.with_stranded(self._loading, self.graph))
        found += [finding for node in nodes for finding in self._known_findings(node)]
        return found + [finding for finding in self._shared_findings() if wanted(finding.place.path)]

    def replace(self, mem: Mem, path: str, summary: Summary | None) -> None:
        """Give a file a new summary, or none if it is gone."""
        graph, location = self.graph, mem.source.location(path)
        id, old, new = graph.replace(mem, path, summary)
        self._changed = self._changed or set()
        self._changed |= {location, *(node.location for node in (old, new, *graph.shadowed) if node)}
        self._edited.add(location)
        # A proof may rest on any other entity.
        self.proofs.clear()
        before, after = (node.summary if node else Summary("blank") for node in (old, new))
        if not (old and new) or "refused" in (before.state, after.state):
            # Any broken link may now have another nearest name.
            self._names_changed = True
            self._stale_targets.add(id)
            self._inspector, self._past = None, Past(graph)
        self._mark_stale(id, mem, before, after)

    def resume(self, earlier: Recall, edits: Sequence[tuple[Node, Summary]]) -> bool:
        """Start from an earlier run's results, if the edits since allow it. Each edit has the summary before it."""
        graph = self.graph
        if any((before.state, before.type) != (node.summary.state, node.summary.type) for node, before in edits):
            return False
        self._noisy, self._suspects = earlier.noisy, earlier.suspects
        self._lasting, self.proofs = earlier.found, earlier.proofs
        self._stale = earlier.in_cycles | earlier.in_breach | earlier.first_unchecked
        if earlier.past and not self._past.resume(earlier.past, edits):
            self._stale |= self._suspects
        graph.first_unchecked = earlier.first_unchecked
        if not earlier.in_cycles:
            graph.cycles = {}
        if not earlier.in_breach:
            self._breaches = {}
        for node, before in edits:
            self._mark_stale(node.id, node.mem, before, node.summary)
            # The proof of a new type looks at the rows that point at the entity.
            for id in {row[1] for row in {*before.rows} ^ {*node.summary.rows}} & graph.nodes.keys():
                self.proofs.pop(graph.nodes[id].location, None)
        return True

    def recall(self) -> Recall:
        self._settle()
        whole_graph = set(self.graph.cycles), set(self._breaches or ()), self.graph.first_unchecked
        return Recall(self._noisy, self._suspects, self._lasting, self.proofs, *whole_graph, self._past.recall())

    def _mark_stale(self, id: str, mem: Mem, before: Summary, after: Summary) -> None:
        """Note what an entity's new summary may bear on."""
        graph = self.graph
        self._stale.add(id)
        self._unsurveyed.add(id)
        if (before.state, before.type) != (after.state, after.type):
            self._stale_targets.add(id)
            graph.review_cycles(id)
        elif graph.acyclic_rows(mem, before) != graph.acyclic_rows(mem, after):
            graph.review_cycles(id)
        self._stale_targets.update(row[1] for row in {*before.rows} ^ {*after.rows} if not graph.loaded(row[1]))
        # Whether a stray file is furniture depends on the links to it.
        linked = (graph.nodes.get(target) for target in {*before.targets} ^ {*after.targets})
        self._stale.update(node.id for node in linked if node and node.summary.state == "stray")
        # The fix that renames a misnamed file edits the links to it.
        self._stale.update(id for id in {*before.targets, *after.targets} if not ids.is_linkable(ids.path_of(id)))
        if before._replace(findings=(), stranded=()) != after._replace(findings=(), stranded=()):
            graph.forget("stub_referrers", "first_unchecked")
            self._breaches = None

    def ledger_changed(self) -> None:
        self._ledgers, self._breaches, self._inspector = Ledgers(self.graph.workspace), None, None
        self._survey, self._past = None, Past(self.graph)
        self.proofs.clear()
        self._stale |= self._noisy
        self._changed = self._changed or set()

    def anchors_changed(self) -> None:
        self._inspector, self._past = None, Past(self.graph)

    @contextmanager
    def offering_every_move(self) -> Iterator[None]:
        """Meanwhile each misnamed file gets its fix. Otherwise only some do, since each is costly to prove alone."""
        self._offer_every_move(True)
        try:
            yield
        finally:
            self._offer_every_move(False)

    def _offer_every_move(self, is_on: bool) -> None:
        self._offers_every_move, self._inspector = is_on, None
        self._stale.update(id for id in self._suspects if not ids.is_linkable(ids.path_of(id)))

    def vouched_for(self) -> set[str]:
        if self._vouched_for is None:
            self._vouched_for = self._surveyed().vouched_for() if self._has_obligations else set()
        return self._vouched_for

    def take_changed(self) -> set[str]:
        self._settle()
        changed, self._changed = self._changed or set(), set()
        return changed | {*self.ledger_files, *(finding.place.path for finding in self._loading)}

    def _settle(self) -> None:
        """Bring up to date which entities may have a finding."""
        graph, stale = self.graph, self._stale
        if not stale and self._breaches is not None:
            return
        # Places in an edited file have moved.
        stale.update(id for id, found in self._found.items() if _points_into(found, self._edited))
        if self._names_changed:
            stale |= self._noisy
        if any(rule.suspects is None for rule in table.rules_in("graph")):
            stale.update(graph.nodes)
        self._edited, self._names_changed, self._vouched_for = set(), False, None
        if self._stale_targets:
            stale.update(graph.referrers(self._stale_targets))
        if self._breaches is None:
            self._breaches = self._surveyed().breaches() if self._has_obligations else {}
        concerned = {*graph.cycles, *self._breaches, *graph.first_unchecked}
        outcomes = {id: (graph.cycles.get(id), self._breaches.get(id), id in graph.first_unchecked) for id in concerned}
        stale.update(id for id in concerned | self._outcomes.keys() if outcomes.get(id) != self._outcomes.get(id))
        nodes = [node for id in stale if (node := graph.nodes.get(id))]
        self._suspects = (self._suspects - stale) | suspects(nodes, graph, self._breaches)
        self._noisy = (self._noisy - stale) | {node.id for node in nodes if node.summary.findings} | self._suspects
        for id in stale.intersection(self._found):
            del self._found[id]
        for id in stale.intersection(self._lasting):
            del self._lasting[id]
        for node in nodes if self.proofs else ():
            self.proofs.pop(node.location, None)
        if self._changed is not None:
            self._changed.update(node.location for node in nodes)
        self._outcomes, self._stale, self._stale_targets = outcomes, set(), set()

    def _surveyed(self) -> "Survey":
        from memlint.checks.obligations.survey import Survey

        if not self._survey:
            self._survey = Survey(self.graph, self._ledgers)
        elif self._unsurveyed:
            self._survey.update(self._unsurveyed)
        self._unsurveyed = set()
        return self._survey

    def _inspect(self, nodes: list[Node]) -> None:
        """Work out the graph findings of those nodes that may have some."""
        unseen = [node for node in nodes if node.id in self._suspects and node.id not in self._found]
        if new := [node for node in unseen if node.id not in self._lasting]:
            self._parsed_again += len(new)
            for id, findings, lasts in self._inspector_for_now().inspect_all(new, self._breaches or {}, self._parallel):
                self._found[id] = list(map(finding_from, findings))
                if lasts:
                    self._lasting[id] = findings
        for id in (node.id for node in unseen if node.id not in self._found):
            self._found[id] = list(map(finding_from, self._lasting[id]))

    def _inspector_for_now(self) -> "Inspector":
        from memlint.project.inspector import Inspector

        if not self._inspector:
            acknowledged = self._ledgers.acknowledgements
            self._inspector = Inspector(self.graph, self._past, acknowledged, every_move=self._offers_every_move)
        return self._inspector

    def _findings_of(self, node: Node) -> list[Finding]:
        self._inspect([node])
        return self._known_findings(node)

    def _known_findings(self, node: Node) -> list[Finding]:
        return filters.for_entity(node, self._found.get(node.id, ()), self.graph, self._ledgers)

    def _shared_findings(self) -> Iterator[Finding]:
        """Those that belong to no one entity."""
        for twin in self.graph.shadowed:
            # The engine may load either of two files with one id, so both are checked.
            [(_, found)] = self._inspector_for_now().inspect([twin], {})
            yield from filters.for_entity(twin, found, self.graph, self._ledgers)
        for anchors, new_ids in self._past.renamed_in_anchors():
            yield from table.run(table.rules_in("anchors"), "anchors", anchors, new_ids)
        for ledger in self._ledgers.files.values():
            if self._ledgers.acknowledgements or not ledger.is_plain:
                from memlint.checks.ledger.context import Context

                context = Context(self.graph, self._ledgers, self._findings_of)
                yield from table.run(table.rules_in("ledger"), "ledger", ledger, context)


def _points_into(findings: list[Finding], locations: set[str]) -> bool:
    return any(related.place.path in locations for finding in findings for related in finding.related)
