"""Fixes and navigation, through the real server process."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol.converters import get_converter

from memlint.lsp.text import Text
from tests.command import CUP, FIXABLE, FIXED, NOTED, check, commit
from tests.lsp_client import Client, Positions
from tests.support import memo, mount, workspace, write

FIX_ALL = "source.fixAll.memlint"
CONVERTER = get_converter()


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def titles(actions):
    return [action["title"] for action in actions]


@pytest.mark.parametrize("versioned", [True, False])
def test_each_finding_has_its_quick_fix_and_a_suggestion_is_only_a_guess(root, versioned):
    text = FIXABLE.replace("kitchen note", "😀 [[cups]] note")
    with Client(workspace(root, {"cup.md": CUP}), creates=versioned) as client:
        client.open("pot.md", text)
        [safe] = client.actions("pot.md", (len(text) - 1,) * 2, triggerKind=2)
        assert (safe["kind"], safe["isPreferred"], safe["diagnostics"][0]["code"]) == (
            "quickfix",
            True,
            "malformed-row",
        )
        assert "unsafe" not in safe["title"]
        assert ("documentChanges" in safe["edit"]) == versioned
        client.apply(safe)
        guess, *creations = client.actions("pot.md", (text.index("😀"),) * 2)
        assert (guess["title"], guess["isPreferred"], bool(creations)) == ("Link to `cup` (a guess)", False, versioned)
        assert client.actions("pot.md", only=[FIX_ALL]) == []
        client.apply(guess)
        assert client.texts["pot.md"] == FIXED.replace("kitchen note", "😀 [[cup]] note")
        assert client.rules() == []


def test_fixing_all_makes_the_command_lines_safe_fixes_as_small_edits(root):
    text = FIXABLE.replace("kitchen note", "[[cups]] note").replace("## Claim", "##Claim")
    texts = {"lf.md": text, "crlf.md": text.replace("\n", "\r\n"), "bom.md": f"\ufeff{text}", "noted.md": NOTED}
    with Client(workspace(root, {"cup.md": CUP, **texts})) as client:
        for name in texts:
            client.open(name)
        before = client.settled()
        offered = {name: client.actions(name, (0, 0), only=["source.fixAll"]) for name in texts}
        assert offered.pop("noted.md") == []
        for name in texts:
            client.change(name, client.texts[name])
        assert client.settled() == before
        for name, [action] in offered.items():
            [change] = action["edit"]["documentChanges"]
            assert (action["kind"], [edit["newText"] for edit in change["edits"]]) == (FIX_ALL, [" ", "-"])
            client.change(name, client.edited(texts[name], change["edits"]))
            assert client.actions(name, only=[FIX_ALL]) == []
    check(root, "--fix")
    assert client.texts == {name: (root / name).read_bytes().decode() for name in texts}


@pytest.mark.parametrize("settings", ['exclude = ["pot.md"]\nignore =\n', 'baseline = "missing.json"\n'])
def test_under_faulty_settings_nothing_is_fixed_in_bulk_as_on_the_command_line(root, settings):
    with Client(workspace(root, {"cup.md": CUP, "pot.md": FIXABLE, "memlint.toml": settings})) as client:
        client.open("pot.md")
        assert [action["kind"] for action in client.actions("pot.md")] == ["quickfix"]
        assert check(root, "--fix").code == 2
        client.change("memlint.toml", "")
        assert [action["kind"] for action in client.actions("pot.md")] == ["quickfix", FIX_ALL]


def test_the_lightbulb_and_the_menu_agree_on_a_repair_that_would_close_a_cycle(root):
    automatic, asked = 2, 1
    files = {"pot.md": memo(rows="* **PART_OF**: [[cup]]"), "cup.md": memo(rows="- **PART_OF**: [[pot]]")}
    with Client(workspace(root, files)) as client:
        client.open("pot.md")
        for kind in (automatic, asked, automatic):
            assert client.actions("pot.md", triggerKind=kind) == []
        client.change("cup.md", CUP)
        [lightbulb] = client.actions("pot.md", triggerKind=automatic)
        quick_fix, fix_all = client.actions("pot.md", triggerKind=asked)
        assert (lightbulb, lightbulb["isPreferred"], fix_all["kind"]) == (quick_fix, True, FIX_ALL)


def test_an_unsafe_fix_says_so_and_may_move_a_file_along_with_its_links(root):
    files = {"Tea Cup.md": CUP, "pot.md": memo(claim="It fills [[Tea Cup]].")}
    with Client(workspace(root, files)) as client:
        client.open("Tea Cup.md")
        [action] = client.actions("Tea Cup.md")
        assert (action["title"].endswith("(unsafe)"), action["isPreferred"]) == (True, False)
        assert [step.get("kind") for step in action["edit"]["documentChanges"]] == [None, "rename"]
        client.apply(action)
        assert (client.texts["tea-cup.md"], "[[tea-cup" in client.texts["pot.md"]) == (CUP, True)
    with Client(workspace(root / "plain", files), creates=False) as client:
        client.open("Tea Cup.md")
        assert client.actions("Tea Cup.md") == []


def test_a_required_field_that_is_left_empty_is_pointed_at(root):
    pot = "---\ntype: decision\n---\n\n# Pot\n\n## Decision\nSee [[cup]].\n"
    with Client(workspace(root, {"pot.md": pot}, [mount("kb", pin="engineering@0.4.0")])) as client:
        client.open("pot.md")
        client.apply(next(one for one in client.actions("pot.md") if one["title"] == "Create the decision `cup`"))
        lines = client.texts["cup.md"].splitlines()
        shown = {one["code"]: lines[one["range"]["start"]["line"]] for one in client.settled()["cup.md"]}
        assert (shown["invalid-value"], shown["empty-field"]) == ("decided_on: ", "deciders: ")


def test_nothing_outside_the_repository_is_quoted_or_named(root):
    write(root, {"private/secret-plan.md": memo("Secret", claim="Hush.", rows="- **USES**: [[kb:pot]]")})
    pot = memo(claim="See [[far:secret-plan]], and [[", rows="- **REFERENCES**: [[far:secret-plan]]")
    mounts = [mount("kb", "kb"), mount("far", "../private")]
    workspace(root / "checkout", {"kb/pot.md": memo(), "kb/cup.md": CUP}, mounts, 'kb = "*"\nfar = "*"')
    with Client(commit(root / "checkout")) as client:
        client.open("kb/pot.md", pot)
        link = pot.index("far:")
        assert client.ask("hover", "kb/pot.md", link) is client.ask("definition", "kb/pot.md", link) is None
        assert client.ask("references", "kb/pot.md", 0, context={"includeDeclaration": False}) == []
        items = client.ask("completion", "kb/pot.md", pot.index("[[\n") + 2)["items"]
        assert [item["label"] for item in items] == ["cup"]


@given(*[st.text("ab😀\r\n", max_size=12)] * 2, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_edits_turn_one_text_into_the_other(before, after, encoding):
    edits = CONVERTER.unstructure(Text("", before, encoding).edits_to(after))
    assert Positions(encoding).edited(before, edits) == after


def test_a_missing_entity_is_created_with_what_its_type_requires(root):
    pot = memo(claim="It fills [[shelf/tea-cup]].", rows="- **REFERENCES**: [[shelf/tea-cup]]")
    with Client(workspace(root, {"pot.md": pot})) as client:
        client.open("pot.md")
        offered = client.actions("pot.md")
        assert titles(offered)[:2] == ["Create the memo `shelf/tea-cup`", "Create the assertion `shelf/tea-cup`"]
        client.apply(offered[0])
        client.until(lambda: client.shown_documents)
        assert client.shown_documents == [client.uri("shelf/tea-cup.md")]
        text = client.texts["shelf/tea-cup.md"]
        assert text.endswith("status: active\n---\n\n# Tea cup\n\n## Claim\n\n## Context\n")
        assert set(client.rules()) == {("shelf/tea-cup.md", "missing-section")}
        client.change("shelf/tea-cup.md", text.replace("Claim\n", "Claim\nIt holds.\n") + "A note.\n")
        assert client.rules() == []
        for link in ("../../outside.txt", "?!", "elsewhere:cup", "node_modules/cup"):
            client.change("pot.md", memo(claim=f"It fills [[{link}]]."))
            assert client.actions("pot.md") == []


def test_a_link_that_is_written_as_a_title_creates_the_entity_of_that_title(root):
    pot = memo(claim="It needs [[Symbol Table]], or [[Symbol Table|a table]].", rows="- **USES**: [[Symbol Table]]")
    with Client(workspace(root, {"pot.md": pot})) as client:
        client.open("pot.md")
        [action] = [one for one in client.actions("pot.md") if one["title"] == "Create the memo `symbol-table`"]
        client.apply(action)
        assert "\n# Symbol Table\n" in client.texts["symbol-table.md"]
        claim = "It needs [[symbol-table|Symbol Table]], or [[symbol-table|a table]]."
        assert client.texts["pot.md"] == memo(claim=claim, rows="- **USES**: [[symbol-table]]")
        assert set(client.rules()) == {("symbol-table.md", "missing-section")}


def test_definition_references_and_hover(root):
    pot = memo(claim="😀 [[cup|a cup]] `[[cup]]` [[nowhere]]", rows="- **USES**: [[cup]]")
    files = {"cup.md": memo("Cup", claim="It holds [[cup]]."), "jug.md": memo(rows="- **USES**: [[kb:cup]]")}
    with Client(workspace(root, files)) as client:
        client.open("pot.md", pot)
        link = pot.index("[[cup|")
        target = client.ask("definition", "pot.md", link)
        assert (target["uri"], target["range"]["start"]) == (client.uri("cup.md"), {"line": 7, "character": 0})
        assert client.ask("definition", "pot.md", len(pot) - 3) == target
        hover = client.ask("hover", "pot.md", link + 5)
        assert hover["contents"] == {"kind": "plaintext", "value": "Cup\n\nkb--cup (memo)\n\nIt holds [[cup]]."}
        assert client.span(pot, hover["range"]) == (link, link + len("[[cup|a cup]]"))
        for offset in (0, pot.index("`") + 4, pot.index("nowhere")):
            assert client.ask("hover", "pot.md", offset) is client.ask("definition", "pot.md", offset) is None

        client.open("cup.md")
        found = client.ask("references", "cup.md", 0, context={"includeDeclaration": False})
        assert [(one["uri"].rpartition("/")[2], *one["range"]["start"].values()) for one in found] == [
            ("cup.md", 10, 9),
            ("jug.md", 16, 12),
            ("pot.md", 10, 3),
            ("pot.md", 16, 12),
        ]
        assert client.ask("references", "pot.md", link, context={"includeDeclaration": True}) == [target, *found]
