"""The grammar of conflict markers."""

import pytest

from memlint.entity.conflicts import conflicts_in, engine_refuses, find_markers, whole_text

DIFF3 = "<<<<<<< HEAD\nsame\nours\n||||||| base\nsame\nold\n=======\nsame\ntheirs\n>>>>>>> topic\n"
STYLES = {
    "diff3": DIFF3,
    "long": "<<<<<<<<< a\nsame\nours\n||||||||| b\nsame\nold\n=========\nsame\ntheirs\n>>>>>>>>> c\n",
    "short": "<<<< a\nsame\nours\n|||| b\nsame\nold\n====\nsame\ntheirs\n>>>> c\n",
    "jujutsu diff": (
        "<<<<<<< Conflict 1 of 1\n%%%%%%% Changes from base to side #1\n same\n-old\n+ours\n"
        "+++++++ Contents of side #2\nsame\ntheirs\n>>>>>>> Conflict 1 of 1 ends\n"
    ),
    "jujutsu diff with a label of two lines": (
        "<<<<<<< conflict 1 of 1\n+++++++ a\nsame\nours\n%%%%%%% diff from: b\n\\\\\\\\\\\\\\        to: c\n"
        " same\n-old\n+theirs\n>>>>>>> conflict 1 of 1 ends\n"
    ),
    "jujutsu snapshot": "<<<<<<<\n+++++++\nsame\nours\n-------\nsame\nold\n+++++++\nsame\ntheirs\n>>>>>>>\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("style", STYLES)
def test_each_style_gives_the_three_versions(style, line_end):
    text = f"above\n{STYLES[style]}below\n".replace("\n", line_end)
    for side, line in (("base", "old"), ("ours", "ours"), ("theirs", "theirs")):
        assert whole_text(text, conflicts_in(text), side) == f"above\nsame\n{line}\nbelow\n".replace("\n", line_end)


@pytest.mark.parametrize("style", STYLES)
def test_the_engine_refuses_only_the_usual_markers(style):
    assert engine_refuses(find_markers(STYLES[style])) == (style == "diff3")


def test_a_conflict_may_end_the_file():
    text = DIFF3.rstrip()
    assert whole_text(text, conflicts_in(text), "theirs") == "same\ntheirs\n"


def test_markers_of_another_size_are_text_of_the_conflict():
    [conflict] = conflicts_in("<<<<<<<<< a\nTitle\n=======\n=========\nother\n>>>>>>>>> b\n")
    assert (conflict.base_text, conflict.ours, conflict.theirs) == (None, ["Title", "======="], ["other"])


@pytest.mark.parametrize(
    "text", ["Title\n============\n", ">>> print(1)\n<<< reply\n", "<<<<<<<<<< Part two >>>>>>>>>>\n", "-------\n<<<\n"]
)
def test_drawings_and_prompts_are_no_markers(text):
    assert find_markers(text) == []


def test_a_long_marker_is_left_over_with_its_separator():
    assert len(find_markers("<<<<<<<<<< HEAD\nours\n==========\ntheirs\n")) == 2
