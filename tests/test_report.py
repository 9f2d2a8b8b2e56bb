"""The formats, on findings made by hand so that no rule's wording shows here, and on real ones for their paths."""

import json
import os
import re
from contextlib import chdir
from html import unescape
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from memlint.checks.table import RULES
from memlint.core.document import Document
from memlint.core.findings import quote
from memlint.core.printable import UNSAFE
from memlint.merge.differences import Difference
from memlint.report import github, knowledge, sarif
from memlint.report.report import FORMATS, Report
from memlint.session.result import Result
from tests.command import DANGLING, check, commit, linux_only
from tests.support import memo, workspace, write


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path):
    with chdir(tmp_path):
        yield


def finding(text="See [[x]].", marked="[[x]]", path="pot.md", message="no entity is `x`", **keys):
    document = Document(os.path.abspath(path), text, "kb--pot")
    span = (text.index(marked), text.index(marked) + len(marked))
    return RULES["dangling-link"].finding(document.fault(span, message, **{"help": "create it", **keys}))


def full():
    document = Document(os.path.abspath("pot.md"), "# Pot\nSee [[x]].\n")
    return finding(
        document.text,
        code="DANGLING_LINK_TARGET_MISSING",
        details={"target": "kb--x"},
        related=[document.related((2, 5), "its row")],
        fix=document.fix("change it", ((12, 13), "y"), safe=True),
    )


def report(*findings):
    result = Result()
    result.findings, result.files, result.mems = list(findings), 2, 1
    return Report(result)


SUMMARY = "Checked 2 files in 1 mem: 1 error.\n[*] 1 finding can be fixed with --fix.\n"
SNAPSHOTS = {
    "text": f"""\
error[dangling-link DANGLING_LINK_TARGET_MISSING]: [*] no entity is `x`
 --> pot.md:2:5
  |
2 | See [[x]].
  |     ^^^^^
  = help: create it
  = see pot.md:1:3: its row

{SUMMARY}""",
    "concise": (
        "pot.md:2:5: error[dangling-link DANGLING_LINK_TARGET_MISSING]: [*] no entity is `x`; help: create it\n"
        + SUMMARY
    ),
    "github": (
        "::error file=pot.md,line=2,endLine=2,col=5,endColumn=10,title=memlint%3A dangling-link "
        f"DANGLING_LINK_TARGET_MISSING::pot.md:2:5: no entity is `x`%0Ahelp: create it%0Apot.md:1:3: its row\n{SUMMARY}"
    ),
    "junit": """\
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="memlint" tests="1" failures="1" errors="0">
  <testsuite name="pot.md" tests="1" failures="1" errors="0">
    <testcase name="dangling-link DANGLING_LINK_TARGET_MISSING at 2:5" classname="pot.md" file="pot.md" line="2">
      <failure type="error" message="no entity is `x`">pot.md:2:5: no entity is `x`
 - help: create it
 - pot.md:1:3: its row</failure>
    </testcase>
  </testsuite>
</testsuites>
""",
}


@pytest.mark.parametrize("format", SNAPSHOTS)
def test_snapshot(format):
    assert report(full()).render(format) == SNAPSHOTS[format]


def test_json():
    assert json.loads(report(full()).render("json")) == json.loads("""
    {"version": 1, "summary": {"files": 2, "errors": 1, "warnings": 0, "notes": 0, "fixed": 0}, "findings": [
     {"rule": "dangling-link", "code": "DANGLING_LINK_TARGET_MISSING", "severity": "error",
      "message": "no entity is `x`", "help": "create it", "entity": "kb--pot", "details": {"target": "kb--x"},
      "path": "pot.md", "line": 2, "column": 5, "end_line": 2, "end_column": 10,
      "related": [{"path": "pot.md", "line": 1, "column": 3, "message": "its row"}], "suggestions": [],
      "fix": {"safe": true,
              "edits": [{"path": "pot.md", "line": 2, "column": 7, "end_line": 2, "end_column": 8, "text": "y"}]}}]}""")


def test_a_suggestion_is_listed_in_json_and_is_not_marked_as_fixable():
    likeness = report(full()._replace(fix=None, suggestions=(full().fix,)))
    [finding] = json.loads(likeness.render("json"))["findings"]
    [suggestion] = finding["suggestions"]
    assert (finding["fix"], suggestion["title"], suggestion["edits"][0]["text"]) == (None, full().fix.title, "y")
    assert "[*]" not in likeness.render("text")


