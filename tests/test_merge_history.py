"""Merges in a real repository: `--fix` from the index, `lost-in-merge`, and git's driver."""

import json
import os
import subprocess
import sys

import pytest

from memlint.core import limits
from memlint.entity.conflicts import conflicts_in
from tests.command import check, commit, found, git, memlint, posix_only, refusal
from tests.lsp_client import Client
from tests.support import PIN, memo, mount, workspace, write
from tests.test_merge import anchors, rows, stamped

LEDGER, ANCHORS = ".memstead/changes.jsonl", ".memstead/anchors.json"
NEIGHBOURS = {f"{name}.md": memo(name, claim=f"The {name} is a {name}-like thing.") for name in ("cup", "jug", "urn")}
BASE = memo(claim="- a", rows=rows("cup"), fields="tags: x")
OURS = stamped(memo(claim="- a\n- b", rows=rows("cup", "urn"), fields="tags: x"), 11)
THEIRS = stamped(memo(claim="- a\n- c", rows=rows("jug"), fields="tags: x, y"), 12)
BOTH = stamped(memo(claim="- a\n- b\n- c", rows=rows("urn", "jug"), fields="tags: x, y"), 12)


def change(root, files):
    """A text is that of `pot.md`, and None deletes a file."""
    for name, content in ({"pot.md": files} if isinstance(files, str) else files).items():
        if content is None:
            (root / name).unlink()
        else:
            write(root, {name: content})
    return commit(root)


def diverged(root, base=BASE, ours=OURS, theirs=THEIRS):
    change(workspace(root, NEIGHBOURS), base)
    git(root, "switch", "--create", "topic")
    change(root, theirs)
    git(root, "switch", "main")
    return change(root, ours)


def stopped(root, *sides, command=("merge", "topic")):
    assert git(diverged(root, *sides), *command, check=False).returncode == 1
    return root


def text_of(root, name="pot.md"):
    return (root / name).read_bytes().decode()


def messages(root, *options):
    findings = check(root, "--format", "json", *options).json["findings"]
    return [finding["message"] for finding in findings if finding["severity"] != "note"]


def take_ours(root):
    git(root, "restore", "--source=HEAD", "--staged", "--worktree", ".")
    return root


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("how", ["merge", "cherry-pick"])
def test_fix_finishes_what_git_stopped_on(tmp_path, how, style):
    stopped(tmp_path, command=("-c", f"merge.conflictStyle={style}", how, "topic"))
    done = check(tmp_path, "--fix")
    assert (done.code, text_of(tmp_path)) == (0, BOTH)
    assert "git add -- pot.md" in done.out


def test_many_files_merge_as_one_does(tmp_path):
    """So many are shared between processes. Every other one has a clash, and one cannot be merged at all."""

    def files(text, clashing):
        named = {f"pot-{n}.md": text.replace("kitchen", clashing) if n % 2 else text for n in range(44)}
        return {**named, "urn.md": f"{text}<<<<<<< a\nOne.\n=======\nTwo.\n>>>>>>> b\n"}

    stopped(tmp_path, files(BASE, "kitchen"), files(OURS, "shed"), files(THEIRS, "hall"))
    assert check(tmp_path, "--fix").code == 1
    marked = BOTH.replace("A kitchen note.", "<<<<<<< HEAD\nA shed note.\n=======\nA hall note.\n>>>>>>> topic")
    assert [text_of(tmp_path, f"pot-{n}.md") for n in range(44)] == [BOTH, marked] * 22


def test_fix_finishes_a_rebase(tmp_path):
    stopped(tmp_path, BASE, THEIRS, OURS, command=("rebase", "topic"))
    assert (check(tmp_path, "--fix").code, text_of(tmp_path)) == (0, BOTH)


def test_fix_finishes_a_stash_pop(tmp_path):
    write(change(workspace(tmp_path, NEIGHBOURS), BASE), {"pot.md": THEIRS})
    git(tmp_path, "stash")
    assert git(change(tmp_path, OURS), "stash", "pop", check=False).returncode == 1
    assert (check(tmp_path, "--fix").code, text_of(tmp_path)) == (0, BOTH)


def test_diff3_markers_need_no_repository(tmp_path):
    root = stopped(tmp_path / "repository", command=("-c", "merge.conflictStyle=diff3", "merge", "topic"))
    plain = workspace(tmp_path / "plain", {**NEIGHBOURS, "pot.md": text_of(root)})
    assert (check(plain, "--fix").code, text_of(plain)) == (0, BOTH)


