"""What people write under Relationships."""

import pytest

from tests.entities import HEALTHY, KETTLE, crlf, findings, lint, repair
from tests.support import memo

TEAPOT = "- **SUPPORTS**: [[teapot]]\n"
COSY = "- **SUPPORTS**: [[tea-cosy]]\n"


@pytest.mark.parametrize("ends", [str, crlf])
@pytest.mark.parametrize(
    "row",
    [
        *(f"{bullet}**SUPPORTS**: [[teapot]]" for bullet in ("+ ", "• ", "12) ", "- - ", "\u200b- ")),
        *(f"- {name} [[teapot]]" for name in ("__SUPPORTS__:", "`SUPPORTS`:", "***SUPPORTS***:", "** SUPPORTS **:")),
        *(f"- {name} [[teapot]]" for name in ("SUPPORTS", "supports::", "**SUPPORTS** ->", "\\*\\*SUPPORTS\\*\\*:")),
        *(f"- **SUPPORTS**: {link}" for link in ("[ [teapot] ]", "[teapot]]", "[[teapot", "![[teapot]]", "<teapot>")),
        *(
            f"- **SUPPORTS**: {link}"
            for link in ("**[[teapot]]**", "【【teapot】】", "[Teapot](./teapot.md)", "Teapot")
        ),
        "- **SUPPORTS: [[teapot]]**",
    ],
)
def test_a_near_row_is_one_finding_with_a_safe_repair(row, ends, tmp_path):
    text = ends(memo(rows=KETTLE + row))
    assert lint(tmp_path, text) == [("malformed-row", 18)]
    assert repair(tmp_path, text) == ("safe", ends(memo(rows=KETTLE + TEAPOT)))


@pytest.mark.parametrize(
    "rows",
    [
        "- **SUPPORTS**: [[teapot]] and [[Tea Cosy]]",
        "- **SUPPORTS**: [[teapot]] [[tea-cosy]].",
        "- **SUPPORTS**: [[teapot]] - **SUPPORTS**: [[tea-cosy]]",
        "- **SUPPORTS**: [[teapot]],\n  [[tea-cosy]]",
        "- **SUPPORTS**:\n  - [[teapot]]\n  - [[tea-cosy]]",
        "* Supports: teapot, tea-cosy",
    ],
)
def test_several_targets_become_several_rows(rows, tmp_path):
    assert repair(tmp_path, memo(rows=rows)) == ("safe", memo(rows=TEAPOT + COSY))


@pytest.mark.parametrize(
    "aside",
    [
        "- ~~**SUPPORTS**: [[teapot]]~~",
        "- **SUPPORTS**: ~~[[teapot]]~~",
        "> - **SUPPORTS**: [[teapot]]",
        "- [ ] **SUPPORTS**: [[teapot]]",
        "```\n- **SUPPORTS**: [[teapot]]\n```",
        "`- **SUPPORTS**: [[teapot]]`",
        "<!-- - **SUPPORTS**: [[teapot]] -->",
    ],
)
def test_a_row_that_was_put_aside_is_reported_and_never_revived(aside, tmp_path):
    text = memo(rows=KETTLE + aside)
    assert lint(tmp_path, text) == [("dropped-text", 18)]
    assert repair(tmp_path, text) == (None, text)


def test_a_line_in_a_rows_form_that_backticks_hide_gets_no_empty_fix(tmp_path):
    text = memo(rows=f"{KETTLE}- **SUPPORTS²**: [[teapot]]\n\nA note.")
    assert lint(tmp_path, text) == [("dropped-text", 18)]
    assert "A note." in repair(tmp_path, text)[1].partition("## Substance")[2]


def test_mixed_line_ends_give_the_same_findings(tmp_path):
    text = memo(
        claim="See [[nowhere]].", fields="tags:\n  - a", rows=f"{KETTLE}* USES: [[teapot]]", end="## Claim\nAgain."
    )
    mixed = "".join(line + ("\r\n" if number % 2 else "\n") for number, line in enumerate(text.splitlines()))
    assert lint(tmp_path, mixed) == lint(tmp_path, crlf(text)) == lint(tmp_path, text)
    assert len(lint(tmp_path, text)) == 4


def test_a_link_whose_row_is_malformed_is_not_also_unrelated(tmp_path):
    assert lint(tmp_path, memo(claim="See [[teapot]].", rows="* **REFERENCES**: [[teapot]]")) == [("malformed-row", 17)]


def test_a_wrapped_description_moves_whole(tmp_path):
    text = memo(rows="- **USES**: [[kettle]] — boils the\n  water first")
    assert repair(tmp_path, text) == ("unsafe", f"{HEALTHY}\n## Substance\n\nUSES kettle: boils the water first\n")


def test_rows_with_no_heading_get_one_section(tmp_path):
    text = memo(rows=KETTLE + TEAPOT).replace("## Relationships\n", "")
    assert lint(tmp_path, text) == [("misplaced-row", 16), ("misplaced-row", 17)]
    assert repair(tmp_path, text) == ("unsafe", memo(rows=KETTLE + TEAPOT))


def test_a_list_in_prose_is_no_misplaced_row(tmp_path):
    assert lint(tmp_path, memo(claim="- **Uses**: [[kettle]] daily", rows="- **REFERENCES**: [[kettle]]")) == []


@pytest.mark.parametrize("heading", ["## Rejected", "### Rejected"])
def test_a_row_stays_under_a_heading_of_its_own(heading, tmp_path):
    text = memo(end=f"{heading}\nNot this one:\n{KETTLE}")
    assert "misplaced-row" in dict(lint(tmp_path, text))
    findings(tmp_path, "--fix", "--unsafe-fixes")
    assert (tmp_path / "pot.md").read_text(encoding="utf-8") == text


def test_a_row_that_is_dropped_anyway_does_not_dangle_in_an_unmounted_mem(tmp_path):
    assert lint(tmp_path, memo(rows="- **BREWS**: [[far:kettle]]")) == [("invalid-relation", 17)]
