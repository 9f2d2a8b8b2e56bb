"""Diagnostics, through the real server process."""

import json
import os
import random
import shutil

import pytest

from memlint.schema.builtin import MEMORY_KINDS_FOLDER
from tests.command import CUP, DANGLING, FIXABLE, NOTED, WARNED, check, commit, git, posix_only
from tests.lsp_client import CHANGED, CREATED, DELETED, Client
from tests.support import PIN, memo, mount, recorded, workspace, write

SEVERITIES = {"error": 1, "warning": 2, "note": 4}
PACKAGE = ".memstead/schemas/kinds@1.0.0"
DATES = "created_date: 2026-03-01\nlast_modified: 2026-03-01"
CLAIM = f"---\ntype: claim\n{DATES}\n---\n# Pot\n\n## Content\nIt pours.\n"


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def own_schema(root, files):
    """A workspace whose schema is a package of its own."""
    shutil.copytree(MEMORY_KINDS_FOLDER, root / PACKAGE)
    manifest = root / PACKAGE / "schema.yaml"
    manifest.write_bytes(manifest.read_bytes().replace(b"name: memory-kinds", b"name: kinds"))
    return workspace(root, files, [mount("kb", pin="kinds@1.0.0")])


def checked(folder):
    """What the command line finds."""
    return sorted(
        (
            one["path"],
            one["line"] - 1,
            one["rule"],
            SEVERITIES[one["severity"]],
            f"{one['message']}\nhelp: {one['help']}",
            [(other["line"] - 1, other["message"]) for other in one["related"]],
        )
        for one in check(folder, "--format", "json", "--no-cache").json["findings"]
    )


def diagnosed(client):
    return sorted(
        (
            name,
            one["range"]["start"]["line"],
            one["code"],
            one["severity"],
            one["message"],
            [(at["location"]["range"]["start"]["line"], at["message"]) for at in one.get("relatedInformation", ())],
        )
        for name, found in client.settled().items()
        for one in found
    )


def test_a_diagnostic_has_its_rule_help_place_and_related_places(root):
    text = memo(rows="- **REFERENCES**: [[cup]]\nLost words.", claim="It fills [[cup]].").replace("active", "activ")
    with Client(workspace(root, {"pot.md": memo(), "noted.md": NOTED, "warned.md": WARNED})) as client:
        client.open("pot.md", text)
        shown = client.settled()
    value, link, lost = shown["pot.md"]
    assert (value["code"], value["range"]["start"]["line"]) == ("invalid-value", 4)
    assert (link["source"], link["code"], link["severity"]) == ("memlint", "dangling-link", 1)
    assert link["data"] == {"code": "DANGLING_LINK_TARGET_MISSING"}
    assert link["message"].startswith("no entity has the id `kb--cup`\nhelp: create the entity")
    [related] = link["relatedInformation"]
    assert related["location"]["uri"] == client.uri("pot.md")
    assert text[slice(*client.span(text, related["location"]["range"]))] == "- **REFERENCES**: [[cup]]"
    assert (text[slice(*client.span(text, lost["range"]))], lost["tags"], link.get("tags")) == (
        "Lost words.",
        [1],
        None,
    )
    assert [shown[name][0]["severity"] for name in ("warned.md", "noted.md")] == [2, 4]


@pytest.mark.parametrize(("encoding", "start"), [("utf-16", 5), ("utf-32", 4), ("utf-8", 11)])
def test_positions_count_in_the_negotiated_encoding_whatever_ends_the_lines(root, encoding, start):
    text = memo(claim="你好😀 [[missing]]")
    texts = {
        "lf.md": text,
        "crlf.md": text.replace("\n", "\r\n"),
        "bom.md": "\ufeff" + text,
        "feeds.md": text.replace("# Pot", "# Pot\f\x85\u2028pot"),
    }
    place = {"start": {"line": 10, "character": start}, "end": {"line": 10, "character": start + 11}}
    with Client(workspace(root, texts), encoding=encoding) as client:
        assert client.capabilities["positionEncoding"] == encoding
        closed = client.settled()
        for name in texts:
            client.open(name)
        for shown in (closed, client.settled()):
            assert {name: [one["range"] for one in found] for name, found in shown.items()} == {
                name: [place] for name in texts
            }