def test_without_a_base_the_help_says_what_is_lacking(tmp_path):
    marked = text_of(stopped(tmp_path / "repository"))
    plain = workspace(tmp_path / "plain", {**NEIGHBOURS, "pot.md": marked})
    done = check(plain, "--fix")
    assert (done.code, "no common ancestor" in done.out, "- b\n=======\n- c" in text_of(plain)) == (1, True, True)


def test_hand_edits_stay(tmp_path):
    stopped(tmp_path)
    write(tmp_path, {"pot.md": text_of(tmp_path).replace("kitchen", "shed").replace("- c\n", "- c, mostly\n")})
    assert check(tmp_path, "--fix").code == 0
    assert text_of(tmp_path) == BOTH.replace("kitchen", "shed").replace("- c\n", "- c, mostly\n")


def test_a_checkout_with_crlf_keeps_its_line_ends(tmp_path):
    root = diverged(tmp_path)
    change(root, {".gitattributes": "*.md eol=crlf\n"})
    git(root, "merge", "topic", check=False)
    assert (check(root, "--fix").code, text_of(root)) == (0, BOTH.replace("\n", "\r\n"))


def test_a_clash_keeps_the_users_markers_around_itself_alone(tmp_path):
    root = diverged(tmp_path, BASE, OURS.replace("kitchen", "shed"), THEIRS.replace("kitchen", "hall"))
    write(root, {".gitattributes": "*.md conflict-marker-size=9\n"})
    git(root, "merge", "topic", check=False)
    assert check(root, "--fix").code == 1
    marked = "<<<<<<<<< HEAD\nA shed note.\n=========\nA hall note.\n>>>>>>>>> topic\n"
    assert text_of(root) == BOTH.replace("A kitchen note.\n", marked)
    [finding] = [one for one in check(root, "--format", "json").json["findings"] if one["severity"] != "note"]
    assert (finding["code"], finding["fix"]) == (None, None)
    assert finding["message"].endswith("of `Context`: ours to `A shed note.`, and theirs to `A hall note.`")


def test_no_other_repair_touches_a_conflict_that_the_engine_loads(tmp_path):
    conflict = "<<<<<<<<< a\nOne.\n\n## Outcome\nGood.\n=========\nTwo.\n\n## Outcome\nBad.\n>>>>>>>>> b\n"
    workspace(tmp_path, {"pot.md": memo() + conflict})
    assert ("pot.md", "duplicate-heading") in found(tmp_path, "--fix", "--unsafe-fixes")
    assert text_of(tmp_path) == memo() + conflict


def test_fix_finishes_a_merge_after_merges_that_crossed(tmp_path):
    def with_item(item, day):
        return BOTH.replace("03-12T", f"03-{day}T").replace("- c\n", f"- c\n{item}")

    git(diverged(tmp_path), "tag", "first")
    for branch, other, item, day in (("topic", "first", "- e\n", 20), ("main", "topic~2", "- d\n", 21)):
        git(tmp_path, "switch", branch)
        git(tmp_path, "merge", other, check=False)
        change(change(tmp_path, BOTH), with_item(item, day))
    git(tmp_path, "merge", "topic", check=False)
    assert len(git(tmp_path, "merge-base", "--all", "HEAD", "topic").stdout.split()) == 2
    assert (check(tmp_path, "--fix").code, text_of(tmp_path)) == (0, with_item("- d\n- e\n", 21))


def test_a_deletion_clashes_with_a_change(tmp_path):
    stopped(tmp_path, BASE, {"pot.md": None}, THEIRS)
    [message] = messages(tmp_path)
    assert "our side removed it" in message
    git(tmp_path, "rm", "pot.md")
    assert found(tmp_path) == []


def test_markers_inside_a_code_block_are_seen_during_a_merge(tmp_path):
    stopped(tmp_path, *(memo(claim=f"```\n{word}\n```") for word in ("boil", "brew", "pour")))
    assert found(tmp_path) == [("pot.md", "merge-conflict")]


def test_a_removed_row_stays_removed_when_its_target_is_renamed(tmp_path):
    ours = {"cup.md": None, "mug.md": NEIGHBOURS["cup.md"], "pot.md": BASE.replace("[[cup]]", "[[mug]]")}
    stopped(tmp_path, BASE, ours, stamped(memo(claim="- a", fields="tags: x"), 12))
    assert (check(tmp_path, "--fix").code, "[[" in text_of(tmp_path)) == (0, False)