def test_an_unsafe_fix_is_marked_only_when_it_would_be_made():
    unsafe = report(full()._replace(fix=full().fix._replace(safe=False)))
    assert "[*]" not in unsafe.render("concise")
    unsafe.unsafe_fixes = True
    assert unsafe.render("concise").count("[*]") == 2


def test_sarif():
    [run] = json.loads(report(full()).render("sarif"))["runs"]
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    assert rule["id"] == result["ruleId"] == "dangling-link"
    assert rule["shortDescription"]["text"][:20] in rule["help"]["markdown"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "pot.md"},
        "region": {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 10},
    }
    assert result["relatedLocations"][0]["message"] == {"text": "its row"}
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "y"}


def test_sarif_lists_each_edit_under_its_own_file():
    other = Document(os.path.abspath("jug.md"), "[[x]]").edit((2, 3), "z")
    fix = full().fix._replace(edits=(other, *full().fix.edits))
    [result] = json.loads(report(full()._replace(fix=fix)).render("sarif"))["runs"][0]["results"]
    assert [
        (change["artifactLocation"]["uri"], [edit["insertedContent"]["text"] for edit in change["replacements"]])
        for change in result["fixes"][0]["artifactChanges"]
    ] == [("jug.md", ["z"]), ("pot.md", ["y"])]


def test_no_format_offers_the_edits_of_a_move_as_a_whole_fix(tmp_path):
    workspace(tmp_path, {"Tea_Pot.md": memo(), "jug.md": memo(rows="- **USES**: [[Tea_Pot]]")})
    results = check(tmp_path, "--format", "sarif").json["runs"][0]["results"]
    findings = check(tmp_path, "--format", "json").json["findings"]
    [moving] = [finding for finding in findings if "fix_with_moves" in finding]
    [result] = [result for result in results if result["ruleId"] == moving["rule"]]
    assert (moving["fix"], "fixes" in result) == (None, False)
    assert [move["from"] for move in moving["fix_with_moves"]["moves"]] == ["Tea_Pot.md"]
    assert {edit["path"] for edit in moving["fix_with_moves"]["edits"]} == {"jug.md"}


def test_a_long_text_report_comes_in_pieces():
    long = report(*[full()] * 1001)
    *blocks, _ = pieces = list(long.pieces("text"))
    assert [block.count("error[") for block in blocks] == [500, 500, 1]
    assert "".join(pieces).startswith(SNAPSHOTS["text"].removesuffix(SUMMARY) * 1001 + "Checked")


def test_sarif_keeps_the_worst_within_the_limit(monkeypatch):
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 1)
    [run] = json.loads(report(finding(severity="warning"), finding()).render("sarif"))["runs"]
    assert [result["level"] for result in run["results"]] == ["error"]
    assert "1 more" in str(run["invocations"])


def test_gitlab_fingerprints_differ_and_ignore_lines():
    def items(text):
        return json.loads(report(finding(text), finding(text, severity="warning")).render("gitlab"))

    first, moved = items("[[x]]"), items("\n\n\n[[x]]")
    assert [item["severity"] for item in first] == ["major", "minor"]
    assert moved[0]["location"] == {"path": "pot.md", "lines": {"begin": 4, "end": 4}}
    assert first[0]["fingerprint"] == moved[0]["fingerprint"] != first[1]["fingerprint"]


def test_junit_with_no_findings_has_a_passing_case():
    root = ElementTree.fromstring(report().render("junit"))
    assert (len(root.findall(".//testcase")), root.findall(".//failure")) == (1, [])


def test_annotations_come_worst_first_and_span_lines_without_columns():
    findings = [
        finding(path="a", severity="warning"),
        finding(path="b"),
        finding("[[\n]]", "[[\n]]", "c", dropped=True),
    ]
    lines = report(*findings).render("github").splitlines()
    assert [line.split(",")[0] for line in lines[:3]] == ["::error file=c", "::error file=b", "::warning file=a"]
    assert "line=1,endLine=2,title" in lines[0]


@pytest.mark.parametrize(
    ("text", "marked", "shown", "underline"),
    [
        ("你好😀 [[x]]", "[[x]]", "你好😀 [[x]]", "       ^^^^^"),
        ("\te\u0301 [[茶]]", "[[茶]]", "    e\u0301 [[茶]]", "      ^^^^^^"),
        ("\x1b\u202e[[x]]", "[[x]]", "\\x1b\\u202e[[x]]", "          ^^^^^"),
        ("one\r\ntwo\r\nthree", "ne\r\ntwo\r\n", "one", " ^^ through line 2"),
        ("one", "", "one", "^"),
    ],
)
def test_the_underline_is_under_the_span(text, marked, shown, underline):
    lines = report(finding(text, marked)).render("text").splitlines()
    assert lines[3:5] == [f"1 | {shown}", f"  | {underline}"]


