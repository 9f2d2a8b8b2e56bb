"""The three-way merge of entities, ledgers and JSON files."""

import json
import random
import re

import pytest

from memlint.core import limits
from memlint.edit.proof.merged import objections
from memlint.entity.conflicts import conflicts_in
from memlint.merge.files import merge_entity_file, merge_json_file, merge_ledger_file
from memlint.merge.knowledge import Context
from memlint.merge.losses import losses
from memlint.merge.outcome import Style, TooLargeError, UnmergeableError
from memlint.merge.resolution import from_stages
from memlint.merge.versions import Versions
from memlint.schema import builtin
from tests.command import git
from tests.support import PIN, memo, write

SCHEMA = builtin.load(PIN)
CONTEXT = Context("kb", SCHEMA)
TABLE = "| Tea | Minutes |\n|---|---|\n| Green | 2 |\n| Black | 4 |"
CODE = "```sh\nboil\nwait\n\npour\n```"


def merge(base, ours, theirs):
    return merge_entity_file(Versions(base, ours, theirs), "kb", SCHEMA)


def merged(*texts):
    return merge(*texts).marked(Style())


def clash(ours, theirs):
    return f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs"


def rows(*targets, type="USES"):
    return "".join(f"- **{type}**: [[{target}]]\n" for target in targets)


def stamped(text, day):
    return text.replace("03-02T", f"03-{day}T")