def engine_files(*names):
    ledger = "".join(f'{{"ts":"2026-03-0{day}T09:00:00Z"}}\n' for day in names)
    return {LEDGER: ledger, ANCHORS: anchors(**{"kb--cup": names}).replace('"url"', ANCHOR_TAIL)}


ANCHOR_TAIL = '"url",\n        "class": "informed-by",\n        "hash_stability": "unstable"'


def listed(**pages):
    return {ANCHORS: anchors(**{f"kb--{id}": pages[id] for id in pages}).replace('"url"', ANCHOR_TAIL)}


def test_fix_merges_ledgers_and_anchors(tmp_path):
    stopped(tmp_path, engine_files("1"), engine_files("1", "3"), engine_files("1", "2"))
    assert sorted(found(tmp_path)) == [(ANCHORS, "merge-conflict"), (LEDGER, "merge-conflict")]
    assert check(tmp_path, "--fix").code == 0
    assert text_of(tmp_path, LEDGER) == engine_files("1", "2", "3")[LEDGER]
    assert text_of(tmp_path, ANCHORS) == engine_files("1", "3", "2")[ANCHORS]


def test_a_leftover_marker_in_a_json_file_is_still_an_error(tmp_path):
    name = ".memstead/state/mounts.json"
    write(tmp_path, {name: "<<<<<<< HEAD\n" + text_of(workspace(tmp_path, NEIGHBOURS), name)})
    assert found(tmp_path) == [(name, "invalid-workspace")]


@pytest.mark.parametrize("options", [["--ignore", "merge-conflict"], ["--select", "dangling-link"], ["cup.md"]])
def test_no_filter_passes_a_workspace_whose_mounts_hold_a_conflict(tmp_path, options):
    workspace(tmp_path, {**NEIGHBOURS, ".memstead/state/mounts.json": "<<<<<<< a\n{}\n=======\n[]\n>>>>>>> b\n"})
    assert check(tmp_path, *options).code == 1


def test_fix_merges_the_config_of_a_bare_mem(tmp_path):
    def config(**keys):
        return {".memstead/config.json": json.dumps({"schema": PIN, **keys}, indent=2)}

    change(tmp_path, {**config(), **NEIGHBOURS})
    git(tmp_path, "switch", "--create", "topic")
    change(tmp_path, config(title="Tea"))
    git(tmp_path, "switch", "main")
    git(change(tmp_path, config(language="en")), "merge", "topic", check=False)
    assert check(tmp_path, "--ignore", "merge-conflict").code == 1
    assert check(tmp_path, "--fix").code == 0
    assert {".memstead/config.json": text_of(tmp_path, ".memstead/config.json")} == config(language="en", title="Tea")


def test_the_mems_are_checked_once_their_mounts_are_merged(tmp_path):
    name = ".memstead/state/mounts.json"
    mounts = json.loads(text_of(workspace(tmp_path / "model", {}), name))
    ours, theirs = ({name: json.dumps({**mounts, key: 1}, indent=2)} for key in "ab")
    root = stopped(tmp_path / "repository", BASE, {**ours, "pot.md": OURS}, {**theirs, "pot.md": THEIRS})
    assert (check(root, "--fix").code, text_of(root)) == (0, BOTH)
    assert json.loads(text_of(root, name)) == {**mounts, "a": 1, "b": 1}


@pytest.mark.parametrize("command", [("merge", "topic"), ("merge", "--squash", "topic"), ("cherry-pick", "topic")])
def test_taking_one_side_whole_is_a_loss(tmp_path, command):
    take_ours(stopped(tmp_path, command=command))
    # A squash that leaves nothing to commit cannot be told from one that was thrown away.
    git(write(tmp_path, {"notes.txt": "Merged."}), "add", ".")
    name = "squash merge" if "--squash" in command else command[0]
    origin = (
        f"came from {git(tmp_path, 'rev-parse', '--short', 'topic').stdout.strip()} (Change) and clashed with nothing"
    )
    assert sorted(messages(tmp_path)) == [
        f"this {name} brought back the row `USES [[cup]]`, whose removal {origin}",
        f"this {name} lost the passage `- c`, which {origin}",
        f"this {name} lost the row `USES [[jug]]`, which {origin}",
        f"this {name} lost the tag `y`, which {origin}",
    ]
    assert check(tmp_path, "--fix").code == 1
    assert (check(tmp_path, "--fix", "--unsafe-fixes").code, text_of(tmp_path)) == (0, BOTH)


