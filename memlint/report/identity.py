"""Names by which a CI system follows a finding from run to run."""

from collections import Counter
from collections.abc import Iterator

from memlint.config.fingerprint import fingerprint
from memlint.core.findings import Finding
from memlint.report.report import Report


def identified(report: Report) -> Iterator[tuple[Finding, str]]:
    """The listed findings, worst first. Equal fingerprints would collapse into one, so each takes a count."""
    seen: Counter[str] = Counter()
    for finding in report.worst_first:
        name = fingerprint(finding, report.repository_path(finding.place.path))
        seen[name] += 1
        yield finding, f"{name}:{seen[name]}"