CLAIMS = {
    "two bullets at one place": ("- a", "- a\n- b", "- a\n- c", "- a\n- b\n- c"),
    "the same bullet": ("- a", "- a\n- b", "- a\n- b\n- c", "- a\n- b\n- c"),
    "neighbouring bullets": ("- a\n- b", "- a one\n- b", "- a\n- b two", "- a one\n- b two"),
    "a removal beside an addition": ("- a\n- b", "- a", "- a\n- b\n- c", "- a\n- c"),
    "a child stays with its parent": ("- a", "- a\n- b", "- a\n  - c", "- a\n  - c\n- b"),
    "two children": ("- a\n  - b", "- a\n  - b\n  - c", "- a\n  - b\n  - d", "- a\n  - b\n  - c\n  - d"),
    "paragraphs at the top": ("Old.", "One.\n\nOld.", "Two.\n\nOld.", "One.\n\nTwo.\n\nOld."),
    "a bullet stays in its list": ("- a", "- a\n\nAfter.", "- a\n- b", "- a\n- b\n\nAfter."),
    "text stays under its heading": ("A.", "A.\n\n### New\nB.", "A.\n\nC.", "A.\n\nC.\n\n### New\nB."),
    "table rows": (TABLE, f"{TABLE}\n| Red | 5 |", TABLE.replace("2", "3"), TABLE.replace("2", "3") + "\n| Red | 5 |"),
    "lines of code": (CODE, CODE.replace("boil", "heat"), CODE.replace("pour", "tip"), "```sh\nheat\nwait\n\ntip\n```"),
    "rewrapped and changed": ("It pours well.", "It pours\nwell.", "It pours badly.", "It pours badly."),
    "moved and changed": ("- a x\n- b\n- c", "- b\n- c\n- a x", "- a x y\n- b\n- c", "- b\n- c\n- a x y"),
    "moved and removed": ("- a\n- b\n- c", "- b\n- c\n- a", "- b\n- c", "- b\n- c"),
    "moved alike by both": ("- a\n- b\n- c", "- b\n- c\n- a", "- b\n- c\n- a\n- d", "- b\n- c\n- a\n- d"),
    "two reorderings apart": (
        "- a\n- b\n- c\n- d\n- e",
        "- b\n- a\n- c\n- d\n- e",
        "- a\n- b\n- c\n- e\n- d",
        "- b\n- a\n- c\n- e\n- d",
    ),
    "renumbered and reworded": ("1. Boil.", "1. Rinse.\n2. Boil.", "1. Boil well.", "1. Rinse.\n2. Boil well."),
    "a paragraph beside a new label": (
        "Safe:\n\nTea.",
        "Safe:\n\nTea.\n\nNever:\n\nBleach.",
        "Safe:\n\nTea.\n\nMilk.",
        "Safe:\n\nTea.\n\nMilk.\n\nNever:\n\nBleach.",
    ),
    "two footnotes": ("A.", "A.\n\n[^1]: B.", "A.\n\n[^2]: C.", "A.\n\n[^1]: B.\n\n[^2]: C."),
    "added by both, beside a removal": ("- a\n- z", "- a\n- x\n- z", "- x\n- z", "- x\n- z"),
    "two subsections with one item": (
        "A.",
        "A.\n\n### Pro\n- cheap\n- p",
        "A.\n\n### Con\n- cheap",
        "A.\n\n### Pro\n- cheap\n- p\n\n### Con\n- cheap",
    ),
    "one new list": ("A.", "A.\n\nDo:\n- p\n\nNever:\n- c", "A.\n\nDo:\n- q", "A.\n\nDo:\n- p\n- q\n\nNever:\n- c"),
    "a first item": ("Do:", "Do:\n\nNever:\n- p", "Do:\n- q", "Do:\n- q\n\nNever:\n- p"),
    "a new heading over a removal": ("### Pro\n- a\n- b", "### For\n- a\n- b", "### Pro\n- a", "### For\n- a"),
    "a new heading beside an addition": (
        "A.\n\n### Pro\n- a",
        "A.\n\n### For\n- a",
        "A.\n\nB.\n\n### Pro\n- a",
        "A.\n\nB.\n\n### For\n- a",
    ),
    "changed, and moved under another heading": (
        "### Open\n- a x\n- b\n\n### Done\n- c\n- d",
        "### Open\n- b\n\n### Done\n- c\n- d\n- a x",
        "### Open\n- a x y\n- b\n\n### Done\n- c\n- d",
        "### Open\n- b\n\n### Done\n- c\n- d\n- a x y",
    ),
    "one paragraph": ("A.\n\nOld.", "A.\n\nOne.", "B.\n\nTwo.", "B.\n\n" + clash("One.\n", "Two.\n")),
    "one child": ("- a\n  - b", "- a\n  - c", "- a\n  - d", "- a\n" + clash("  - c\n", "  - d\n")),
    "removed and changed": ("- a\n- b", "- a", "- a\n- b c", "- a\n" + clash("", "- b c\n")),
    "rewritten beside a shared addition": ("Old.", "X.\n\nP.", "X.\n\nQ.", "X.\n\n" + clash("P.\n", "Q.\n")),
    "added below a removed heading": ("A.\n\n### H\nB.", "A.", "A.\n\n### H\nB.\n\nC.", None),
    "a row for other columns": (TABLE, f"{TABLE}\n| Red | 5 |", "| Tea |\n|---|\n| Green |\n| Black |", None),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_section_merges_block_by_block(name):
    base, ours, theirs, wanted = CLAIMS[name]
    result = merge(memo(claim=base), memo(claim=ours), memo(claim=theirs))
    if wanted is None:
        assert (result.taking("ours").split(), len(result.clashes)) == (memo(claim=ours).split(), 1)
    else:
        assert result.marked(Style()) == memo(claim=wanted)


# Block by block, each of these would say what neither side said, or bring back what one removed.
CONTRADICTIONS = {
    "moved to two places": ("- a\n- b\n- c\n- d", "- b\n- c\n- d\n- a", "- b\n- c\n- a\n- d"),
    "a step moved up and down": ("1. a\n2. b\n3. c", "1. b\n2. a\n3. c", "1. a\n2. c\n3. b"),
    "a paragraph under a reversed label": ("**Do**\n\nTea.", "**Never**\n\nTea.", "**Do**\n\nTea.\n\nMilk."),
    "one label for two sources": ("A.\n\nB.", "[A][1].\n\nB.\n\n[1]: x", "A.\n\n[B][1].\n\n[1]: y"),
    "a citation of a removed footnote": ("A.[^1]\n\nB.\n\n[^1]: x", "A.\n\nB.", "A.[^1]\n\nB.[^1]\n\n[^1]: x"),
    "a citation of a renumbered footnote": ("A.\n\n[^1]: x", "A.\n\n[^1]: y\n[^2]: x", "A.[^1]\n\n[^1]: x"),
    "relinked and changed": ("Ann owns [[a]].", "Ann owns [[b]].", "Ann sold [[a]]."),
    "a child for a replaced item": ("- Ann owns it", "- Never boil milk", "- Ann owns it\n  - since May"),
    "an item under a replaced heading": ("### Pro\n- a", "### Con\n- a", "### Pro\n- a\n- b"),
    "an item under a reversed heading": ("### To adopt\n- a", "### Not to adopt\n- a", "### To adopt\n- a\n- b"),
    "a change under a reversed heading": ("### To adopt\n- a", "### Not to adopt\n- a", "### To adopt\n- a, and b"),
    "an item under a reversed lead-in": ("Do this:\n- a", "Never do this:\n- a", "Do this:\n- a\n- b"),
    "an item under a lead-in with one word changed": (
        "Never put these in the pot:\n\n- salt",
        "Always put these in the pot:\n\n- salt",
        "Never put these in the pot:\n\n- salt\n- petrol",
    ),
    "an item under a sentence that points at its list": (
        "These are allowed.\n\n- salt",
        "These are forbidden.\n\n- salt",
        "These are allowed.\n\n- salt\n- sugar",
    ),
    "a child for a reversed item": ("- Boil it", "- Never boil it", "- Boil it\n  - when it is green"),
    "an item under a relinked heading": ("### For [[a]]\n- a", "### For [[b]]\n- a", "### For [[a]]\n- a\n- b"),
    "a row under a renamed column": (TABLE, TABLE.replace("Minutes", "Hours"), f"{TABLE}\n| Red | 5 |"),
    "an item under a new heading": ("- a\n- b\n- c", "- a\n\n### Rejected\n- b\n- c", "- a\n- b\n- n\n- c"),
    "an item for a removed list": ("Do:\n- a\n\nNever:\n- b", "Do:\n- a", "Do:\n- a\n\nNever:\n- b\n- c"),
    "an item for a moved list": ("Do:\n- a\n\nNot:\n- b", "Not:\n- b\n\nDo:\n- a", "Do:\n- a\n- n\n\nNot:\n- b\n- c"),
    "moved under two headings": (
        "- x\n\n### Done\n- d\n- e\n\n### Dropped\n- f",
        "### Done\n- d\n- e\n- x\n\n### Dropped\n- f",
        "### Done\n- d\n- e\n\n### Dropped\n- f\n- x",
    ),
    "moved, changed and removed": ("- it is red\n- b\n- c", "- b\n- c\n- it is very red", "- b\n- c"),
    "moved and changed by both": ("- it is red\n- b\n- c", "- b\n- c\n- it is blue", "- b\n- c\n- it is green"),
    "nested and removed": ("- a\n- b", "- a\n  - b", "- a"),
    "a row in the old unit": (TABLE, TABLE.replace("Minutes", "Seconds").replace("2", "120"), f"{TABLE}\n| Red | 5 |"),
    "text in a removed comment": ("<!--\na\n\nb\n-->\n\nZ.", "Z.", "<!--\na\n\nn\n\nb\n-->\n\nZ."),
    "code in a removed branch": ("```\nif a:\n  b\nc\n```", "```\nc\n```", "```\nif a:\n  b\n  d\nc\n```"),
}


@pytest.mark.parametrize("name", CONTRADICTIONS)
def test_changes_that_only_seem_apart_clash(name):
    base, *sides = (memo(claim=claim) for claim in CONTRADICTIONS[name])
    for ours, theirs in (sides, sides[::-1]):
        result = merge(base, ours, theirs)
        assert (result.taking("ours").split(), result.taking("theirs").split()) == (ours.split(), theirs.split())


def test_a_section_with_a_new_heading_takes_no_new_text_from_the_other_side():
    base = memo(end="## Reasons to adopt\n- a\n- b")
    renamed, longer = base.replace("to adopt", "not to adopt"), f"{base}- c\n"
    for ours, theirs in ((renamed, longer), (longer, renamed)):
        result = merge(base, ours, theirs)
        assert (result.taking("ours"), result.taking("theirs")) == (ours, theirs)
    assert merged(base, renamed, base.replace("- b\n", "")) == renamed.replace("- b\n", "")


def test_a_passage_that_moved_to_another_section_clashes_with_its_removal():
    base, moved = memo(claim="It pours.\n\nWrong."), memo().replace("note.", "note.\n\nWrong.")
    assert merged(base, moved, memo()) == moved.replace("Wrong.", clash("Wrong.\n", ""))
    assert merged(base, moved, base.replace("pours", "drips")) == moved.replace("pours", "drips")


def numbered_lines(count, pattern):
    return "".join(pattern.replace("#!", str(n)) for n in range(count))


def test_a_long_insertion_does_not_put_the_sides_out_of_step():
    base = numbered_lines(2500, "- old #!\n")
    new, changed = numbered_lines(2500, "- new #!\n"), base.replace("- old 2400\n", "- old 2400, mostly\n")
    assert merged(memo(claim=base), memo(claim=new + base), memo(claim=changed)) == memo(claim=new + changed)


def test_many_sections_are_followed_to_their_new_headings():
    base = numbered_lines(1500, "## Old #!\nText #!.\n\n")
    ours, gone = base.replace("Old", "New"), "## Old 7\nText 7.\n\n"
    wanted = ours.replace(gone.replace("Old", "New"), "")
    assert merged(memo(end=base), memo(end=ours), memo(end=base.replace(gone, ""))) == memo(end=wanted)


# The text of a section, and what our side replaces in it.
HARD = {
    "many lines": (numbered_lines(300, "Text #!.\n\n"), "Text 7."),
    "deep lists": ("".join(f"{'  ' * depth}- Text.\n" for depth in range(30)), "Text"),
    "every passage changed": (numbered_lines(100, "Text #!.\n\n"), "Text"),
    "every section changed": (numbered_lines(90, "## Text #!\nText #!.\n"), "Text"),
}


@pytest.mark.parametrize("name", HARD)
def test_a_merge_past_the_limit_on_work_is_refused(name, monkeypatch):
    text, old = HARD[name]
    texts = memo(claim=text), memo(claim=text.replace(old, "Other words")), memo(claim=f"Top.\n\n{text}")
    assert "Other words" in merged(*texts)
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", 20_000)
    with pytest.raises(TooLargeError):
        merge(*texts)


def test_only_what_differs_counts_towards_a_ledgers_limit(monkeypatch):
    monkeypatch.setattr(limits, "MERGED_ENTRIES", 3)
    base = "a\n" * 9
    assert merge_ledger_file(Versions(base, f"{base}b\n", f"{base}c\n")).taking("ours") == f"{base}b\nc\n"
    with pytest.raises(TooLargeError):
        merge_ledger_file(Versions("", base, "b\n"))


def test_markers_go_around_a_code_block_where_the_engine_sees_them():
    ours, theirs = CODE.replace("wait", "sit"), CODE.replace("wait", "stand")
    assert merged(*(memo(claim=code) for code in (CODE, ours, theirs))) == memo(claim=clash(f"{ours}\n", f"{theirs}\n"))


def test_markers_take_the_given_style():
    text = merge(memo(), memo(claim="One."), memo(claim="Two.")).marked(Style(9, True, "a", "b", "c"))
    assert "<<<<<<<<< a\nOne.\n||||||||| b\nIt pours.\n=========\nTwo.\n>>>>>>>>> c\n" in text


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [
        ("tags: a, b", "tags: a, b, c", "tags: b, d", "tags: b, c, d"),
        ("", "tags: a", "tags: b", "tags: a, b"),
        ("tags: a", "", "tags: a, b", "tags: b"),
        ("tags: a, b", "tags: a", "tags: b", ""),
        ("x: 1\ny: 1", "x: 2\ny: 1", "x: 1\ny: 2", "x: 2\ny: 2"),
        ("x: a", 'x: "a"', "x: b", "x: b"),
        ("x: 1", "x: 2", "x: 3", clash("x: 2\n", "x: 3\n")),
        ("x: 1", "", "x: 3", clash("", "x: 3\n")),
        ("x: 1", "x: 1\n# Why.", "x: 2\nnonsense", "x: 2\n# Why.\nnonsense"),
        ("tags: [a]", "tags: [a, b]", "tags: [a, c]", clash("tags: [a, b]\n", "tags: [a, c]\n")),
    ],
)
def test_fields_merge_by_key_and_the_later_stamp_stays(base, ours, theirs, wanted):
    result = merged(memo(fields=base), stamped(memo(fields=ours), 11), stamped(memo(fields=theirs), 12))
    assert result == stamped(memo(fields=wanted), 12)


