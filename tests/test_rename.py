"""`memlint rename entity`, and the fix that renames a file which no row can point at."""

import errno
import hashlib
import itertools
import json
import os
from pathlib import Path

import pytest

from memlint.core.document import Document
from memlint.core.findings import Fix
from memlint.errors import UsageError
from memlint.session.rename import move_files
from memlint.session.session import open_sessions
from tests.command import check, commit, found, git, memlint, posix_only, refusal
from tests.support import memo, mount, workspace, write

ROW = "- **REFERENCES**: [[cup]]"
POT = memo(claim="The cup is [[cup]].", rows=ROW)
CUP = memo("Cup")
ANCHORS = "kb/.memstead/anchors.json"
ANCHOR = [{"artifact": "https://example.org", "grain": "url", "class": "informed-by", "hash_stability": "unstable"}]


def kitchen(root, files=None, shed="write"):
    mounts = [mount("kb", "kb"), mount("shed", "shed", capability=shed)]
    stock = {"kb/pot.md": POT, "kb/cup.md": CUP, "shed/rake.md": memo("Rake")}
    return workspace(root, stock | (files or {}), mounts, 'kb = "*"\nshed = "*"\n')


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and not {".git", "locks"} & set(path.parts))
    return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in files}


def rename(root, *arguments):
    done = memlint(root, "rename", *arguments)
    assert done.code == 0, done.err
    return done


def refused(root, *arguments):
    before = contents(root)
    line = refusal(memlint(root, "rename", *arguments))
    assert contents(root) == before
    return line


@pytest.mark.parametrize(
    "names",
    [
        ("cup", "mug"),
        ("kb--cup", "kb--mug"),
        ("kb:cup", "mug"),
        ("kb/cup.md", "kb/mug.md"),
        ("kb/cup.md", "mug"),
        ("cup.md", "mug.md"),
    ],
)
def test_an_entity_is_named_by_name_id_or_path(tmp_path, names):
    expected = contents(kitchen(tmp_path))
    expected["kb/mug.md"] = expected.pop("kb/cup.md")
    expected["kb/pot.md"] = POT.replace("[[cup]]", "[[mug]]")
    assert rename(tmp_path, "entity", *names).out == "Moved 1 file, and changed 1 file.\n"
    assert contents(tmp_path) == expected


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_name_in_each_link_changes(tmp_path, start, line_end):
    def pot(name):
        links = f"[[{name}|the cup]], [[{name}#cup]], [[kb--{name}]], [[kb:{name}]], [[ ../{name}.md ]]"
        claim = f"A cup: {links}, `[[cup]]`.\n\n```\n[[cup]]\n```"
        return start + memo(claim=claim, rows=f"- **REFERENCES**: [[{name}]]").replace("\n", line_end)

    def rake(name):
        return memo("Rake", claim=f"Not [[cup]] but [[kb:{name}]].", rows=f"{ROW}\n- **REFERENCES**: [[kb--{name}]]")

    files = {"kb/pot.md": pot("cup"), "kb/cup.md": memo(claim="I am [[cup]]."), "shed/cup.md": CUP}
    kitchen(tmp_path, files | {"shed/rake.md": rake("cup")})
    rename(tmp_path, "entity", "kb:cup", "ware/mug")
    after = contents(tmp_path)
    assert (after["kb/pot.md"], after["shed/rake.md"]) == (pot("ware/mug"), rake("ware/mug"))
    assert after["kb/ware/mug.md"] == memo(claim="I am [[ware/mug]].")


def test_a_damaged_row_follows_too(tmp_path):
    kitchen(tmp_path, {"kb/pot.md": memo(rows="* **USES**: [[cup]]")})
    rename(tmp_path, "entity", "cup", "mug")
    assert contents(tmp_path)["kb/pot.md"] == memo(rows="* **USES**: [[mug]]")


