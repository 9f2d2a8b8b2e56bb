"""JUnit XML: a suite for each file, and a failed case for each finding."""

from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from memlint.core.findings import Finding
from memlint.core.printable import printable
from memlint.report.report import Report
from memlint.report.words import explanation, label, position


def render(report: Report) -> str:
    root = Element("testsuites", _counts("memlint", len(report.listed)))
    for path, group in groupby(report.listed, lambda finding: report.repository_path(finding.place.path)):
        findings = list(group)
        suite = SubElement(root, "testsuite", _counts(printable(path), len(findings)))
        suite.extend([_case(report, path, finding) for finding in findings])
    if not report.listed:
        # Several readers take a report with no cases for a failure.
        SubElement(SubElement(root, "testsuite", _counts("memlint", 0)), "testcase", name="check", classname="memlint")
    indent(root)
    # GitHub's runner obeys `##[` anywhere in a log.
    text = tostring(root, encoding="unicode").replace("##[", "##&#91;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _counts(name: str, failures: int) -> dict[str, str]:
    return {"name": name, "tests": str(failures or 1), "failures": str(failures), "errors": "0"}


def _case(report: Report, path: str, finding: Finding) -> Element:
    place = finding.place
    name = f"{label(finding)} at {place.line}:{place.column}"
    case = Element("testcase", name=name, classname=printable(path), file=printable(path), line=str(place.line))
    failure = SubElement(case, "failure", type=finding.severity, message=printable(finding.message))
    # Each later line starts with a space and a dash, so that no path can start a workflow command.
    failure.text = f"{position(path, place)}: " + "\n - ".join(explanation(report, finding))
    return case