def test_rows_are_a_set():
    base, ours, theirs = memo(rows=rows("a", "b")), memo(rows=rows("a", "b", "c")), memo(rows=rows("b", "d", "c"))
    assert sorted(re.findall(r"\[\[(\w)", merged(base, ours, theirs))) == ["b", "c", "d"]


def test_the_heading_goes_with_the_last_row():
    assert merged(memo(rows=rows("a", "b")), memo(rows=rows("a")), memo(rows=rows("b"))) == memo()


def test_a_removed_row_does_not_come_back_under_its_targets_new_name():
    assert merge(memo(rows=rows("a")), memo(rows=rows("renamed")), stamped(memo(), 11)).clashes


def test_a_links_row_follows_the_merged_text():
    row = rows("a", type="REFERENCES")
    base = memo(claim="- [[a]] one\n- two [[a]]\n- end", rows=row)
    first, second = memo(claim="- [[a]] one\n- end", rows=row), memo(claim="- two [[a]]\n- end", rows=row)
    assert merged(base, first, second) == memo(claim="- end")
    third = base.replace("A kitchen note.", "Also [[a]].")
    assert merged(base, memo(claim="- end"), third) == memo(claim="- end", rows=row).replace(
        "A kitchen note.", "Also [[a]]."
    )


def test_new_sections_stand_in_the_engines_order():
    outcome, substance = "## Outcome\n\nGood.", "## Substance\n\nClay."
    assert merged(memo(), memo(end=outcome), memo(end=substance)) == memo(end=f"{substance}\n\n{outcome}")