def test_a_change_in_one_file_updates_the_others_and_closing_drops_unsaved_text(root):
    pot = memo(rows="- **REFERENCES**: [[cup]]", claim="It fills [[cup]].")
    dangling = [("pot.md", "dangling-link")]
    with Client(workspace(root, {"pot.md": pot})) as client:
        assert client.rules() == dangling
        client.open("cup.md", CUP)
        assert client.rules() == []
        client.close("cup.md")
        assert client.rules() == dangling
        client.open("pot.md")
        client.change("pot.md", WARNED)
        assert client.rules() == [("pot.md", "unknown-section")]
        assert client.published[-1]["version"] == 2
        client.close("pot.md")
        assert client.rules() == dangling
        client.open("pot.md")
        assert client.rules() == dangling
        client.change("pot.md", memo())
        client.save("pot.md")
        client.close("pot.md")
        assert client.rules() == []


@pytest.mark.parametrize("watches", [True, False])
def test_changes_on_disk_are_seen_with_and_without_file_events(root, watches):
    pot = memo(rows="- **REFERENCES**: [[shelf/cup]]")
    with Client(workspace(root, {"pot.md": pot}), watches=watches) as client:
        assert client.rules() == [("pot.md", "dangling-relation")]
        assert len(client.registrations) == watches
        write(root, {"shelf/cup.md": CUP})
        if watches:
            client.report(CREATED, "shelf/cup.md")
            assert client.rules() == []
        client.until(lambda: not client.shown)
        shutil.rmtree(root / "shelf")
        if watches:
            client.report(DELETED, "shelf")
            assert client.rules() == [("pot.md", "dangling-relation")]
        client.until(lambda: list(client.shown) == ["pot.md"])


def test_a_branch_switch_changes_a_thousand_files(root):
    names = [f"note-{number}.md" for number in range(1000)]
    with Client(workspace(root, dict.fromkeys(names[:900], CUP) | {"gone.md": DANGLING})) as client:
        client.open(names[0], WARNED)
        assert len(client.rules()) == 2
        (root / "gone.md").unlink()
        write(root, {name: DANGLING if name.endswith("7.md") else memo() for name in names})
        for name in names:
            client.report(CHANGED, name)
        broken = [(name, "dangling-link") for name in names if name.endswith("7.md")]
        assert client.rules() == sorted([(names[0], "unknown-section"), *broken])


def test_schema_and_workspace_files_are_checked_as_they_are_typed(root):
    claim, mounts = f"{PACKAGE}/types/claim.yaml", ".memstead/state/mounts.json"
    with Client(own_schema(root, {"pot.md": CLAIM})) as client:
        client.open(claim)
        sound = client.texts[claim]
        assert client.rules() == []
        client.change(claim, sound.replace("heading: Notes", "heading: Notes\n    required: true"))
        assert client.rules() == [("pot.md", "missing-section")]
        client.change(claim, sound.replace("sections:", "sections: ["))
        assert (claim, "invalid-schema") in client.rules()
        client.open("pot.md")
        assert client.ask("completion", "pot.md", 10) is None
        client.close(claim)
        assert client.rules() == []
        client.open(mounts, "{")
        assert client.rules() == [(mounts, "invalid-workspace")]
        client.close(mounts)
        write(root, {claim: sound.replace("required: true", "requird: true")})
        client.report(CHANGED, claim)
        assert diagnosed(client) == checked(root) != []