@pytest.mark.parametrize("names", [("old", "new/er"), ("kb/old", "kb/new/er"), ("kb/old/", "kb/new/er/")])
def test_a_folder_moves_with_the_links_within_it(tmp_path, names):
    kitchen(tmp_path, {"kb/old/a.md": memo(rows="- **USES**: [[old/deep/b]]"), "kb/old/deep/b.md": memo("B")})
    rename(tmp_path, "entity", *names)
    assert contents(tmp_path)["kb/new/er/a.md"] == memo(rows="- **USES**: [[new/er/deep/b]]")
    assert not (tmp_path / "kb/old").exists()
    assert found(tmp_path) == []


def test_an_entity_moves_to_another_mem(tmp_path):
    rename(kitchen(tmp_path, {"kb/tray.md": memo("Tray")}), "entity", "pot", "shed:pot")
    assert contents(tmp_path)["shed/pot.md"] == POT.replace("[[cup]]", "[[kb:cup]]")
    rename(tmp_path, "entity", "kb/cup.md", "shed/")
    assert found(tmp_path) == []


def test_a_move_to_another_mem_needs_the_grants(tmp_path):
    write(kitchen(tmp_path), {".memstead/workspace.toml": 'format = "memstead-git-branch-2"\n'})
    assert "cross_mem_links" in refused(tmp_path, "entity", "pot", "shed:pot")
    assert "kb/pot.md" in refused(tmp_path, "entity", "cup", "shed:cup")


def test_a_misspelt_target_is_renamed_to_the_entity(tmp_path):
    kitchen(tmp_path, {"kb/pot.md": POT.replace("[[cup]]", "[[cpu]]")})
    rename(tmp_path, "entity", "cpu", "cup")
    assert contents(tmp_path)["kb/pot.md"] == POT


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("cup", "pot", "is taken"),
        ("cup", "blank", "is taken"),
        ("cup", "cup", "already"),
        ("cup", "Tea Mug", "`tea-mug`"),
        ("cup", "", "no row could point"),
        ("cup", "a/../../b", "no row could point"),
        ("cup", "../out/mug.md", "no mem"),
        ("cup", "m" * 200, "longer"),
        ("jug", "mug", "no entity is named"),
        ("rake", "hoe", "several mems"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, old, new, reason):
    kitchen(tmp_path, {"kb/blank.md": "", "kb/rake.md": memo("Rake")})
    assert reason in refused(tmp_path, "entity", old, new)


@posix_only
def test_a_file_that_cannot_be_written_stops_the_rename(tmp_path):
    kitchen(tmp_path, {"kb/a.md": POT})
    (tmp_path / "kb/pot.md").chmod(0o444)
    assert "nothing was renamed: kb/pot.md" in refused(tmp_path, "entity", "cup", "mug")


@pytest.mark.parametrize("is_failing", [False, True])
def test_many_drafts_reach_the_disk_before_any_file_changes(tmp_path, monkeypatch, is_failing):
    before = contents(kitchen(tmp_path, {f"kb/pot-{number}.md": POT for number in range(40)}))
    numbers = itertools.count(1)

    def fsync(descriptor):
        assert (tmp_path / "kb/pot-0.md").read_text() == POT
        if next(numbers) == 20 and is_failing:
            raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", fsync)
    done = memlint(tmp_path, "rename", "entity", "cup", "mug")
    if is_failing:
        assert "nothing was renamed" in refusal(done)
        assert contents(tmp_path) == before
    else:
        assert (done.code, next(numbers)) == (0, 42)


@posix_only
def test_nothing_moves_behind_a_symlink(tmp_path):
    kitchen(tmp_path)
    (tmp_path / "kb/out").symlink_to(tmp_path / "shed")
    assert "symlink" in refused(tmp_path, "entity", "cup", "out/cup")