@pytest.mark.parametrize(
    "ending",
    [("reset", "--hard"), ("restore", "--staged", "--worktree", "."), ("commit", "--allow-empty", "--message=Squash")],
)
def test_a_squash_is_over_once_it_is_committed_or_thrown_away(tmp_path, ending):
    git(take_ours(stopped(tmp_path, command=("merge", "--squash", "topic"))), *ending)
    assert found(tmp_path) == []


FULL = memo(
    claim="### Do\n- a\n- b\n\n### Never\n- c\n- d\n\nSee [[jug]].",
    rows=rows("cup") + rows("jug", type="REFERENCES"),
    fields="tags: x, y",
    end="## Outcome\n\nGood.\n\nVery.",
)
UNDONE = {
    "brought back the row `USES [[cup]]`": FULL.replace(rows("cup"), ""),
    "brought back the tag `y`": FULL.replace("x, y", "x"),
    "brought back the field `status: active`": FULL.replace("status: active\n", ""),
    "brought back the section `Outcome`": FULL.partition("\n## Outcome")[0],
    "brought back the passage `- b`": FULL.replace("- b\n", ""),
    "brought back the passage `See [[jug]].`": FULL.replace("\nSee [[jug]].\n", "").replace(
        rows("jug", type="REFERENCES"), ""
    ),
    "lost the passage `Very much.`": FULL.replace("Very.", "Very much."),
    "lost the field `status: closed`": FULL.replace("active", "closed"),
    "lost a move of passages of the section `Claim`": FULL.replace("- b\n", "").replace("- d\n", "- d\n- b\n"),
    "lost a move of passages of the section `Outcome`": FULL.replace("## Outcome", "## Substance"),
}


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("what", UNDONE)
def test_undoing_any_change_of_the_other_side_is_one_loss(tmp_path, what, is_committed):
    ours = stamped(FULL.replace("kitchen", "shed"), 11)
    git(stopped(tmp_path, FULL, ours, stamped(UNDONE[what], 12)), "checkout", "--ours", "pot.md")
    git(tmp_path, "add", "pot.md")
    options = ["--since", "HEAD~1"] if is_committed and commit(tmp_path) else []
    [message] = messages(tmp_path, *options)
    assert f" {what}, wh" in message
    assert check(tmp_path, "--fix", "--unsafe-fixes", *options).code == 0
    assert text_of(tmp_path) == stamped(UNDONE[what].replace("kitchen", "shed"), 12)


@pytest.mark.parametrize("side", ["main", "topic"])
def test_a_file_that_git_merged_by_itself_can_lose_too(tmp_path, side):
    diverged(tmp_path, FULL, FULL.replace("- a\n", ""), FULL.replace("Very.", "Very.\n\nTruly."))
    git(tmp_path, "merge", "--no-commit", "topic")
    assert found(tmp_path) == []
    git(tmp_path, "checkout", side, "--", "pot.md")
    assert found(tmp_path) == [("pot.md", "lost-in-merge")]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_clash_that_git_passed_over_is_reported_until_someone_has_seen_it(tmp_path, is_committed):
    diverged(tmp_path, FULL, FULL.replace("### Do", "### Do not"), FULL.replace("- b\n", "- b\n- new\n"))
    git(tmp_path, "merge", "--no-edit" if is_committed else "--no-commit", "topic")
    options = ["--since", "HEAD~1"] if is_committed else []
    [message] = messages(tmp_path, *options)
    assert "although they clash: both sides changed related passages of `Claim`" in message
    assert found(write(tmp_path, {"pot.md": stamped(text_of(tmp_path), 20)}), *options) == []


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_deleted_entity_comes_back_only_for_a_new_link(tmp_path, is_linked, is_committed):
    diverged(tmp_path, BASE, OURS if is_linked else stamped(BASE, 11), {"urn.md": None})
    git(tmp_path, "merge", "--no-commit", "--strategy=ours", "topic")
    options = ["--since", "HEAD~1"] if is_committed and commit(tmp_path) else []
    assert found(tmp_path, *options) == ([] if is_linked else [("urn.md", "lost-in-merge")])