def test_an_edit_follows_its_section_through_a_retype():
    def retyped(text):
        return text.replace("memo", "spec").replace("## Claim", "## Purpose").replace("## Context", "## Identity")

    edited = memo(claim="It pours. Slowly.")
    assert merged(memo(), retyped(memo()), edited) == merged(memo(), edited, retyped(memo())) == retyped(edited)


def test_a_removed_section_clashes_with_a_change_to_it():
    [found] = merge(memo(end="## Outcome\nGood."), memo(), memo(end="## Outcome\nBad.")).clashes
    assert found.account() == "our side removed the section `Outcome`, and theirs changed it to `## Outcome Bad.`"


def test_an_edit_is_not_merged_into_another_entity_that_git_took_for_a_rename():
    other = memo("Urn").replace("03-01T", "04-01T")
    assert merge(memo(), other, memo(claim="It pours.\n\nSlowly.")).clashes


def test_two_new_files_clash_unless_only_their_stamps_differ():
    assert merged("", memo(), stamped(memo(), 11)) == stamped(memo(), 11)
    assert len(merge("", memo(), memo(claim="It pours.\n\nMore.")).clashes) == 1


@pytest.mark.parametrize("save", [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, str.rstrip])
def test_one_sides_way_of_saving_the_file_stays(save):
    ours, theirs, both = memo(claim="- a\n- b"), memo(claim="- a\n- c"), memo(claim="- a\n- b\n- c")
    assert merged(memo(claim="- a"), ours, save(theirs)) == save(both)
    assert merged(save(memo(claim="- a")), save(ours), save(theirs)) == save(both)


