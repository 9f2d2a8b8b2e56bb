"""`memlint diff`."""

import pytest

from memlint.core import limits
from tests.command import commit, memlint, refusal
from tests.support import memo, workspace, write
from tests.test_merge import rows, stamped

CUP = memo("Cup", claim="It holds tea, and has a handle.")
POT = memo(claim="It *pours* well.\n\n- a\n- b", rows=rows("cup", "jug"), fields="tags: x, y", end="## Outcome\nGood.")


@pytest.fixture
def root(tmp_path):
    return commit(workspace(tmp_path, {"pot.md": POT, "cup.md": CUP, "jug.md": memo("Jug")}))


def changes(root, *revisions):
    done = memlint(root, "diff", "--format", "json", *revisions)
    assert (done.code, done.err) == (0, "")
    return [tuple(change.values()) for change in done.json["changes"]]


def test_an_entity_too_large_to_compare_is_listed_as_changed(root, monkeypatch):
    write(root, {"pot.md": POT.replace("well", "badly")})
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", 300)
    done = memlint(root, "diff", "--format", "json")
    [change] = done.json["changes"]
    assert "the parts of `kb--pot` were not compared" in done.err
    assert (change["action"], change["kind"], change["entity"]) == ("changed", "entity", "kb--pot")


def test_each_kind_of_change_is_listed_with_removals_first(root):
    pot = memo(claim="It *pours* badly.\n\n- a\n- c d", rows=rows("cup"), fields="tags: y, z").replace(
        "active", "closed"
    )
    write(root, {"pot.md": pot.replace("- c d", "- b\n- c"), "urn.md": memo("Urn", claim="Far larger than any pot.")})
    assert changes(root) == [
        ("removed", "tag", "kb--pot", "tags", "x", None),
        ("removed", "relation", "kb--pot", "USES", "[[jug]]", None),
        ("removed", "section", "kb--pot", "Outcome", "Good.", None),
        ("changed", "field", "kb--pot", "status", "active", "closed"),
        ("changed", "passage", "kb--pot", "Claim", "It *pours* well.", "It *pours* badly."),
        ("added", "tag", "kb--pot", "tags", None, "z"),
        ("added", "passage", "kb--pot", "Claim", None, "- c"),
        ("added", "entity", "kb--urn", "", None, "Urn"),
    ]


def test_reformatting_is_no_change(root):
    claim = "It _pours_\nwell.\n\n* a\n\n* b"
    pot = memo(claim=claim, rows=rows("jug", "kb--cup"), fields='tags: "y,x"', end="\n## Outcome\n\nGood.  ")
    write(root, {"pot.md": "\ufeff" + stamped(pot, 11).replace("\n", "\r\n")})
    assert memlint(root, "diff").out == "The knowledge is unchanged.\n"


def test_nesting_an_item_is_a_change(root):
    write(root, {"pot.md": POT.replace("- b", "  - b")})
    assert "section `Claim` in how its items are nested" in memlint(root, "diff").out


def test_a_rename_is_one_change_however_many_links_follow(root):
    (root / "cup.md").rename(root / "mug.md")
    commit(write(root, {"pot.md": POT.replace("[[cup]]", "[[mug]]").replace("## Outcome", "## Substance")}))
    assert changes(root, "HEAD~1", "HEAD") == [
        ("renamed", "entity", "kb--mug", "", "kb--cup", "kb--mug"),
        ("renamed", "section", "kb--pot", "Substance", "Outcome", "Substance"),
    ]
    assert changes(root) == []


def test_a_removed_entity_comes_first_in_each_format(root):
    (root / "jug.md").unlink()
    write(root, {"cup.md": CUP.replace("# Cup", "# <b>Cup\x1b")})
    assert memlint(root, "diff").out == (
        "Removed:\n  kb--jug: entity `Jug`\n\nChanged:\n  kb--cup: title from `Cup` to `<b>Cup\\x1b`\n\n"
        "Removed 1 entity. Changed 1 title.\n"
    )
    markdown = memlint(root, "diff", "--format", "markdown").out
    assert (markdown.index("### Removed") < markdown.index("### Changed"), "<b>" in markdown) == (True, False)


def test_a_mem_may_be_new(tmp_path):
    workspace(commit(tmp_path), {"cup.md": CUP})
    assert changes(tmp_path) == [("added", "entity", "kb--cup", "", None, "Cup")]


def test_an_unknown_revision_is_refused(root):
    assert "no revision `nowhere`" in refusal(memlint(root, "diff", "nowhere"))