def test_a_removed_anchor_does_not_come_back_with_one_side(tmp_path):
    diverged(tmp_path, listed(cup="12"), listed(cup="12", jug="3"), listed(cup="1"))
    git(tmp_path, "merge", "--no-commit", "--strategy=ours", "topic")
    [message] = messages(tmp_path)
    assert "brought back the entry `entities > kb--cup > 2 url" in message
    assert check(tmp_path, "--fix", "--unsafe-fixes").code == 0
    assert {ANCHORS: text_of(tmp_path, ANCHORS)} == listed(cup="1", jug="3")


def test_a_rebase_can_lose_as_well(tmp_path):
    take_ours(stopped(tmp_path, command=("rebase", "topic")))
    assert set(found(tmp_path)) == {("pot.md", "lost-in-merge")}
    git(tmp_path, "rebase", "--abort")
    assert found(tmp_path) == []


def test_diff_lists_what_a_finished_rebase_has_dropped(tmp_path):
    take_ours(stopped(tmp_path, command=("rebase", "topic")))
    git(tmp_path, "rebase", "--skip")
    assert "Removed:\n  kb--pot: " in memlint(tmp_path, "diff", "ORIG_HEAD", "HEAD").out


def test_a_sound_rebase_has_lost_nothing(tmp_path):
    check(stopped(tmp_path, command=("rebase", "topic")), "--fix")
    git(tmp_path, "add", ".")
    git(tmp_path, "-c", "core.editor=true", "rebase", "--continue")
    assert found(tmp_path, "--since", "ORIG_HEAD") == []


def test_a_file_too_large_to_check_for_losses_does_not_pass(tmp_path, monkeypatch):
    take_ours(stopped(tmp_path))
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", 500)
    assert found(tmp_path) == [("pot.md", "over-limit")]
    assert found(write(tmp_path, {"memlint.toml": 'exclude = ["pot.md"]'})) == []


def test_a_file_too_large_to_check_for_losses_passes_as_git_merged_it(tmp_path, monkeypatch):
    diverged(tmp_path, BASE, BASE.replace("tags: x", "tags: y"), BASE.replace("kitchen", "shed"))
    git(tmp_path, "merge", "--no-commit", "topic")
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", 500)
    assert found(tmp_path) == []


def renamed_on_topic(root, ours):
    diverged(root, BASE, ours, {"pot.md": None, "teapot.md": BASE})
    git(root, "merge", "--no-commit", "topic")
    return root


@pytest.mark.parametrize("ours", [OURS, {"saw.md": memo("Saw", claim="It cuts wood.")}])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_rename_that_a_merge_undoes_is_lost_and_the_help_makes_it_again(tmp_path, ours, is_committed):
    take_ours(renamed_on_topic(tmp_path, ours))
    options = ["--since", "HEAD~1"] if is_committed and commit(tmp_path) else []
    [finding] = check(tmp_path, "--format=json", *options).json["findings"]
    assert (finding["rule"], "rename to `kb--teapot`" in finding["message"]) == ("lost-in-merge", True)
    assert memlint(tmp_path, *finding["help"].split("`")[1].split()[1:]).code == 0
    assert found(tmp_path, *options) == []


@pytest.mark.parametrize("ours", [OURS, {"saw.md": memo("Saw", claim="It cuts wood.")}])
def test_an_entity_that_a_merge_keeps_under_both_names_is_reported_at_the_old_one(tmp_path, ours):
    git(renamed_on_topic(tmp_path, ours), "checkout", "HEAD", "--", ".")
    assert found(tmp_path) == [("pot.md", "lost-in-merge")]
    assert found(commit(tmp_path), "--since", "HEAD~1") == [("pot.md", "lost-in-merge")]


def test_another_entity_may_take_the_old_name_during_the_merge(tmp_path):
    assert found(write(renamed_on_topic(tmp_path, OURS), {"pot.md": memo("Flowerpot", claim="It holds basil.")})) == []


def test_a_later_commit_may_go_back_to_the_old_name(tmp_path):
    git(commit(renamed_on_topic(tmp_path, OURS)), "mv", "teapot.md", "pot.md")
    assert found(commit(tmp_path), "--since", "HEAD~2") == []


def test_a_ledger_too_large_to_merge_keeps_its_markers_and_its_error(tmp_path, monkeypatch):
    marked = "<<<<<<< a\n{}\n=======\n[]\n>>>>>>> b\n"
    monkeypatch.setattr(limits, "MERGED_ENTRIES", 4)
    assert found(workspace(tmp_path, {**NEIGHBOURS, LEDGER: marked}), "--fix") == [(LEDGER, "merge-conflict")]
    assert text_of(tmp_path, LEDGER) == marked


