"""Renames, through the real server process."""

import json
import shutil

import pytest

from tests.command import CUP, commit, memlint, posix_only
from tests.lsp_client import Client, RefusedError
from tests.support import memo, mount, workspace, write

ANCHORS = "kb/.memstead/anchors.json"
POT = memo(claim="😀 [[shelf/cup#top|a cup]], not `[[shelf/cup]]`.", rows="- **REFERENCES**: [[shelf/cup]]")
FILES = {
    "kb/pot.md": POT,
    "kb/shelf/cup.md": memo("Cup", rows="- **USES**: [[shelf/jug]]"),
    "kb/shelf/jug.md": "\ufeff" + memo("Jug", rows="- **USES**: [[shelf/cup]]").replace("\n", "\r\n"),
    "other/pan.md": memo("Pan", rows="- **USES**: [[kb:shelf/cup]]"),
    ANCHORS: json.dumps({"version": 1, "entities": {"kb--shelf/cup": []}}),
}


@pytest.fixture
def root(tmp_path):
    mounts = [mount("kb", "kb"), mount("other", "other")]
    return workspace(tmp_path.resolve() / "editor", FILES, mounts, 'other = ["kb"]')


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in [*root.rglob("*.md"), root / ANCHORS]}


def by_command(root, old, new):
    """The files as `memlint rename` leaves them."""
    copy = shutil.copytree(root, root.parent / "command")
    assert memlint(copy, "rename", "entity", old, new).code == 0
    return contents(copy)


def will_rename(client, *moves):
    files = [{"oldUri": client.uri(old), "newUri": client.uri(new)} for old, new in moves]
    return client.request("workspace/willRenameFiles", files=files)


@pytest.mark.parametrize(
    ("name", "word", "placeholder"),
    [
        ("kb/pot.md", "a cup", "shelf/cup"),
        ("kb/shelf/cup.md", "Cup", "shelf/cup"),
        ("other/pan.md", "kb:", "kb:shelf/cup"),
    ],
)
def test_a_rename_from_a_link_or_a_title_is_that_of_the_command(root, name, word, placeholder):
    expected = by_command(root, "kb:shelf/cup", "mug")
    with Client(root) as client:
        assert client.capabilities["renameProvider"]["prepareProvider"]
        client.open(name)
        offset = client.texts[name].index(word)
        prepared = client.ask("prepareRename", name, offset)
        start, end = client.span(client.texts[name], prepared["range"])
        assert (prepared["placeholder"], start <= offset < end) == (placeholder, True)
        before = client.settled()
        edit = client.ask("rename", name, offset, newName="mug")
        assert client.settled() == before
        client.edit(edit)
        client.save_all()
        assert (client.rules(), client.messages) == ([], [])
    assert contents(root) == expected
    assert b"kb--mug" in expected[ANCHORS]


def test_a_rename_takes_in_unsaved_text_and_files_that_were_never_reported(root):
    with Client(root) as client:
        client.open("kb/pot.md", POT.replace("kitchen", "[[shelf/cup]]"))
        client.settled()
        write(root, {"kb/new.md": memo(rows="- **USES**: [[shelf/cup]]")})
        client.edit(client.ask("rename", "kb/pot.md", POT.index("a cup"), newName="mug"))
        assert "A [[mug]] note." in client.texts["kb/pot.md"]
        assert client.texts["kb/new.md"] == memo(rows="- **USES**: [[mug]]")


def test_a_rename_that_cannot_be_made_whole_is_refused_with_the_reason(root):
    link = POT.index("a cup")
    with Client(root) as client:
        client.open("kb/pot.md")
        assert client.ask("prepareRename", "kb/pot.md", POT.index("kitchen")) is None
        for name, reason in [("shelf/jug", "taken"), ("My Mug", "`my-mug`"), ("c#", "`#`"), ("", "no row could")]:
            with pytest.raises(RefusedError, match=reason):
                client.ask("rename", "kb/pot.md", link, newName=name)
        client.open("other/pan.md")
        client.settled()
        write(root, {"other/pan.md": FILES["other/pan.md"].replace("kitchen", "camping")})
        with pytest.raises(RefusedError, match="changed on disk"):
            client.ask("rename", "kb/pot.md", link, newName="mug")
        assert "Traceback" not in client.log
    with Client(root, creates=False) as client:
        client.open("kb/pot.md")
        with pytest.raises(RefusedError, match="this editor"):
            client.ask("rename", "kb/pot.md", link, newName="mug")


@pytest.mark.parametrize(("old", "new"), [("kb/shelf/cup.md", "kb/mug.md"), ("kb/shelf", "kb/rack")])
def test_moving_a_file_or_a_folder_is_the_commands_rename(root, old, new):
    expected = by_command(root, old, new)
    with Client(root) as client:
        assert client.capabilities["workspace"]["fileOperations"]["willRename"]
        edit = will_rename(client, (old, new))
        assert not any("kind" in step for step in edit["documentChanges"])
        client.edit(edit)
        # VS Code asks about the move within a rename's own edit too, when the links are already changed.
        assert will_rename(client, (old, new)) is None
        client.move(old, new)
        client.save_all()
        assert (client.rules(), client.messages) == ([], [])
    assert contents(root) == expected


def test_a_move_that_no_link_can_follow_is_told(root):
    write(root, {"notes/todo.md": CUP})
    with Client(root) as client:
        assert will_rename(client, ("notes/todo.md", "notes/done.md"), ("other", "elsewhere")) is None
        assert client.messages == []
        assert will_rename(client, ("kb/shelf/cup.md", "kb/My Cup.md")) is None
        assert "no link was updated" in client.messages.pop()


@posix_only
def test_moving_a_symlink_renames_nothing(root):
    (root / "kb/alias.md").symlink_to(root / "kb/shelf/cup.md")
    with Client(root) as client:
        assert will_rename(client, ("kb/alias.md", "kb/mug.md")) is None


def test_a_referrer_that_cannot_be_changed_is_named(root):
    workspace(root, {}, [mount("kb", "kb"), mount("other", "other", capability="read-only")], 'other = ["kb"]')
    with Client(root) as client:
        assert will_rename(client, ("kb/shelf/cup.md", "kb/mug.md"))
        assert "`other--pan`" in client.messages.pop()


def test_an_entity_that_was_never_saved_is_not_renamed(root):
    with Client(root) as client:
        client.open("kb/new.md", CUP)
        with pytest.raises(RefusedError, match="is not on disk"):
            client.ask("rename", "kb/new.md", CUP.index("# "), newName="old")


def test_a_rename_reaches_every_open_workspace_that_mounts_the_mem(tmp_path):
    top = tmp_path.resolve()
    pot = memo(rows="- **USES**: [[shared:cup]]")
    write(top, {"shared/cup.md": CUP})
    for name in ("one", "two"):
        workspace(top / name, {"kb/pot.md": pot}, [mount("kb", "kb"), mount("shared", "../shared")], 'kb = ["shared"]')
    workspace(top / "unrelated", {"cup.md": CUP})
    with Client(commit(top)) as client:
        client.open("one/kb/pot.md")
        client.edit(client.ask("rename", "one/kb/pot.md", pot.index("shared"), newName="mug"))
        assert client.texts == dict.fromkeys(["one/kb/pot.md", "two/kb/pot.md"], pot.replace(":cup", ":mug"))
        assert client.rules() == []