def test_a_ledger_keeps_every_line_in_time_order():
    def ledger(*times):
        return "".join(f'{{"ts":{time}}}\n' if isinstance(time, int) else f"{time}\n" for time in times)

    versions = Versions(ledger(9, 1), ledger(9, 1, 2, 5, "torn"), ledger(9, 1, 3, 5, 6))
    assert merge_ledger_file(versions).marked(Style()) == ledger(9, 1, 2, 3, 5, "torn", 6)


def merge_json(texts):
    return merge_json_file(texts, has_entity=lambda id: id != "old")


def anchors(version=2, **pages):
    entities = {id: [{"artifact": page, "grain": "url"} for page in listed] for id, listed in pages.items()}
    return json.dumps({"version": version, "entities": entities}, indent=2) + "\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [
        (anchors(m="x"), anchors(m="x", z="y"), anchors(a="y", m="x"), anchors(a="y", m="x", z="y")),
        (anchors(a="xy"), anchors(a="y"), anchors(a="xyz"), anchors(a="yz")),
        (anchors(a="x"), anchors(), anchors(a="xy"), anchors(a="y")),
        ("", anchors(b="x"), anchors(3, a="y"), anchors(3, a="y", b="x")),
        (anchors(old="x"), anchors(new="x"), anchors(old="xy"), anchors(new="xy")),
    ],
)
def test_anchors_merge_by_key(base, ours, theirs, wanted):
    assert merge_json(Versions(base, ours, theirs)).marked(Style()) == wanted