def test_settings_and_the_baseline_apply_as_on_the_command_line(root):
    files = {"old.md": DANGLING, "warned.md": WARNED, "drafts/one.md": DANGLING, "node_modules/two.md": DANGLING}
    check(workspace(root, files), "old.md", "--write-baseline", "known.json")
    settings = 'baseline = "known.json"\nexclude = ["drafts"]\n[severity]\nunknown-section = "error"\n'
    with Client(root) as client:
        assert len(client.rules()) == 3
        write(root, {"memlint.toml": settings})
        client.report(CREATED, "memlint.toml")
        client.open("drafts/one.md", FIXABLE)
        assert client.rules() == [("warned.md", "unknown-section")]
        assert diagnosed(client) == checked(root)
        assert client.actions("drafts/one.md") == []
        write(root, {"known.json": '{"version": 1, "findings": []}'})
        client.report(CHANGED, "known.json")
        assert ("old.md", "dangling-link") in client.rules()
        client.change("memlint.toml", 'ignore = ["dangling-link"]\nexclude = ["drafts"]')
        assert client.rules() == [("warned.md", "unknown-section")]


def errors_in(client, name):
    return [(one["range"]["start"]["line"], one["severity"], one["message"]) for one in client.settled().get(name, ())]


def test_faulty_settings_are_a_lasting_error_and_the_last_good_ones_stay_in_force(root):
    good = 'ignore = ["unknown-section"]\n'
    with Client(workspace(root, {"pot.md": DANGLING, "warned.md": WARNED, "memlint.toml": good})) as client:
        for faulty in ("selct = []", "selct = []", "exclude = ["):
            assert client.rules() == [("pot.md", "dangling-link")]
            write(root, {"memlint.toml": good + faulty})
            client.report(CHANGED, "memlint.toml")
            assert client.rules() == [("memlint.toml", ""), ("pot.md", "dangling-link")]
            [(line, severity, message)] = errors_in(client, "memlint.toml")
            assert (line, severity, "last good settings" in message) == (1, 1, True)
            write(root, {"memlint.toml": good})
            client.report(CHANGED, "memlint.toml")
        client.open("memlint.toml", "\n\nignor = []")
        [(line, _, message)] = errors_in(client, "memlint.toml")
        assert (line, "`ignor`" in message) == (2, True)
        client.close("memlint.toml")
        assert (client.rules(), client.messages) == ([("pot.md", "dangling-link")], [])


@pytest.mark.parametrize(
    ("files", "name", "line"),
    [
        ({"memlint.toml": "\nignor = []"}, "memlint.toml", 1),
        ({"pyproject.toml": '[tool.memlint]\n\nignore = "self-link"'}, "pyproject.toml", 2),
        ({"memlint.toml": '\nbaseline = "known.json"'}, "memlint.toml", 1),
        ({"memlint.toml": 'baseline = "known.json"', "known.json": "{\n\n!"}, "known.json", 2),
    ],
)
def test_the_checks_go_on_when_the_settings_or_the_baseline_are_faulty_from_the_start(root, files, name, line):
    with Client(workspace(root, {"pot.md": DANGLING, **files})) as client:
        assert client.rules() == sorted([(name, ""), ("pot.md", "dangling-link")])
        assert errors_in(client, name)[0][:2] == (line, 1)
        write(root, {"known.json": '{"version": 1, "findings": []}', "memlint.toml": 'baseline = "known.json"'})
        client.report(CHANGED, "known.json", "memlint.toml")
        assert client.rules() == [("pot.md", "dangling-link")]


def test_a_workspace_that_cannot_be_checked_at_all_says_so(root):
    with Client(workspace(root, {"pot.md": DANGLING}, mounts=[])) as client:
        [(_, severity, message)] = errors_in(client, ".memstead/workspace.toml")
        assert (severity, "mounts no mems" in message) == (1, True)