@pytest.mark.parametrize("marked", ["[[x]]", "[[x]]" + "b" * 2**20], ids=["short span", "long span"])
def test_a_huge_line_is_cut_around_the_span(marked):
    lines = report(finding("a" * 2**20 + "[[x]]" + "b" * 2**20, marked)).render("text").splitlines()
    assert max(map(len, lines)) < 130
    assert lines[3].index("[[x]]") == lines[4].index("^")


HOSTILE = "\x1b[2J\x00\x9b\u202e\u2028\udcff\uffff\r\n::error::x ##[group] </failure>]]> <b>|[a](b) %0A"


def hostile():
    related = [Document(os.path.abspath("::a\n::b"), "x").related((0, 1), HOSTILE)]
    path = "::c\x1b\udcff##[d].md"
    return report(
        finding(
            f"{HOSTILE} [[x]]",
            "\x1b",
            path,
            HOSTILE,
            help=f"`{HOSTILE}` {HOSTILE}",
            details={"a": HOSTILE},
            related=related,
        )
    )


@linux_only
@pytest.mark.parametrize("format", FORMATS)
def test_text_from_a_mem_stays_text(format, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    text = hostile().render(format)
    lines = text.encode().decode().split("\n")
    assert not any(re.search(UNSAFE, line) for line in lines)
    assert "##[" not in text
    assert sum(line.strip().startswith("::") for line in lines) == (format == "github")
    if format in ("json", "sarif", "gitlab"):
        assert json.dumps(json.loads(text), ensure_ascii=False).encode()
    if format == "junit":
        assert "</failure>]]> <b>" in ElementTree.fromstring(text).find(".//failure").text


@linux_only
def test_the_job_summary_holds_no_markup_from_a_mem():
    html = MarkdownIt().enable(["table", "strikethrough"]).render(github.job_summary(hostile()))
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "p", "table", "thead", "tbody", "tr", "th", "td", "code"}
    assert html.count("<td>") == 5
    assert html.count("&lt;b&gt;|[a](b)") == 3


@pytest.mark.parametrize("text", ["run `make` as @ann", "one ` alone", "``a`` and `b`", "`"])
def test_a_users_backticks_do_not_turn_their_text_into_ours(text):
    def as_code(markdown):
        html = MarkdownIt().enable("table").render(markdown)
        return [unescape(piece) for piece in re.findall(r"<code>(.*?)</code>", html)]

    message = f"the engine drops {quote(text)} and {quote(text)}"
    assert message in as_code(github.job_summary(report(finding(message=message))))
    changed = Difference("changed", "passage", f"kb--{text}", text, f"Old {text}", text)
    assert as_code(knowledge.markdown([changed])) == [f"kb--{text}", text, f"Old {text}", text]


def test_the_job_summary_holds_what_fits():
    text = github.job_summary(report(*[finding(message="茶" * 1000)] * 500))
    assert 2**20 - 8192 < len(text.encode()) <= 2**20
    assert text.endswith(f"The log has {500 - text.count('| error |')} more findings.\n")


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("github", "file=my notes/é #1%2C 50%25/pot.md,line=11,endLine=11,col=5,"),
        ("sarif", '"my%20notes/%C3%A9%20%231%2C%2050%25/pot.md"}, "region": {"startLine": 11, "startColumn": 5,'),
        ("gitlab", '"path": "my notes/é #1, 50%/pot.md", "lines": {"begin": 11,'),
        ("junit", 'file="my notes/é #1, 50%/pot.md" line="11"'),
    ],
)
def test_ci_paths_count_from_the_repository(tmp_path, format, expected):
    kb = workspace(tmp_path / "repository/my notes/é #1, 50%", {"pot.md": memo(claim="你好😀 [[missing]]")})
    commit(tmp_path / "repository")
    assert expected in check(kb, "--format", format).out
    assert expected in check(tmp_path, "--format", format, "repository").out


@linux_only
@pytest.mark.parametrize("format", FORMATS)
def test_a_folder_whose_name_is_not_utf8(tmp_path, format):
    write(workspace(tmp_path / "caf\udce9", {"pot.md": DANGLING}), {"th\udce9.md": DANGLING})
    done = check(tmp_path, "--format", format)
    assert done.code == 1
    assert re.search(r"caf(\\+xe9|%E9)/pot.md", done.out)