@pytest.mark.parametrize("writes", [1, 2, 3])
def test_a_second_run_finishes_a_rename_that_stopped(tmp_path, monkeypatch, writes):
    files = {"kb/a.md": POT, ANCHORS: json.dumps({"version": 1, "entities": {"kb--cup": ANCHOR}})}
    whole, broken = kitchen(tmp_path / "whole", files), kitchen(tmp_path / "broken", files)
    rename(whole, "entity", "cup", "mug")
    allowed = iter(range(writes))

    def failing(real):
        def call(*paths):
            if paths[1].endswith((".md", "anchors.json")) and next(allowed, None) is None:
                raise OSError(28, "No space left on device")
            real(*paths)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing(os.replace))
        patch.setattr(os, "rename", failing(os.rename))
        assert "part-way" in refusal(memlint(broken, "rename", "entity", "cup", "mug"))
    rename(broken, "entity", "cup", "mug")
    assert contents(broken) == contents(whole)


def test_referrers_in_a_read_only_mem_are_named(tmp_path):
    rake = memo("Rake", rows="- **USES**: [[kb:cup]]")
    kitchen(tmp_path, {"shed/rake.md": rake}, shed="read-only")
    assert "`shed--rake` still has the old name" in rename(tmp_path, "entity", "cup", "mug").err
    assert contents(tmp_path)["shed/rake.md"] == rake
    assert "cannot be moved" in refused(tmp_path, "entity", "shed:rake", "hoe")


def test_an_excluded_file_with_a_link_is_named(tmp_path):
    kitchen(tmp_path, {"memlint.toml": 'exclude = ["kb/pot.md", "kb/jug.md"]\n', "kb/jug.md": CUP})
    err = rename(tmp_path, "entity", "cup", "mug").err
    assert "kb/pot.md may still have the old name" in err
    assert "jug" not in err


def test_a_link_in_a_merge_conflict_stops_the_rename(tmp_path):
    kitchen(tmp_path, {"kb/jug.md": memo(claim="<<<<<<< ours\nA [[cup]].\n=======\nNo [[cup]].\n>>>>>>> theirs")})
    assert "kb/jug.md has the old name in damaged text" in refused(tmp_path, "entity", "cup", "mug")


def test_the_patch_makes_the_same_rename(tmp_path):
    patched, renamed = (commit(kitchen(tmp_path / name)) for name in ("patched", "renamed"))
    before = contents(patched)
    (tmp_path / "patch").write_bytes(rename(patched / "kb", "entity", "cup", "ware/mug", "--diff").raw)
    assert contents(patched) == before
    git(patched, "apply", tmp_path / "patch")
    rename(renamed, "entity", "cup", "ware/mug")
    assert contents(patched) == contents(renamed)


def test_sidecar_entries_follow_and_no_ledger_is_written(tmp_path):
    def sidecars(name):
        mark = hashlib.sha256(f"## claim\n\nThe cup is [[{name}]].".encode()).hexdigest()[:16]
        entities = {
            name: {"disposition": "adopt", "landed_sections": {"claim": "expired"}},
            "pot": {"disposition": "adopt", "landed_sections": {"claim": mark}},
        }
        baselines = {"kb--pot": [{"rel_type": "REFERENCES", "target": f"kb--{name}", "target_hash": "0"}]}
        data = {
            ANCHORS: {"version": 1, "entities": {f"kb--{name}": ANCHOR, "kb--pot": ANCHOR}},
            "kb/.memstead/derivations.json": {"version": 1, "baselines": baselines},
            "kb/.memstead/proposals.json": {"version": 1, "proposals": [{"id": "cup", "entities": entities}]},
        }
        return {path: json.dumps(value, indent=2) for path, value in data.items()}

    rename(kitchen(tmp_path, sidecars("cup")), "entity", "cup", "mug")
    assert {path: text for path, text in contents(tmp_path).items() if "kb/.memstead" in path} == sidecars("mug")


@pytest.mark.parametrize("text", ["{", json.dumps({"version": 1, "entities": {"kb--cup": ANCHOR, "kb--mug": ANCHOR}})])
def test_anchors_that_could_not_follow_stop_the_rename(tmp_path, text):
    assert "anchors.json" in refused(kitchen(tmp_path, {ANCHORS: text}), "entity", "cup", "mug")