MUG = memo("Mug")
# The text that the tab opens with, and what then happens. `cup.md` starts as CUP.
HISTORIES = {
    "opened": (CUP, ["delete"]),
    "saved": (CUP, [MUG, "save", "delete"]),
    "undone": (CUP, [MUG, CUP, "delete"]),
    "undone after the deletion": (CUP, [MUG, "delete", CUP]),
    "undone past a save": (CUP, [MUG, "save", CUP, "delete"]),
    "reloaded": (CUP, ["write", MUG, "delete"]),
    "reloaded late": (CUP, ["write", "delete", MUG]),
    "opened with other line ends": (CUP.replace("\n", "\r\n"), ["delete"]),
    "given other line ends": (CUP, ["delete", CUP.replace("\n", "\r\n")]),
    "given a BOM": (CUP, ["delete", f"\ufeff{CUP}"]),
    "opened with another last line end": (f"{CUP}\n", ["delete"]),
    "opened with an older text": (MUG, ["delete"]),
}


@pytest.mark.parametrize("history", HISTORIES)
def test_a_tab_without_unsaved_changes_does_not_keep_a_deleted_entity_alive(root, history):
    opened, steps = HISTORIES[history]
    with Client(workspace(root, {"pot.md": memo(rows="- **REFERENCES**: [[cup]]"), "cup.md": CUP})) as client:
        client.open("cup.md", opened)
        for step in steps:
            client.settled()
            if step == "delete":
                (root / "cup.md").unlink()
                client.report(DELETED, "cup.md")
            elif step == "write":
                write(root, {"cup.md": MUG})
                client.report(CHANGED, "cup.md")
            elif step == "save":
                client.save("cup.md")
            else:
                client.change("cup.md", step)
        assert client.rules() == [("pot.md", "dangling-relation")]
        client.change("cup.md", memo("Beaker"))
        assert client.rules() == []


@pytest.mark.parametrize("witness", ["git", "the extension"])
def test_a_tab_whose_file_went_before_the_server_started_is_no_entity(root, witness):
    workspace(root, {"pot.md": memo(rows="- **REFERENCES**: [[cup]]"), "cup.md": CUP})
    if witness == "git":
        commit(root)
    (root / "cup.md").unlink()
    with Client(root) as client:
        client.open("cup.md", CUP.replace("\n", "\r\n"))
        if witness == "the extension":
            client.notify("textDocument/didSave", textDocument={"uri": client.uri("cup.md")})
        assert client.rules() == [("pot.md", "dangling-relation")]
        client.close("cup.md")
        client.open("cup.md", MUG)
        assert client.rules() == []


def test_a_tab_that_lags_behind_the_disk_hides_nothing_and_gets_no_edits(root):
    with Client(workspace(root, {"pot.md": FIXABLE, "cup.md": CUP})) as client:
        client.open("pot.md")
        assert client.actions("pot.md")
        write(root, {"pot.md": FIXABLE.replace("kitchen", "[[nothing]]")})
        client.report(CHANGED, "pot.md")
        assert diagnosed(client) == checked(root)
        assert client.actions("pot.md") == []


@pytest.mark.parametrize("event", ["docs", "docs/kb/pot.md", None])
def test_a_mem_that_appears_is_found_whatever_the_editor_reports(root, event):
    with Client(root, watches=event is not None) as client:
        for _ in range(2):
            assert client.rules() == []
            workspace(root / "docs/kb", {"pot.md": DANGLING})
            if event:
                client.report(CREATED, event)
                assert client.rules() == [("docs/kb/pot.md", "dangling-link")]
            client.until(lambda: client.shown)
            shutil.rmtree(root / "docs")
            client.report(DELETED, "docs")