def test_a_json_file_too_large_to_merge_stays_an_error(tmp_path, monkeypatch):
    marked = '{\n<<<<<<< a\n"version": 1,\n||||||| b\n=======\n>>>>>>> c\n"entities": {}\n}\n'
    workspace(tmp_path, {**NEIGHBOURS, ANCHORS: marked})
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MERGED_ENTRIES", 3)
        done = check(tmp_path, "--fix")
    assert (done.code, text_of(tmp_path, ANCHORS), "anchors.json is too large" in done.err) == (1, marked, True)
    assert check(tmp_path, "--fix").code == 0


def test_an_entity_a_section_a_ledger_line_and_an_anchor_are_put_back(tmp_path):
    theirs = {"new.md": memo("New"), "pot.md": memo(end="## Outcome\n\nGood.\n\nVery."), **engine_files("1", "2")}
    take_ours(stopped(tmp_path, {"pot.md": memo(), **engine_files("1")}, engine_files("1", "3"), theirs))
    assert sorted(found(tmp_path)) == [(name, "lost-in-merge") for name in (ANCHORS, LEDGER, "new.md", "pot.md")]
    assert check(tmp_path, "--fix", "--unsafe-fixes").code == 0
    assert [text_of(tmp_path, name) for name in ("new.md", "pot.md")] == [theirs["new.md"], theirs["pot.md"]]
    assert text_of(tmp_path, LEDGER) == engine_files("1", "2", "3")[LEDGER]


@pytest.mark.parametrize(
    "result",
    [
        BOTH.replace("- c\n", "- c, as they say\n"),
        BOTH.replace("- c\n", "").replace("A kitchen note.", "A kitchen note.\n\n- c"),
    ],
)
def test_rewording_or_moving_a_passage_is_no_loss(tmp_path, result):
    assert found(write(stopped(tmp_path), {"pot.md": result})) == []


def test_renaming_a_file_during_the_merge_is_no_loss(tmp_path):
    write(stopped(tmp_path), {"teapot.md": BOTH})
    (tmp_path / "pot.md").unlink()
    assert found(tmp_path) == []


def test_dropping_a_link_to_a_deleted_entity_is_no_loss(tmp_path):
    stopped(tmp_path, BASE, {"jug.md": None, "pot.md": OURS}, THEIRS)
    assert found(write(tmp_path, {"pot.md": BOTH.replace(rows("jug"), "")})) == []


def test_dropping_one_row_of_a_cycle_is_no_loss(tmp_path):
    ours = {"pot.md": OURS, "jug.md": NEIGHBOURS["jug.md"] + "\n## Relationships\n" + rows("pot", type="PART_OF")}
    stopped(tmp_path, BASE, ours, THEIRS + rows("jug", type="PART_OF"))
    assert check(tmp_path, "--fix").code == 1
    assert found(write(tmp_path, {"pot.md": BOTH})) == []


def test_a_new_anchor_follows_the_other_sides_rename(tmp_path):
    ours = {"cup.md": None, "mug.md": NEIGHBOURS["cup.md"], "pot.md": memo(claim="One.")}
    git(diverged(tmp_path, memo(), ours, engine_files("1")), "merge", "--no-commit", "topic")
    assert found(tmp_path) == [(ANCHORS, "lost-in-merge")]
    assert check(tmp_path, "--fix").code == 0
    assert text_of(tmp_path, ANCHORS) == engine_files("1")[ANCHORS].replace("kb--cup", "kb--mug")


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_removed_anchor_does_not_come_back_with_a_rename(tmp_path, is_committed):
    renamed = {"cup.md": None, "mug.md": NEIGHBOURS["cup.md"], **listed(jug="2", mug="1")}
    git(diverged(tmp_path, listed(cup="1", jug="2"), renamed, listed(jug="2")), "merge", "--no-commit", "topic")
    assert text_of(tmp_path, ANCHORS) == renamed[ANCHORS]
    options = ["--since", "HEAD~1"] if is_committed and commit(tmp_path) else []
    assert found(tmp_path, *options) == [(ANCHORS, "lost-in-merge")]
    assert check(tmp_path, "--fix", *options).code == 0
    assert {ANCHORS: text_of(tmp_path, ANCHORS)} == listed(jug="2")