def test_an_editor_gets_the_edits_for_several_moves(tmp_path):
    [session] = open_sessions([str(kitchen(tmp_path, {"kb/old/a.md": memo(rows="- **USES**: [[cup]]")}))])
    paths = [("kb/cup.md", "kb/mug.md"), ("kb/old", "kb/new"), ("kb/photo.png", "photo.png"), ("shed", "barn")]
    fix = move_files(session, [(str(tmp_path / old), str(tmp_path / new)) for old, new in paths]).fix
    assert fix.renamed == (("kb--cup", "kb--mug"), ("kb--old/a", "kb--new/a"))
    assert {Path(edit.place.path).name for edit in fix.edits} == {"pot.md", "a.md"}
    with pytest.raises(UsageError, match="no entity of this workspace"):
        move_files(session, [(str(tmp_path / "kb/cup.md"), str(tmp_path / "cup.md"))])


@pytest.mark.parametrize(
    ("old", "new"),
    [("The cup", "The mug"), ("|a cup", "|a mug"), ("|a cup", ""), ("#cup", "#mug"), ("`[[cup]]`", "`[[mug]]`")],
)
def test_the_proof_lets_a_rename_change_no_prose_label_or_code(tmp_path, old, new):
    pot = memo(claim="The cup is [[cup#cup|a cup]], or `[[cup]]`.", rows=ROW)
    [session] = open_sessions([str(kitchen(tmp_path, {"kb/pot.md": pot}))])
    document = Document(str(tmp_path / "kb/pot.md"), pot)

    def objections(text):
        fix = Fix("rename", False, (document.edit((0, len(pot)), text),), renamed=(("kb--cup", "kb--mug"),))
        return session.objections_to(session.changes_of(fix), fix)

    renamed = pot.replace("[[cup#", "[[mug#").replace(ROW, ROW.replace("cup", "mug"))
    assert not objections(renamed)
    assert objections(renamed.replace(old, new))


def test_misnamed_files_are_renamed_with_their_links(tmp_path):
    files = {
        "kb/Tea Cup.md": memo(claim="It is on the [[Big_Tray]]."),
        "kb/Big_Tray.md": memo("Tray"),
        "kb/pot.md": memo(claim="It fills the [[Tea Cup]] on [[Big_Tray|it]].", rows="- **USES**: [[Tea Cup]]"),
    }
    before = contents(kitchen(tmp_path, files))
    check(tmp_path, "--fix")
    assert contents(tmp_path) == before
    assert check(tmp_path, "--fix", "--unsafe-fixes", "--fail-on", "warning").code == 0
    after = contents(tmp_path)
    assert "It fills the [[tea-cup|Tea Cup]] on [[big-tray|it]]." in after["kb/pot.md"]
    assert "- **USES**: [[tea-cup]]" in after["kb/pot.md"]
    assert "It is on the [[big-tray|Big_Tray]]." in after["kb/tea-cup.md"]


@pytest.mark.parametrize("name", ["CUP.", "cup (1)"])
def test_a_taken_name_and_a_copy_get_no_fix(tmp_path, name):
    before = contents(kitchen(tmp_path, {f"kb/{name}.md": CUP}))
    check(tmp_path, "--fix", "--unsafe-fixes")
    assert contents(tmp_path) == before


def test_the_fix_of_a_misnamed_file_sees_later_edits(tmp_path):
    [session] = open_sessions([str(kitchen(tmp_path, {"kb/Tea Mug.md": CUP}))])
    session.findings()
    session.update(str(tmp_path / "kb/pot.md"), memo(claim="It fills the [[Tea Mug]].").encode())
    [fix] = [finding.fix for finding in session.findings() if finding.rule == "unlinkable-name"]
    assert [Path(edit.place.path).name for edit in fix.edits] == ["pot.md"]