def test_folders_come_and_go_and_files_outside_a_mem_get_nothing(root):
    workspace(root / "one/docs/kb", {"pot.md": DANGLING, "README.md": "[[nothing]]"})
    workspace(root / "two", {"pot.md": WARNED})
    write(root, {"one/notes.md": DANGLING, "plain/notes.md": DANGLING, "one/schema.yaml": "tables: ["})
    outside = ["one/docs/kb/README.md", "one/notes.md", "one/schema.yaml", "plain/notes.md"]
    with Client(root, ["one", "one/docs", "plain"]) as client:
        for name in outside:
            client.open(name)
        untitled = {"uri": "untitled:Untitled-1", "languageId": "markdown", "version": 1, "text": DANGLING}
        client.notify("textDocument/didOpen", textDocument=untitled)
        assert client.rules() == [("one/docs/kb/pot.md", "dangling-link")]
        assert (list(client.diagnostics), client.messages) == ([client.uri("one/docs/kb/pot.md")], [])
        assert client.actions("one/notes.md") == []
        event = {"added": [client.folder("two")], "removed": [client.folder("one"), client.folder("one/docs")]}
        client.notify("workspace/didChangeWorkspaceFolders", event=event)
        assert client.rules() == [("two/pot.md", "unknown-section")]
        write(root, {"plain/.memstead/config.json": json.dumps({"format": 1, "schema": PIN})})
        client.report(CREATED, "plain/.memstead/config.json")
        assert ("plain/notes.md", "dangling-link") in client.rules()


def test_with_no_folder_the_open_files_are_checked_in_their_mem(root):
    pot = memo(rows="- **REFERENCES**: [[cup]]")
    with Client(workspace(root, {"pot.md": pot, "jug.md": DANGLING, "cup.md": WARNED}), folders=()) as client:
        client.open("pot.md")
        client.open("jug.md")
        assert client.rules() == [("jug.md", "dangling-link")]
        client.close("jug.md")
        client.open("cup.md", "")
        assert client.rules() == [("pot.md", "dangling-relation")]


def test_a_mem_stops_being_empty(root):
    with Client(workspace(root, {"kb/README.md": ""}, [mount("kb", "kb")])) as client:
        assert diagnosed(client) == checked(root) != []
        client.open("kb/pot.md", memo())
        assert client.rules() == []


def test_two_spellings_of_a_uri_are_one_document(root):
    name = "My Notes/é #1, 50%/pot.md"
    workspace((root / name).parent, {"pot.md": DANGLING})
    with Client(root) as client:
        client.settled()
        upper, lower = client.uri(name), client.uri(name).replace("%C3%A9", "%c3%a9")
        client.notify(
            "textDocument/didOpen", textDocument={"uri": lower, "languageId": "markdown", "version": 1, "text": WARNED}
        )
        assert client.rules() == [(name, "unknown-section")]
        assert (client.diagnostics[upper], len(client.diagnostics[lower])) == ([], 1)


def test_a_closed_files_uri_starts_as_the_editor_spelt_its_folder(root):
    """On Windows that includes the drive, which editors spell `C:`, `c:` or `c%3A`."""
    workspace(root / "é", {"a b/pot.md": DANGLING})
    with Client(root, folders=()) as client:
        folder = client.uri("é").replace("%C3%A9", "%c3%a9")
        event = {"added": [{"uri": f"{folder}/", "name": "é"}], "removed": []}
        client.notify("workspace/didChangeWorkspaceFolders", event=event)
        client.settled()
        assert list(client.diagnostics) == [f"{folder}/a%20b/pot.md"]


@posix_only
def test_a_folder_reached_through_a_symlink_keeps_the_editors_spelling(root):
    (root / "link").symlink_to(workspace(root / "real", {"pot.md": DANGLING, "cup.md": CUP}))
    with Client(root, ["link"]) as client:
        client.open("link/cup.md", WARNED)
        assert client.rules() == [("link/cup.md", "unknown-section"), ("link/pot.md", "dangling-link")]


def test_opening_a_file_does_not_hide_what_is_wrong_with_its_bytes(root):
    content = memo("Café").encode("latin-1")
    with Client(workspace(root, {"pot.md": content})) as client:
        client.open("pot.md", content.decode(errors="replace"))
        assert client.rules() == [("pot.md", "unreadable-file")]
        client.close("pot.md")
        client.open("pot.md", content.decode("latin-1"))
        assert client.rules() == [("pot.md", "unreadable-file")]
        client.change("pot.md", memo("Café!"))
        assert client.rules() == []


