"""A bound on the work for one archive, whose few kilobytes can unpack to thousands of costly entities.

Like the markdown parser's, the work is counted in steps, so that an archive gets the same verdict on every machine.
"""

from collections import Counter
from collections.abc import Sequence

from memlint.core import limits
from memlint.core.findings import Finding, quote
from memlint.errors import UsageError
from memlint.markdown.budget import current
from memlint.schema.model import EntityType
from memlint.workspace.model import Mem

# What each costs, in the parser's steps.
_FINDING = 100
_DEMAND = 5
_DAMAGED_CHARACTER = 5
_PIECES = {b"\n": 2, b"[[": 5, b"`": 1}


class ArchiveBudget:
    """The steps of one pass over some entities, by mem. Only those of an archive are counted."""

    def __init__(self) -> None:
        self._steps: Counter[str] = Counter()

    def spend(self, mem: Mem, path: str, type_name: str, findings: Sequence[Finding]) -> None:
        """Pay for an entity, within the `OneFile` block that checked it. Raises UsageError past the limit."""
        if not mem.is_archive:
            return
        if any(finding.rule == "over-limit" for finding in findings):
            # What a file had cost when it went past a limit of its own is not known.
            steps = limits.MARKDOWN_STEPS
        else:
            content = mem.source.read(path)
            steps = current().steps + sum(content.count(piece) * cost for piece, cost in _PIECES.items())
        steps += sum(map(_cost, findings))
        if type_name in mem.schema.types:
            steps += _DEMAND * _demands(mem.schema.types[type_name])
        self._steps[mem.name] += steps
        if self._steps[mem.name] > limits.ARCHIVE_STEPS:
            problem = f"the archive of the mem {quote(mem.name)} is not checked"
            reason = (
                f"its entities have too much markup or too many faults (over {limits.ARCHIVE_STEPS:,} steps of work)"
            )
            help = "check the mem that it was exported from"
            if mem.read_only:
                help += ", or name it in the `skip-mems` setting"
            raise UsageError(f"{problem}, as {reason}; {help}")


def _cost(finding: Finding) -> int:
    # Damaged text has been searched for what its author meant.
    is_damage = finding.dropped or finding.rule in ("misread-field", "merge-conflict")
    return _FINDING + (_DAMAGED_CHARACTER * len(finding.stake) if is_damage else 0)


def _demands(of: EntityType) -> int:
    """How many things the schema asks of each entity."""
    lists = of.sections, of.metadata_fields, of.constraints, of.required_outgoing, of.must_reach, of.signals
    return sum(map(len, lists))