def test_one_run_renames_all_misnamed_files_that_a_hub_links_to(tmp_path, monkeypatch):
    monkeypatch.setattr("memlint.edit.fixer._MOST_ROUNDS", 1)
    monkeypatch.setattr("memlint.project.inspector._MOST_MOVES", 2)
    names = [f"Tea {number}" for number in range(6)]
    files = {f"kb/{name}.md": memo(name, claim="Like [[Tea 0]].") for name in [*names, "tea_5"]}
    kitchen(tmp_path, files | {"kb/hub.md": memo(claim=" ".join(f"[[{name}]]" for name in names))})
    done = check(tmp_path, "--fix", "--unsafe-fixes", "--select", "unlinkable-name")
    assert "Fixed 6 findings" in done.out
    assert found(tmp_path, "--select", "unlinkable-name,dangling-link") == [("kb/tea_5.md", "unlinkable-name")]
    assert "[[tea-5|Tea 5]]" in contents(tmp_path)["kb/hub.md"]
    assert "[[tea-0|Tea 0]]" in contents(tmp_path)["kb/tea-5.md"]


def test_a_name_that_is_a_folder_and_an_entity_must_say_which(tmp_path):
    root = kitchen(tmp_path, {"kb/cup/lid.md": memo("Lid")}) / "kb"
    assert "both a folder and an entity" in refusal(memlint(root, "rename", "entity", "cup", "mug"))
    rename(root, "entity", "cup/", "ware")
    assert {"cup.md", "ware/lid.md"} <= contents(root).keys()


@pytest.mark.parametrize("old", ["cup", "kb/cup.md"])
def test_links_to_a_file_that_has_moved_do_not_move_the_folder_of_its_name(tmp_path, old):
    kitchen(tmp_path, {"kb/cup/lid.md": memo("Lid")})
    (tmp_path / "kb/cup.md").rename(tmp_path / "kb/mug.md")
    rename(tmp_path, "entity", old, "mug")
    assert "[[mug]]" in contents(tmp_path)["kb/pot.md"]
    assert "kb/cup/lid.md" in contents(tmp_path)


def test_a_new_path_through_the_mems_folder_does_not_repeat_that_folder(tmp_path):
    rename(kitchen(tmp_path), "entity", "cup", "kb/mug")
    assert "kb/mug.md" in contents(tmp_path)


def test_links_that_dangled_at_the_new_name_are_named(tmp_path):
    kitchen(tmp_path, {"kb/urn.md": memo(rows="- **USES**: [[mug]]")})
    assert "`kb--urn` linked to `kb--mug`" in rename(tmp_path, "entity", "cup", "mug").err


def test_edits_that_overlap_are_refused_and_not_left_out(tmp_path):
    [session] = open_sessions([str(kitchen(tmp_path))])
    document, start = Document(str(tmp_path / "kb/pot.md"), POT), POT.index("[[cup]]")
    edits = tuple(document.edit((start, start + len("[[cup]]")), text) for text in ("[[mug]]", "[[kb:mug]]"))
    fix = Fix("rename", False, edits, renamed=(("kb--cup", "kb--mug"),))
    assert session.objections_to(session.changes_of(fix), fix)


@pytest.mark.parametrize("link", ["~~[[cup]]~~", "<!-- [[cup]] -->"])
def test_a_link_that_was_put_aside_follows_too(tmp_path, link):
    rename(kitchen(tmp_path, {"kb/urn.md": memo(claim=f"It was {link}.")}), "entity", "cup", "mug")
    assert link.replace("cup", "mug") in contents(tmp_path)["kb/urn.md"]


def test_anchors_can_follow_after_the_links_have(tmp_path):
    commit(kitchen(tmp_path, {ANCHORS: json.dumps({"version": 1, "entities": {"kb--cup": ANCHOR}})}))
    git(tmp_path, "mv", "kb/cup.md", "kb/mug.md")
    check(tmp_path, "--fix")
    rename(tmp_path, "entity", "cup", "mug")
    assert json.loads(contents(tmp_path)[ANCHORS])["entities"] == {"kb--mug": ANCHOR}