def test_a_commit_to_a_mounted_branch_is_seen(root):
    repository = write(root / "mem-repo", {"jug.md": memo("Jug")})
    commit(repository)
    storage = {"type": "git-branch", "gitdir": "mem-repo/.git", "branch": "main"}
    mounts = [mount("kb", "kb"), mount("shelf", storage=storage)]
    workspace(root, {"kb/pot.md": memo(rows="- **REFERENCES**: [[shelf:cup]]")}, mounts, 'kb = "*"')
    with Client(root) as client:
        client.open("kb/pot.md")
        assert ("kb/pot.md", "dangling-relation") in client.rules()
        git(commit(write(repository, {"cup.md": DANGLING.replace("Pot", "Cup")})), "pack-refs", "--all")
        client.save("kb/pot.md")
        assert diagnosed(client) == checked(root)
        assert ("kb/pot.md", "dangling-relation") not in client.rules()
        offset = client.texts["kb/pot.md"].index("shelf:")
        assert client.ask("hover", "kb/pot.md", offset)["contents"]["value"].startswith("Cup")
        assert client.ask("definition", "kb/pot.md", offset) is None


def test_recorded_cases_get_what_the_command_line_finds(root):
    cases = [case for pack in ("checks", "entity", "schema", "workspace") for case in recorded(pack)][::6]
    with Client(root, folders=()) as client:
        for number, case in enumerate(cases):
            client.root = write(root / str(number), case["files"])
            if check(client.root).code == 2:
                continue
            client.notify("workspace/didChangeWorkspaceFolders", event={"added": [client.folder("")], "removed": []})
            # A lone CR ends a line only for the editor.
            if not any(b"\r" in path.read_bytes().replace(b"\r\n", b"") for path in client.root.rglob("*.md")):
                assert diagnosed(client) == checked(client.root), case["name"]
            client.notify("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": [client.folder("")]})
            assert client.rules() == []


NAMES = ["kb/pot.md", "kb/cup.md", "kb/cups.md", "kb/shelf/jug.md", "other/pan.md", "other/cup.md"]
LINKS = ["pot", "cup", "cups", "cupp", "Cup", "shelf/jug", "jug", "kb:pot", "other:pan", "other:cup", "pan"]
FAULTS = ["## Claim", "## Relationships", "```", "<<<<<<< HEAD", "Loose 😀 words.", "* **USES**: [[cup]]", "type: spec"]


def on_disk(path):
    return path.read_bytes() if path.exists() else None


def random_text(rng):
    rows = [f"- **{rng.choice(['PART_OF', 'PART_OF', 'USES', 'USE'])}**: [[{link}]]" for link in rng.sample(LINKS, 3)]
    lines = memo(claim=f"See [[{rng.choice(LINKS)}]].", rows="\n".join(rows[: rng.randrange(4)])).split("\n")
    for _ in range(rng.choice([0, 0, 1, 2])):
        line = rng.randrange(len(lines))
        lines[line : line + rng.randrange(2)] = rng.choice([[], [rng.choice(FAULTS)]])
    text = rng.choice(["\n", "\n", "\r\n"]).join(lines)
    return text[: rng.randrange(len(text))].removesuffix("\r") if rng.random() < 0.1 else text


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEMLINT_LSP_SEEDS", "2"))))
def test_after_any_edits_the_diagnostics_equal_a_check_of_the_same_text(root, seed):
    rng = random.Random(seed)
    mounts = [mount("kb", "kb"), mount("other", "other")]
    live = workspace(root / "live", {name: random_text(rng) for name in NAMES}, mounts, 'kb = ["other"]')
    # The last text that each open file shared with the disk.
    saved = {}
    with Client(live) as client:
        for step in range(80):
            name = rng.choice(NAMES)
            action = rng.choice(
                ["type", "type", "type", "save", "close", "close", "write", "delete", "fix", "settings"]
            )
            if action in ("write", "delete"):
                # The server can only tell that a text was saved while it is still on disk.
                client.settled()
            if action == "write":
                write(live, {name: random_text(rng)})
                client.report(CHANGED, name)
            elif action == "delete":
                (live / name).unlink(missing_ok=True)
                client.report(DELETED, name)
            elif action == "settings":
                write(live, {"memlint.toml": rng.choice(["", 'ignore = ["dangling-link"]', 'exclude = ["cup.md"]'])})
                client.report(CHANGED, "memlint.toml")
            elif name not in client.texts and (live / name).exists():
                client.open(name)
            elif action == "type" or name not in client.texts:
                client.change(name, random_text(rng))
            elif action != "fix":
                getattr(client, action)(name)
            elif offered := [one for one in client.actions(name) if not one["title"].startswith("Create")]:
                client.apply(rng.choice(offered))
            saved = {name: text for name, text in saved.items() if name in client.texts}
            saved |= {name: text for name, text in client.texts.items() if on_disk(live / name) == text.encode()}
            # Changes also pile up unchecked, as they do when the server is busy.
            if rng.random() < 0.6:
                unsaved = {name: text for name, text in client.texts.items() if text != saved.get(name)}
                same = write(shutil.copytree(live, root / str(step)), unsaved)
                assert diagnosed(client) == checked(same), step


