"""Headings, fences, conflicts and links in an entity's body."""

import pytest

from tests.command import linux_only
from tests.entities import HEALTHY, KETTLE, NEIGHBOURS, findings, lint, repair
from tests.support import memo, mount, workspace, write


@pytest.mark.parametrize(
    ("old", "new", "grade"),
    [
        *(("## Claim", f"{line}", "safe") for line in ("## Claim ##", "##\xa0Claim", "## Claim\u200b", "\\## Claim")),
        *(("## Claim", f"{line}", "safe") for line in ("## `Claim`", "<h2>Claim</h2>")),
        *(("## Claim", line, "unsafe") for line in ("# Claim", "Claim:")),
        *(("## Claim", line, "suggestion") for line in ("## 1. Claim", "## 📌 Claim", "> ## Claim", "## Claim {#a}")),
        ("## Relationships", "## Related", "suggestion"),
        *(("## Relationships", line, "safe") for line in ("##Relationships", "Relationships\n-------------")),
        *(("## Relationships", line, "unsafe") for line in ("**Relationships**", "# Relationships")),
        *(("# Pot", line, "safe") for line in ("Pot\n===", " # Pot")),
        ("# Pot", "## Pot", "unsafe"),
    ],
)
def test_a_near_heading_is_one_finding_and_its_repair_restores_the_file(old, new, grade, tmp_path):
    text = HEALTHY.replace(old, new)
    assert lint(tmp_path, text) == [("malformed-heading", HEALTHY.split("\n").index(old) + 1)]
    assert repair(tmp_path, text) == (grade, HEALTHY)


def test_a_misspelt_required_heading_is_one_finding(tmp_path):
    text = HEALTHY.replace("## Context", "## Contxt")
    assert lint(tmp_path, text) == [("missing-section", 13)]
    assert repair(tmp_path, text) == ("suggestion", HEALTHY)


@pytest.mark.parametrize(
    "text",
    [
        memo(title="Relationships"),
        memo(claim="Text.\n\n### Relationships\nThey matter.\n\n### Outcome\nGood.\n\n**Context**\nMore."),
        memo(claim="Seven\n=======\n\nText."),
        memo(claim="```md\n## Claim\n## Relationships\n```"),
        memo(claim="\\[\\[ghost\\]\\] and [[kettle]"),
    ],
)
def test_prose_that_only_resembles_structure_is_healthy(text, tmp_path):
    assert lint(tmp_path, text) == []


def test_a_title_inside_a_dropped_section_is_not_dropped(tmp_path):
    text = memo(rows=f"{KETTLE}# Pot").replace("# Pot\n\n", "", 1)
    assert lint(tmp_path, text) == [("missing-title", 16)]


def test_a_fence_that_takes_a_later_blocks_end_is_found(tmp_path):
    right = memo(claim="```sh\na\n```", rows=KETTLE).replace("A kitchen note.", "```sh\nb\n```")
    text = right.replace("a\n```\n", "a\n")
    assert lint(tmp_path, text) == [("unterminated-fence", 11)]
    assert repair(tmp_path, text) == ("unsafe", right)


def test_a_fence_that_swallows_every_heading_is_no_crash(tmp_path):
    assert [rule for rule, _ in lint(tmp_path, HEALTHY.replace("# Pot", "# Pot\n~~~"))] == ["unterminated-fence"]


def test_a_heading_repair_that_would_drop_kept_prose_is_neither_offered_nor_made(tmp_path):
    text = HEALTHY.replace("## Relationships", "##Relationships") + "\nKept until now.\n"
    workspace(tmp_path, {**NEIGHBOURS, "pot.md": text})
    [finding] = findings(tmp_path, "--fix", "--unsafe-fixes")
    assert (finding["rule"], finding["fix"]) == ("malformed-heading", None)
    assert (tmp_path / "pot.md").read_bytes() == text.encode()


def test_a_row_that_would_close_a_cycle_waits_while_the_other_repairs_are_made(tmp_path):
    pot = memo(rows="* **PART_OF**: [[kettle]]\n* **USES**: [[kettle]]")
    others = {f"cup{n}.md": memo(rows="* **PART_OF**: [[pot]]") for n in range(5)}
    workspace(tmp_path, {"kettle.md": memo(rows="- **PART_OF**: [[pot]]"), "pot.md": pot, **others})
    for flags in (["--fix"], ["--fix", "--unsafe-fixes"]):
        left = findings(tmp_path, *flags)
        assert [(one["path"], one["line"], one["fix"]) for one in left] == [("pot.md", 17, None)]