def test_a_rename_is_no_change_to_the_paragraph_that_links_there(tmp_path):
    base = memo(claim="It fills [[cup]].", rows=rows("cup", type="REFERENCES"))
    ours = {"cup.md": None, "mug.md": NEIGHBOURS["cup.md"], "pot.md": base.replace("cup", "mug")}
    stopped(tmp_path, base, ours, base.replace("fills", "warms"))
    assert (check(tmp_path, "--fix").code, text_of(tmp_path)) == (0, ours["pot.md"].replace("fills", "warms"))


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_editors_quick_fix_merges_the_stages(tmp_path, save):
    stopped(tmp_path, *map(save, (BASE, OURS, THEIRS)))
    with Client(tmp_path) as editor:
        editor.open("pot.md", text_of(tmp_path).removeprefix("\ufeff").replace("kitchen", "shed"))
        assert editor.rules() == [("pot.md", "merge-conflict")]
        editor.apply(editor.actions("pot.md", only=["quickfix"])[0])
        assert editor.texts["pot.md"] == save(BOTH).removeprefix("\ufeff").replace("kitchen", "shed")
        assert editor.rules() == []


def test_since_finds_what_a_merge_commit_lost_until_it_is_put_back(tmp_path):
    commit(take_ours(stopped(tmp_path)))
    change(tmp_path, OURS.replace("- b\n", ""))
    assert found(tmp_path) == []
    assert found(tmp_path, "--since", "HEAD~2") == [("pot.md", "lost-in-merge")] * 4
    assert check(tmp_path, "--since", "HEAD~2", "--fix", "--unsafe-fixes").code == 0
    assert text_of(tmp_path) == BOTH.replace("- b\n", "")


def test_a_later_removal_is_no_loss(tmp_path):
    change(stopped(tmp_path), BOTH)
    change(tmp_path, OURS)
    assert found(tmp_path, "--since", "HEAD~2") == []


def test_a_shallow_clone_says_what_it_cannot_check(tmp_path):
    origin = commit(take_ours(stopped(tmp_path / "origin")))
    git(tmp_path, "clone", "--depth=2", origin.as_uri(), "clone")
    done = check(tmp_path / "clone", "--since", "HEAD~1")
    assert (done.code, "git fetch --unshallow" in done.err) == (0, True)


def test_a_run_outside_a_merge_starts_no_process(tmp_path, monkeypatch):
    change(stopped(tmp_path), BOTH)
    monkeypatch.setattr(subprocess, "Popen", None)
    assert found(tmp_path) == []


@pytest.fixture
def on_path(tmp_path_factory, monkeypatch):
    """Has git find a `memlint` that runs the given shell command."""

    def put(command=f'exec "{sys.executable}" -m memlint "$@"'):
        folder = write(tmp_path_factory.mktemp("bin"), {"memlint": f"#!/bin/sh\n{command}\n"})
        (folder / "memlint").chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    return put


@posix_only
def test_the_hook_stops_a_merge_without_conflicts_that_loses(tmp_path, on_path):
    on_path()
    write(diverged(tmp_path), {".git/hooks/pre-merge-commit": "#!/bin/sh\nmemlint check --tracked\n"})
    (tmp_path / ".git/hooks/pre-merge-commit").chmod(0o755)
    done = git(tmp_path, "merge", "-X", "ours", "topic", check=False)
    assert (done.returncode, "lost-in-merge" in done.stderr) == (1, True)


@posix_only
def test_with_the_driver_git_does_not_stop(tmp_path, on_path):
    on_path()
    sides = ({"pot.md": text, **engine_files(*days)} for text, days in ((BASE, "1"), (OURS, "13"), (THEIRS, "12")))
    assert memlint(diverged(tmp_path, *sides), "merge", "--install").code == 0
    git(tmp_path, "merge", "topic")
    assert (text_of(tmp_path), text_of(tmp_path, LEDGER)) == (BOTH, engine_files("1", "2", "3")[LEDGER])
    assert found(tmp_path, "--since", "HEAD~1") == []


@posix_only
@pytest.mark.parametrize("has_driver", [True, False])
def test_a_new_item_clashes_with_its_reversed_lead_in(tmp_path, on_path, has_driver):
    on_path()
    base = memo(claim="Never put these in the pot:\n\n- salt\n- soap\n- sand")
    ours, theirs = base.replace("- sand", "- sand\n- petrol"), base.replace("Never", "Always")
    diverged(tmp_path, base, stamped(ours, 11), stamped(theirs, 12))
    if has_driver:
        memlint(tmp_path, "merge", "--install")
    assert git(tmp_path, "merge", "topic", check=False).returncode == 1
    assert check(tmp_path, "--fix", "--unsafe-fixes").code == 1
    [conflict] = conflicts_in(text_of(tmp_path))
    assert (conflict.ours[0][:5], conflict.ours[-1], conflict.theirs[0][:6]) == ("Never", "- petrol", "Always")


