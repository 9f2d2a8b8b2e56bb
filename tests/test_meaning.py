"""Text around a fault may change what a repair would say. No bulk fix is made there."""

import pytest

from tests.command import check, commit, found
from tests.entities import HEALTHY, KETTLE, NEIGHBOURS, crlf, findings, lint, repair
from tests.support import memo, workspace, write

BODY = HEALTHY.index("\n# Pot")


def context(text):
    return memo().replace("A kitchen note.", text)


def fixed(root, text):
    left = findings(workspace(root, {**NEIGHBOURS, "pot.md": text}), "--fix", "--unsafe-fixes")
    return left, (root / "pot.md").read_bytes().decode()


@pytest.mark.parametrize(
    "text",
    [
        context("Each review has:\n\n1. This heading:\n\n   ## Outcome\n\n   and a verdict\n\nBought in Kyoto."),
        context("Example:\n\n<pre>\n ## Outcome\n</pre>"),
    ],
)
def test_a_heading_that_may_be_an_example_is_only_a_warning(tmp_path, text):
    left, after = fixed(tmp_path, text)
    assert ([one["severity"] for one in left], after) == (["warning"], text)


@pytest.mark.parametrize(
    "text",
    [
        context("A note.\n\n<!-- OLD, WRONG -->\n## Claim\nIt holds a pint."),
        context("A note.\n\n---\n\nOld version, wrong\n\n## Claim\nIt leaks."),
        context("A note.\n\n## Alternatives\nA jug.\n\n## Claim\nThe above was rejected."),
        HEALTHY[:BODY] + "- # Pot\n- ## Claim\n\t- It pours.\n- ## Context\n\t- Dropped\n\t\t- ## Outcome\n",
        memo().replace("# Pot\n", "# Pot\n\n<!-- prettier-ignore -->\n").replace("It pours.", ""),
        context("").replace("# Pot\n", "# Pot\n\n[![build](build.svg)](ci.html)\n"),
        memo(claim="We lack any\nContext\nfor this.").partition("## Context")[0],
        context("A note.\n\n> Superseded draft\n\n## Claim\nIt leaks."),
        context("- Rejected draft\n  ## Relationships\n  - **USES**: [[kettle]]"),
        memo(rows="- **USES**: [[kettle]], [[teapot]] — only in an emergency"),
        memo(rows="* **USES**: [[kettle]], [[teapot]] — only in an emergency"),
        HEALTHY.replace("## Relationships", "We no longer hold these:\n\n## Relationships").replace("\n#", "\n##"),
        HEALTHY.replace("## Relationships", "<!--\n## Relationships").replace("\n#", "\n##") + "-->\n",
        memo(fields="keywords: &id001\n- tea\n- milk\ntags: *id001"),
        context("See <https://example.org/?q=[[Kettle]]>."),
    ],
)
def test_an_error_that_no_repair_can_settle_stays(tmp_path, text):
    left, after = fixed(tmp_path, text)
    assert ("error" in [one["severity"] for one in left], after) == (True, text)


@pytest.mark.parametrize(
    "text",
    [
        memo(rows=f"{KETTLE}    * **USES**: [[teapot]]"),
        memo(rows="- [[kettle]]\n  - USES: [[teapot]]"),
        memo(rows="- **USES**:\n  - [[kettle]]\n    - [[teapot]]"),
        memo(rows="- - **USES**: [[teapot]]\n+ - **USES**: [[kettle]]"),
        memo(rows="-- **USES**: [[teapot]]\n+- **USES**: [[kettle]]"),
        memo(rows="* **USES**: [[teapot]]\n* **USES**: [[kettle]]\n\nNone of these hold since May."),
        memo(rows="- Uses: [[teapot]] (removed in v2)"),
        memo(rows="* **USES**: [[teapot]]\n  (removed in v2)"),
        memo(rows="* **USES**: [[teapot]]\n  - no longer true"),
        memo(rows="* **USES**: [[teapot]]\n\nSee the manual.\n\nUpdate: this is no longer the case."),
        context("- Option B (rejected)\n  - **USES**: [[teapot]]"),
        context("A note.\n\n## Alternatives\nA plan that we gave up.\n\n- **USES**: [[teapot]]"),
    ],
)
def test_a_row_that_may_not_hold_does_not_come_to_life(tmp_path, text):
    _, after = fixed(tmp_path, text)
    assert "\n- **USES**: [[teapot]]" not in after.partition("## Relationships")[2].partition("\n## ")[0]


def with_each_line(prefix):
    return "".join(prefix + line if line.strip() else prefix.strip() + line for line in HEALTHY.splitlines(True))


@pytest.mark.parametrize("ends", [str, crlf])
@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (with_each_line("+"), "malformed-front-matter"),
        (with_each_line("> "), "malformed-front-matter"),
        (HEALTHY[:BODY] + HEALTHY[BODY:-1].replace("\n", "\n+") + "\n", "malformed-front-matter"),
        (HEALTHY.replace("\n#", "\n##"), "malformed-heading"),
        (HEALTHY.replace("\n#", "\n###"), "malformed-heading"),
    ],
)
def test_a_change_to_every_line_or_heading_is_one_finding_with_a_whole_repair(tmp_path, text, rule, ends):
    assert [found_rule for found_rule, _ in lint(tmp_path, ends(text))] == [rule]
    assert repair(tmp_path, ends(text)) == ("unsafe", ends(HEALTHY))


def test_a_yaml_alias_is_written_out(tmp_path):
    text = HEALTHY.replace("2026-03-01T09:00:00Z", "&id001 2026-03-01 09:00:00+00:00")
    text = text.replace("2026-03-02T09:00:00Z", "*id001")
    assert lint(tmp_path, text) == [("malformed-front-matter", 3)]
    assert repair(tmp_path, text) == ("safe", HEALTHY.replace("03-02T", "03-01T"))


@pytest.mark.parametrize("before", [memo(claim="See [[gone]]."), memo(rows="- **USES**: [[gone]]")])
def test_a_new_row_to_a_target_that_was_known_to_be_missing_is_new(tmp_path, before):
    commit(workspace(tmp_path, {"pot.md": before}))
    assert check(tmp_path, "--since", "HEAD").code == 0
    heading = "" if "## Relationships" in before else "\n## Relationships"
    write(tmp_path, {"pot.md": f"{before}{heading}\n- **DEPENDS_ON**: [[gone]]\n"})
    assert len(found(tmp_path, "--since", "HEAD")) == 1


def test_a_denial_right_below_a_row_is_not_joined_to_its_description(tmp_path):
    _, after = fixed(tmp_path, memo(rows="- **USES**: [[kettle]] — daily\nNone of these hold."))
    assert "daily None" not in after


def test_a_section_that_ends_in_a_url_is_no_caption(tmp_path):
    grade, _ = repair(tmp_path, context("A note.\n\nhttps://example.org/kettle\n\n## Claim\nIt is red."))
    assert grade == "safe"


def test_a_wrapped_description_with_a_negation_is_no_denial(tmp_path):
    _, after = fixed(tmp_path, memo(rows="* **USES**: [[kettle]] — when the\n  stove is not free"))
    assert (KETTLE in after, "when the stove is not free" in after) == (True, True)


def test_indented_code_below_the_front_matter_keeps_its_indent(tmp_path):
    _, after = fixed(tmp_path, memo().replace("# Pot\n", "    `brew --strong`\n"))
    assert "\n    `brew --strong`\n" in after