def test_what_a_merge_has_lost_comes_and_goes_although_no_entity_changes(root):
    commit(workspace(root, {"pot.md": memo(), "cup.md": CUP}))
    git(root, "switch", "--create", "side")
    write(root, {"pot.md": memo(rows="- **USES**: [[cup]]")})
    git(commit(root), "switch", "main")
    with Client(root) as client:
        assert client.rules() == []
        for ending in (["merge", "--abort"], ["commit", "--message=Merge"]):
            git(root, "merge", "--strategy=ours", "--no-commit", "side")
            client.report(CREATED, ".git/MERGE_HEAD")
            assert client.rules() == [("pot.md", "lost-in-merge")]
            git(root, *ending)
            client.report(DELETED, ".git/MERGE_HEAD")
            assert client.rules() == []


def test_a_dangling_link_tells_of_the_commit_once_the_deletion_is_committed(root):
    commit(workspace(root, {"pot.md": memo(rows="- **USES**: [[cup]]"), "cup.md": CUP}))
    git(root, "rm", "cup.md")
    with Client(root) as client:
        before = diagnosed(client)
        git(root, "commit", "--message=Delete")
        client.report(CHANGED, ".git/logs/HEAD")
        assert before != diagnosed(client) == checked(root)


def test_a_tab_whose_line_ends_the_editor_has_changed_does_not_keep_an_entity_alive(root):
    workspace(root, {"pot.md": memo(rows="- **USES**: [[cup]]"), "cup.md": f"{CUP}One.\rSee [[jug]].\r\n"})
    with Client(root) as client:
        client.open("cup.md", shown := f"{CUP}One.\nSee [[jug]].\n")
        [link] = client.settled()["cup.md"]
        assert "jug" in shown[slice(*client.span(shown, link["range"]))]
        (root / "cup.md").unlink()
        client.report(DELETED, "cup.md")
        assert client.rules() == [("pot.md", "dangling-relation")]


def test_typing_in_a_file_that_the_editor_could_not_decode_leaves_an_error(root):
    text = memo(claim="A caf\xe9.")
    workspace(root, {"cup.md": CUP})
    (root / "pot.md").write_bytes(text.encode("latin-1"))
    with Client(root) as client:
        client.open("pot.md", damaged := text.replace("\xe9", "\ufffd"))
        client.change("pot.md", f"{damaged}More.\n")
        [error] = client.settled()["pot.md"]
        assert "saving it would destroy" in error["message"]
        assert damaged[slice(*client.span(damaged, error["range"]))] == "\ufffd"
        client.change("pot.md", f"{text}More.\n")
        assert client.rules() == []