@posix_only
def test_the_driver_marks_a_clash_in_the_users_style(tmp_path, on_path):
    on_path()
    memlint(
        diverged(tmp_path, BASE, OURS.replace("kitchen", "shed"), THEIRS.replace("kitchen", "hall")),
        "merge",
        "--install",
    )
    done = git(tmp_path, "-c", "merge.conflictStyle=diff3", "merge", "topic", check=False)
    marked = "<<<<<<< ours\nA shed note.\n||||||| base\nA kitchen note.\n=======\nA hall note.\n>>>>>>> theirs\n"
    assert (done.returncode, text_of(tmp_path)) == (1, BOTH.replace("A kitchen note.\n", marked))
    assert "both sides changed a paragraph of `Context`" in done.stderr


@posix_only
@pytest.mark.parametrize("code", [1, 127])
def test_git_merges_by_lines_when_memlint_does_not_run(tmp_path, on_path, code):
    memlint(diverged(tmp_path), "merge", "--install")
    on_path(f"exit {code}")
    assert git(tmp_path, "merge", "topic", check=False).returncode == 1
    assert "- b\n=======\n- c" in text_of(tmp_path)


@pytest.mark.parametrize(("path", "extra"), [("README.md", b""), ("pot.md", b"\xff\n"), (ANCHORS, b"")])
def test_what_the_driver_cannot_read_gets_gits_merge(tmp_path, path, extra):
    git(tmp_path, "init")
    versions = {"base": b"a\nb\nc\nd\n", "ours": b"A\nb\nc\nd\n", "theirs": b"a\nb\nc\nD\n" + extra}
    assert memlint(workspace(tmp_path, versions), "merge", *versions, path).code == 0
    assert (tmp_path / "ours").read_bytes() == b"A\nb\nc\nD\n" + extra


@posix_only
@pytest.mark.parametrize("has_driver", [False, True])
def test_moving_an_anchor_to_another_entity_is_no_rename(tmp_path, on_path, has_driver):
    on_path()
    diverged(tmp_path, listed(cup="1"), listed(jug="1"), listed(cup="12"))
    if has_driver:
        memlint(tmp_path, "merge", "--install")
    git(tmp_path, "merge", "--no-commit", "topic", check=False)
    assert check(tmp_path, "--fix", "--unsafe-fixes").code == 0
    assert {ANCHORS: text_of(tmp_path, ANCHORS)} == listed(cup="2", jug="1")


def test_gits_call_of_the_driver_does_without_click(tmp_path):
    versions = {"base": BASE, "ours": OURS, "theirs": THEIRS}
    call = ["merge", "--marker-size", "7", "--", *versions, "pot.md"]
    command = [sys.executable, "-X", "importtime", "-m", "memlint", *call]
    done = subprocess.run(command, cwd=workspace(tmp_path, versions), capture_output=True, text=True, check=True)
    imported = done.stderr.split()
    assert (text_of(tmp_path, "ours"), "memlint.cli.merging" in imported, "click" in imported) == (BOTH, True, False)


def test_installing_twice_changes_nothing(tmp_path):
    root = commit(
        workspace(tmp_path, {"my [kb]/pot.md": memo(), ".gitattributes": "*.png binary"}, [mount("kb", "my [kb]")])
    )
    assert "Each other clone" in memlint(root, "merge", "--install").out
    files = text_of(root, ".gitattributes"), text_of(root, ".git/config")
    memlint(root, "merge", "--install")
    assert (text_of(root, ".gitattributes"), text_of(root, ".git/config")) == files
    named = git(root, "check-attr", "merge", "--", "my [kb]/a/b.md", "my [kb]/" + LEDGER, "notes.md", "a.png").stdout
    assert [line.rpartition(" ")[2] for line in named.splitlines()] == ["memlint", "memlint", "unspecified", "unset"]


def test_installing_needs_a_repository(tmp_path):
    assert "needs a git repository" in refusal(memlint(workspace(tmp_path, {"pot.md": memo()}), "merge", "--install"))