@pytest.mark.parametrize(
    ("claim", "line"), [("a\n>>>>>>> x", 12), ("a\n\n=======\nb", 13), ("<<<<<<< x\na\n=======\nb", 11)]
)
def test_leftover_markers_are_one_finding(claim, line, tmp_path):
    assert lint(tmp_path, memo(claim=claim)) == [("merge-conflict", line)]


@pytest.mark.parametrize(
    ("link", "right", "grade"),
    [
        ("[[Tea Cosy]]", "[[tea-cosy|Tea Cosy]]", "safe"),
        ("[[Tea Cosy#top|it]]", "[[tea-cosy#top|it]]", "safe"),
        ("| a |\n|-|\n| [[Tea Cosy]] |", "| a |\n|-|\n| [[tea-cosy]] |", "safe"),
        ("[[./tea-cosy]]", "[[tea-cosy]]", "safe"),
        ("[[tea--cosy]]", "[[tea-cosy|tea--cosy]]", "safe"),
        ("\\[\\[tea-cosy]]", "[[tea-cosy]]", "suggestion"),
        ("[[tea_cosy]]", "[[tea-cosy|tea_cosy]]", "safe"),
        ("[[tae-cosy]]", "[[tea-cosy]]", "suggestion"),
        ("| a |\n|-|\n| [[tea-cosy\\|the cosy]] |", "| a |\n|-|\n| the cosy ([[tea-cosy]]) |", "suggestion"),
    ],
)
def test_a_link_is_pointed_at_its_entity_and_gains_its_row(link, right, grade, tmp_path):
    assert repair(tmp_path, memo(claim=link)) == (grade, memo(claim=right, rows="- **REFERENCES**: [[tea-cosy]]"))


def test_a_missing_member_of_a_series_is_not_taken_for_its_neighbour(tmp_path):
    text = memo(rows="- **USES**: [[meeting-notes-12]]")
    write(tmp_path, {"meeting-notes-13.md": memo()})
    assert repair(tmp_path, text) == (None, text)


@pytest.mark.parametrize("slip", ["xntity-named-thing", "entity-named-thinx"])
def test_the_nearest_id_is_found_among_many_wherever_the_slip_is(slip, tmp_path):
    crowd = {f"{first}{n}{last}.md": memo() for n in range(60) for first, last in ("fa", "wz")}
    workspace(tmp_path, {**crowd, "entity-named-thing.md": memo(), "pot.md": memo(claim=f"[[{slip}]]")})
    assert "[[entity-named-thing]]" in findings(tmp_path)[0]["help"]


def test_an_unclosed_link_reads_on_through_all_that_the_catch_all_takes_in(tmp_path):
    text = memo(end="## Aside\nSee [[kettle]].\n\n## Substance\nOpen [[ here.")
    assert lint(tmp_path, text) == [("unknown-section", 16), ("dangling-link", 20)]


def test_a_conflict_behind_a_bom_is_reported_although_the_engine_loads_the_file(tmp_path):
    workspace(tmp_path, {"pot.md": f"\ufeff<<<<<<< a\n=======\n>>>>>>> b\n{memo()}"})
    assert [one["code"] for one in findings(tmp_path) if one["rule"] == "merge-conflict"] == [None]


def test_a_carriage_return_beside_a_fence_is_reported(tmp_path):
    assert lint(tmp_path, memo(claim="```\ncode\r```\n```")) == [("unreadable-file", 12)]


def test_columns_count_code_points(tmp_path):
    workspace(tmp_path, {"pot.md": memo(claim="你好😀 [[missing]]")})
    [finding] = findings(tmp_path)
    assert (finding["line"], finding["column"], finding["end_column"]) == (11, 5, 16)


def test_no_row_is_added_where_it_would_not_be_granted(tmp_path):
    files = {"kb/pot.md": memo(claim="[[shed:spade]]"), "shed/spade.md": memo()}
    workspace(tmp_path, files, [mount("kb", "kb"), mount("shed", "shed")])
    assert [(one["rule"], one["fix"]) for one in findings(tmp_path)] == [("unrelated-link", None)]


@linux_only
def test_names_that_differ_only_in_normalisation_are_one_id(tmp_path):
    workspace(tmp_path, {"caf\xe9.md": memo(), "cafe\u0301.md": memo()})
    [finding] = findings(tmp_path)
    assert (finding["rule"], finding["path"], finding["related"][0]["path"]) == (
        "duplicate-id",
        "cafe\u0301.md",
        "caf\xe9.md",
    )


def test_an_indented_line_carries_on_the_paragraph_of_a_nested_quote(tmp_path):
    """It is no code, so its link counts, as for the engine."""
    assert lint(tmp_path, memo(claim=">> A note.\n\t- See [[gone]].")) == [("dangling-link", 12)]