def test_one_value_of_a_json_file_clashes_alone():
    versions = Versions({"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 3, "b": 1}).map(json.dumps)
    wanted = "{\n" + clash('  "a": 2,\n', '  "a": 3,\n') + '\n  "b": 2\n}'
    assert merge_json(versions).marked(Style()) == wanted


def test_broken_json_is_not_merged():
    with pytest.raises(UnmergeableError):
        merge_json(Versions("{}", '{"a": 1}', "{"))


def refusal(after, versions, before=""):
    return next((objection.reason for objection in objections(before, after, versions)), None)


def test_the_proof_refuses_what_is_no_merge():
    versions = memo(claim="- a"), memo(claim="- a\n- 5 °C"), memo(claim="- a\n- C++")
    assert refusal(memo(claim="- a\n- 5 °C\n- C++"), versions) is None
    assert "`°` would be lost" in refusal(memo(claim="- a\n- 5 C\n- C++"), versions)
    assert "`kitchen` would be lost" in refusal(memo(claim="- a\n- 5 °C\n- C++").replace("kitchen ", ""), versions)
    assert "no version has" in refusal(memo(claim="- a\n- not 5 °C\n- C++"), versions)
    assert "by hand" in refusal(memo(claim="- a\n- 5 °C\n- C++"), versions, before=memo(claim="- mine"))


# Properties, on entities in which every unit has a word of its own.


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def word(self):
        self.count += 1
        return f"w{self.count}x"

    def block(self):
        one, other = self.word(), self.word()
        shapes = [
            f"{one} is {other}.\n",
            f"{one} is\nwrapped {other}.\n",
            f"- {one}\n- {other}\n",
            f"1. {one}\n   - {other}\n",
            f"### {one}\n",
            f"> {one}\n",
            f"```\n{one}\n\n## {other}\n```\n",
            f"| {one} |\n|---|\n| {other} |\n",
        ]
        return self.random.choice(shapes)

    def entity(self):
        claim, outcome = ("\n".join(self.block() for _ in range(self.random.randint(1, 4))) for _ in range(2))
        fields = f"note: {self.word()}\ntags: {self.word()}, {self.word()}"
        return memo(
            claim=claim.rstrip(), rows=rows(self.word(), self.word()), fields=fields, end=f"## Outcome\n\n{outcome}"
        )

    def edited(self, text):
        for _ in range(self.random.randint(1, 3)):
            text = self.edit(text)
        return stamped(text, self.random.randint(10, 28))

    def edit(self, text):
        new = self.word()
        pattern, replacement = self.random.choice(
            [
                (r"w\d+x", new),
                (r"(?<!, )w\d+x(?=\.?$)", rf"\g<0> {new}"),
                (r"^ *- w.*\n", ""),
                (r"^( *- )w.*\n", rf"\g<0>\1{new}\n"),
                (r"^- \*\*.*\n", ""),
                (r"^- \*\*.*\n", r"\g<0>" + rows(new)),
                (r"^\| w.*\n(?!\|-)", rf"\g<0>| {new} |\n"),
                (r"^tags: .*", rf"\g<0>, {new}"),
                (r"^w.* is w.*\n\n", ""),
                (r"^## (?:Claim|Context)\n", r"\g<0>" + self.block() + "\n"),
                (r"\n\Z", "\n\n" + self.block()),
                (r"\n\Z", f"\n\n## {new}\n{self.word()}\n"),
            ]
        )
        if not (places := list(re.finditer(pattern, text, re.MULTILINE))):
            return text
        place = self.random.choice(places)
        return text[: place.start()] + place.expand(replacement) + text[place.end() :]


def triples(count=300):
    for seed in range(count):
        writer = Writer(seed)
        base = writer.entity()
        yield base, writer.edited(base), writer.edited(base)


def own_words(text):
    return re.findall(r"w\d+x", text)


def test_merging_with_an_unchanged_side_gives_the_other_side():
    for base, ours, _ in triples():
        assert merged(base, ours, base) == merged(base, base, ours) == merged(base, ours, ours) == ours
        # A side that changed only its stamp takes the long way through the merge.
        assert merged(base, ours, stamped(base, "03")) == merged(base, stamped(base, "03"), ours) == ours


def test_swapping_the_sides_changes_only_order():
    for base, ours, theirs in triples():
        one, other = merge(base, ours, theirs), merge(base, theirs, ours)
        assert len(one.clashes) == len(other.clashes)
        assert sorted(re.findall(r"[^\s,]+", one.taking("ours"))) == sorted(
            re.findall(r"[^\s,]+", other.taking("theirs"))
        )


def test_no_addition_is_lost_and_no_removal_undone():
    settled = 0
    for base, ours, theirs in triples():
        result = merge(base, ours, theirs)
        old, our_words, their_words = (set(own_words(text)) for text in (base, ours, theirs))
        wanted = (our_words & their_words) | ((our_words | their_words) - old)
        assert wanted <= set(own_words(result.marked(Style())))
        assert refusal(result.marked(Style()), (base, ours, theirs)) is None
        if not result.clashes:
            settled += 1
            assert sorted(own_words(result.taking("ours"))) == sorted(wanted)
    assert settled > 200


@pytest.mark.parametrize("style", [[], ["--diff3"]])
def test_gits_markers_lead_to_the_same_merge_as_the_versions_do(tmp_path, style):
    """This is the way that a file takes once a person has edited it."""
    for base, ours, theirs in triples(100):
        write(tmp_path, {"base": base, "ours": ours, "theirs": theirs})
        text = git(tmp_path, "merge-file", "-p", *style, "ours", "base", "theirs", check=False).stdout
        if conflicts := conflicts_in(text):
            direct = merge(base, ours, theirs)
            found = from_stages(text, conflicts, Versions(base, ours, theirs), False, lambda texts: merge(*texts))
            assert bool(found.clashes) == bool(direct.clashes)
            assert refusal(found.text or text, found.versions, before=text) is None
            assert found.clashes or sorted(own_words(found.text)) == sorted(own_words(direct.taking("ours")))


def test_settling_each_clash_either_way_is_no_loss():
    for base, ours, theirs in triples():
        result = merge(base, ours, theirs)
        for side in ("ours", "theirs"):
            assert losses(Versions(base, ours, theirs), result, [result.taking(side)], CONTEXT) == []


def test_taking_one_side_whole_loses_what_the_other_did():
    for base, ours, theirs in triples():
        if not merge(base, ours, theirs).clashes:
            lost = losses(Versions(base, ours, theirs), merge(base, ours, theirs), [ours], CONTEXT)
            quoted = " ".join(f"{loss.fact.name} {loss.fact.text}" for loss in lost)
            assert set(own_words(theirs)) - set(own_words(base)) <= set(own_words(quoted))
            assert {loss.side for loss in lost} <= {"theirs"}


def test_each_removal_that_is_undone_is_a_loss():
    undone = 0
    for base, ours, _ in triples(60):
        for line in re.findall(r"(?m)^(?:- \*\*|note: |\| w.*\n(?!\|-)|   - w).*\n", base):
            theirs = base.replace(line.partition("\n")[0] + "\n", "")
            result = merge(base, ours, theirs)
            if line in ours and not result.clashes:
                undone += 1
                [loss] = losses(Versions(base, ours, theirs), result, [ours], CONTEXT)
                assert (loss.change, loss.side, own_words(loss.fact.text)[0]) == (
                    "removal",
                    "theirs",
                    own_words(line)[0],
                )
    assert undone > 100


def test_one_footnote_that_each_side_defines_in_another_section_clashes():
    ours, theirs = memo(claim="It pours.\n\n[^1]: Ann."), memo().replace("note.", "note.\n\n[^1]: Bo.")
    assert merge(memo(), ours, theirs).clashes


def test_a_removed_row_does_not_come_back_under_its_types_new_name():
    base, ours = memo(rows=rows("cup")), memo(rows=rows("cup", type="REQUIRES"))
    [found] = merge(base, ours, memo()).clashes
    assert (found.ours, found.theirs) == (rows("cup", type="REQUIRES"), "")


def test_an_edit_is_not_merged_into_a_namesake_that_took_the_entitys_place():
    namesake = memo(claim="It is a trophy.").replace("A kitchen note.", "Football.").replace("03-01T", "04-01T")
    assert merge(memo(), namesake, memo(claim="It pours.\n\nIt is chipped.")).clashes
