"""Damage that real tools leave: one finding names the cause, and a repair is whole where there is one reading."""

import pytest

from tests.command import linux_only
from tests.entities import HEALTHY, KETTLE, NEIGHBOURS, crlf, findings, lint, repair
from tests.support import memo, workspace

HEAD, BODY = HEALTHY[: HEALTHY.index("\n# Pot")], HEALTHY[HEALTHY.index("\n# Pot") :]
FIELDS = HEAD.strip("-\n")


def numbered(form):
    return "".join(form.format(number, line) for number, line in enumerate(HEALTHY.splitlines(keepends=True), 1))


def only(tmp_path, files, *options):
    workspace(tmp_path, NEIGHBOURS | files)
    [finding] = findings(tmp_path, *options)
    return finding


@pytest.mark.parametrize("ends", [str, crlf])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"```yaml\n{HEAD}```\n{BODY}", "code fence"),
        (f"```yaml\n{FIELDS}\n```\n{BODY}", "code fence"),
        (f"````markdown\n{HEALTHY}````\n", "code fence"),
        (f"~~~\n{HEALTHY}~~~\n", "code fence"),
        (f"---\n\n## {FIELDS}\n{BODY}", "made a heading"),
        (f"---\n\n## {FIELDS}\n---\n{BODY}", "made a heading"),
        *((numbered(form), "line number") for form in ("{}#QZ:{}", "{:6}\t{}", "{:5}→{}", "{}: {}", "{}:a3|{}")),
        (HEALTHY.replace("memo\n", "memo\n---\n---\n"), "second block"),
    ],
)
def test_a_wrapped_or_mangled_head_comes_back_whole(text, cause, ends, tmp_path):
    assert cause in only(tmp_path, {"pot.md": ends(text)})["message"]
    assert repair(tmp_path, ends(text)) == ("unsafe", ends(HEALTHY))


def test_a_tools_own_block_above_the_real_one_is_one_finding(tmp_path):
    assert "second block" in only(tmp_path, {"pot.md": f"---\npermalink: pot\n---\n\n{HEALTHY}"})["message"]


@pytest.mark.parametrize(
    "text", [f"```markdown\n{HEALTHY}```\nI hope this helps.\n", numbered("{}: {}") + "Added later.\n"]
)
def test_a_wrapper_with_two_readings_is_named_and_left(text, tmp_path):
    assert [rule for rule, _ in lint(tmp_path, text)] == ["malformed-front-matter"]
    assert repair(tmp_path, text) == (None, text)


def test_an_outline_loses_its_bullets_and_its_indent(tmp_path):
    text = f"{HEAD}\n- # Pot\n- ## Claim\n\t- It pours.\n\t\t- Well.\n- ## Context\n\t- At home.\n"
    assert "outliner" in only(tmp_path, {"pot.md": text})["message"]
    right = f"{HEAD}\n# Pot\n## Claim\n- It pours.\n\t- Well.\n## Context\n- At home.\n"
    assert repair(tmp_path, text) == ("unsafe", right)


def test_an_outliners_properties_are_no_front_matter(tmp_path):
    text = "type:: appliance\n\n- Descale it:\n  ```sh\n  descale\n  ```\n- Then rinse it.\n"
    assert repair(tmp_path, text) == (None, text)


def test_a_tail_in_utf16_is_decoded_only_if_it_is_plain(tmp_path):
    row = "- **USES**: [[teapot]]"
    assert repair(tmp_path, HEALTHY.encode() + f"{row}\r\n".encode("utf-16-le")) == ("unsafe", f"{HEALTHY}{row}\n")
    content = HEALTHY.encode() + "名前 done\r\n".encode("utf-16-le")
    assert "UTF-16" in only(tmp_path, {"pot.md": content}, "--fix", "--unsafe-fixes")["message"]
    assert (tmp_path / "pot.md").read_bytes() == content


@pytest.mark.parametrize(
    ("time", "right"),
    [
        *((time, "2026-03-01T09:00:00Z") for time in ("2026-03-01 09:00:00+00:00", "2026-03-01T09:00:00.000Z")),
        ("'2026-03-01T10:30:00+01:30'", "2026-03-01T09:00:00Z"),
        ("2026-03-01T00:00:00.000Z", "2026-03-01"),
        *((time, None) for time in ("2026-03-01 09:00:00", "2026-03-01T09:00:00.250Z", "2026-02-30 09:00:00+00:00")),
    ],
)
def test_a_respelt_time_is_repaired_if_its_instant_is_known(time, right, tmp_path):
    text = HEALTHY.replace("2026-03-01T09:00:00Z", time)
    expected = ("safe", text.replace(time, right)) if right else (None, text)
    assert repair(tmp_path, text) == expected


def test_a_note_with_no_heading_gets_its_first_section(tmp_path):
    assert repair(tmp_path, f"{HEAD}\n# Pot\n\nWarm it.\n")[1] == f"{HEAD}\n# Pot\n\n## Claim\nWarm it.\n"


def test_rescued_text_does_not_stand_under_a_heading_that_changes_its_sense(tmp_path):
    text = "---\ntype: principle\n---\n# Pot\n\nWarm it.\n\n## Relationships\nSee the label.\n"
    workspace(tmp_path, {"pot.md": text})
    findings(tmp_path, "--fix", "--unsafe-fixes")
    fixed = (tmp_path / "pot.md").read_text(encoding="utf-8")
    assert "## Statement\nWarm it.\n" in fixed
    assert "## Exceptions\n\n### Notes\n\nSee the label.\n" in fixed


def test_a_repeated_heading_stays_with_its_own_day(tmp_path):
    text = memo(end="## Monday\nMet.\n\n## Outcome\nBuy.\n\n## Tuesday\nMet.\n\n## Outcome\nSell.")
    assert repair(tmp_path, text) == (None, text)


@pytest.mark.parametrize(
    "name",
    [
        *("kettle.sync-conflict-20260301-101500-ABCDEFG", "kettle (Ann's conflicted copy 2026-03-01)"),
        *("kettle (conflicted copy 2026-03-01 101500)", "kettle 2", "kettle - Copy", "kettle_LOCAL_1234"),
        *(".trash/kettle", ".stversions/kettle~20260301-101500"),
    ],
)
def test_a_tools_copy_is_one_finding_and_is_never_fixed(name, tmp_path):
    text = memo(rows="* **USES**: [[teapot]]")
    finding = only(tmp_path, {f"{name}.md": text}, "--fix", "--unsafe-fixes")
    assert (finding["rule"], finding["severity"]) == ("stray-copy", "error")
    assert (tmp_path / f"{name}.md").read_text(encoding="utf-8") == text


def test_an_entity_in_the_trash_is_not_offered(tmp_path):
    workspace(tmp_path, {".trash/spade.md": memo(), "pot.md": memo(claim="[[spade]]")})
    [_, link] = findings(tmp_path)
    assert (link["rule"], link["fix"], link["suggestions"]) == ("dangling-link", None, [])


def test_an_emptied_target_is_named(tmp_path):
    finding = only(tmp_path, {"spade.md": "", "pot.md": memo(claim="[[spade]]")})
    assert "`spade.md` is there but empty" in finding["help"]


def test_an_embedded_picture_gets_markdowns_syntax(tmp_path):
    workspace(tmp_path, {"my pot.png": "png"})
    assert repair(tmp_path, memo(claim="![[my pot.png]]")) == ("unsafe", memo(claim="![](my%20pot.png)"))


@linux_only
def test_both_of_two_twins_are_checked(tmp_path):
    workspace(tmp_path, {"caf\xe9.md": memo(claim="[[one]]"), "cafe\u0301.md": memo(claim="[[other]]")})
    assert sorted(one["rule"] for one in findings(tmp_path)) == ["dangling-link", "dangling-link", "duplicate-id"]


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"AGENTS.md": "Be brief.\n"}, "warning"),
        ({".github/bug.md": "---\nname: Bug\n---\nDescribe it.\n"}, "warning"),
        ({"borrow.md": "# Borrow\n\nThe only copy.\n"}, "error"),
        ({"RFC1.md": "The only copy.\n"}, "error"),
        ({"笔记.md": "The only copy.\n"}, "error"),
        ({"PLAN.md": "---\ncreated_date: 2026-03-01\n---\nThe only copy.\n"}, "error"),
        ({"PLAN.md": "The only copy.\n", "pot.md": memo(claim="See [[PLAN]].")}, "error"),
        ({"pot.md": "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"}, "error"),
        ({"pot.md": memo(end="## Never on Fridays")}, "error"),
        ({"pot.md": memo(end="## Outcome\n    ```sh\n    brew\n    ```")}, "error"),
    ],
)
def test_only_a_repositorys_furniture_may_lose_text_with_a_mere_warning(files, severity, tmp_path):
    workspace(tmp_path, files)
    assert next(one["severity"] for one in findings(tmp_path) if one["path"] == next(iter(files))) == severity


@pytest.mark.parametrize(
    "text",
    [
        memo(claim="- **BLOCKS**: [[kettle]] until it is washed", rows="- **REFERENCES**: [[kettle]]"),
        memo(claim="- **BLOCKS**: [[kettle]]", rows="- **REFERENCES**: [[kettle]]"),
        memo(claim="To link, type \\[\\[kettle\\]\\]."),
        memo(claim="Text.\n\nOutcome\n-------\nGood."),
        memo(fields='tags: "D:\\repo\\notes"'),
    ],
)
def test_what_the_engine_keeps_whole_and_the_author_may_have_meant_is_no_error(text, tmp_path):
    workspace(tmp_path, NEIGHBOURS | {"pot.md": text})
    assert "error" not in [one["severity"] for one in findings(tmp_path, "--fix")]
    assert (tmp_path / "pot.md").read_text(encoding="utf-8") == text


def test_all_the_rows_of_one_line_are_split_in_one_run(tmp_path):
    names = [f"e{number}" for number in range(60)]
    workspace(tmp_path, {f"{name}.md": memo() for name in names})
    rows = [f"- **USES**: [[{name}]]" for name in names]
    assert repair(tmp_path, memo(rows=" ".join(rows))) == ("safe", memo(rows="\n".join(rows)))


def test_a_markdown_link_counts_from_its_own_folder(tmp_path):
    files = {"tools/rake.md": memo(rows="- **USES**: [whisk](whisk.md)"), "tools/whisk.md": memo(), "whisk.md": memo()}
    assert findings(workspace(tmp_path, files), "--fix") == []
    assert "[[tools/whisk]]" in (tmp_path / "tools/rake.md").read_text(encoding="utf-8")


def indented(text, margin="    "):
    return "".join(margin + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize("ends", [str, crlf])
@pytest.mark.parametrize(
    ("text", "grade"),
    [
        *((f"{opener}\n{HEALTHY}```\n", "unsafe") for opener in ("```Markdown", "```md\n", '```md title="a.md"')),
        (f"{HEAD}\n```md{BODY}```\n", "unsafe"),
        (f"---\n```yaml\n{FIELDS}\n```\n---\n{BODY}", "safe"),
        *((numbered(form), "unsafe") for form in ("{}:{}", "{:3} {}", "L{:03} | {}")),
        (HEAD + "".join(numbered("{:6}\t{}").splitlines(keepends=True)[HEAD.count("\n") :]), "unsafe"),
        *((text, "safe") for text in (indented(HEALTHY), indented(HEALTHY, "\t"), indented(HEALTHY, "  ").lstrip())),
        (HEAD + indented(BODY), "safe"),
        *((block + HEALTHY, "safe") for block in (HEAD, "---\n---\n", "---\n{}\n---\n\n")),
    ],
)
def test_more_wrappers_are_one_finding_and_come_off_whole(text, grade, ends, tmp_path):
    assert only(tmp_path, {"pot.md": ends(text)})["rule"] == "malformed-front-matter"
    assert repair(tmp_path, ends(text)) == (grade, ends(HEALTHY))


def test_a_prefix_takes_no_text_that_looks_like_one(tmp_path):
    right = memo(claim="never: thaw twice\n12:30 pump off\n a3|b")
    text = "".join(f"{number}:{line}" for number, line in enumerate(right.splitlines(keepends=True), 1))
    assert repair(tmp_path, text) == ("unsafe", right)


@pytest.mark.parametrize(
    "text",
    [
        *(numbered("{}: {}") + line for line in ("18:45 door left open\n", "40: vials left\n")),
        numbered("{:6}\t{}") + "18\tvials left\n",
        f"Here is the file:\n\n```md\n{HEALTHY}```\n",
        f"```md do not use\n{HEALTHY}```\n",
        *(f"{opener}\n{HEALTHY}```\n\n{opener}\n{HEALTHY}```\n" for opener in ("```md", "```")),
        indented(HEALTHY) + "Added later.\n",
    ],
)
def test_a_wrapper_that_may_hold_text_is_named_and_left(text, tmp_path):
    assert only(tmp_path, {"pot.md": text})["fix"] is None
    assert repair(tmp_path, text) == (None, text)


BLOCKS = "**BLOCKS**: [[teapot]]"


@pytest.mark.parametrize(
    "parts",
    [
        *(
            {"rows": f"{KETTLE}\n{above}\n{bullet} {BLOCKS}"}
            for above in ("### Rejected", "No more:")
            for bullet in "*-"
        ),
        *({"rows": f"{KETTLE}{start}\n* {BLOCKS}\n{end}"} for start, end in (("<del>", "</del>"), ("%%", "%%"))),
        *({"rows": KETTLE + line} for line in (f"<del>{BLOCKS}</del>", f"%% {BLOCKS} %%", f"* {BLOCKS}? No.")),
        *({"rows": KETTLE + line} for line in (f"2019. {BLOCKS}", "- **BLOCKS**: [not yet](teapot.md)")),
        *({"end": f"## Alternatives\n{lead_in}\n- {BLOCKS}"} for lead_in in ("We rejected these:", "Rejected")),
        *(
            {"rows": f"{KETTLE}{above}\n* {BLOCKS}"}
            for above in ("Rejected", "# Rejected", "\n> Old\n", "\n2019 only\n")
        ),
        {"end": f"### Rejected\n\n#### Relationships\n- {BLOCKS}"},
        {"end": "<details><summary>Outdated</summary>\n\n## Claim\nIt leaks.\n\n</details>"},
        {"end": "### Superseded version\n\n## Claim\nIt leaks."},
    ],
)
def test_what_the_author_set_apart_is_reported_and_has_no_fix(parts, tmp_path):
    workspace(tmp_path, NEIGHBOURS | {"pot.md": memo(**parts)})
    found = findings(tmp_path, "--fix", "--unsafe-fixes")
    assert found and not any(one["fix"] for one in found)
    assert (tmp_path / "pot.md").read_text(encoding="utf-8") == memo(**parts)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            memo(rows=f"{KETTLE}- wear gloves", end="## Substance\nNever:\n- thaw"),
            memo(rows=KETTLE, end="## Substance\nNever:\n- thaw\n\n### Notes\n\n- wear gloves"),
        ),
        (memo(rows="- **USES**: [[kettle]] -> 5 bar"), memo(rows=KETTLE, end="## Substance\n\nUSES kettle: -> 5 bar")),
        (
            memo(rows="Requires [[teapot]]? No."),
            memo(rows="- **REFERENCES**: [[teapot]]", end="## Substance\n\nRequires [[teapot]]? No."),
        ),
        (memo(end="### Old\nFrom 2024.\n\n## Claim\nHot."), memo(claim="It pours.\n\nHot.", end="### Old\nFrom 2024.")),
    ],
)
def test_moved_text_says_what_it_said(before, after, tmp_path):
    assert repair(tmp_path, before) == ("unsafe", after)


@pytest.mark.parametrize(
    ("claim", "severity"),
    [
        ("Type \\[\\[kettle\\]\\], as in [[kettle]].", "warning"),
        *(
            (f"[[kettle]]\n\n{text}", "warning")
            for text in ("=======", "||||||| tally", "<<< send\na\n===\nb\n>>> recv")
        ),
        *((f"[[kettle]]\n\n{text}", "error") for text in ("||||||| 1a2b3c4", "<<< HEAD\na\n===\nb\n>>> topic")),
    ],
)
def test_prose_like_damage_is_an_error_only_with_a_sign_of_the_tool(claim, severity, tmp_path):
    text = memo(claim=claim, rows="- **REFERENCES**: [[kettle]]")
    assert only(tmp_path, {"pot.md": text}, "--fix", "--unsafe-fixes")["severity"] == severity
    assert (tmp_path / "pot.md").read_text(encoding="utf-8") == text


def test_of_two_files_that_want_one_name_only_the_one_that_gets_it_is_fixable(tmp_path):
    workspace(tmp_path, {"My Note.md": memo(), "my_note.md": memo(), "pot.md": memo(claim="[[My Note]] [[my_note]]")})
    only_names = ("--select", "unlinkable-name")
    [unfixable] = [one["path"] for one in findings(tmp_path, *only_names) if "fix_with_moves" not in one]
    assert [one["path"] for one in findings(tmp_path, *only_names, "--fix", "--unsafe-fixes")] == [unfixable]


def test_a_cyrillic_tail_in_utf16_is_decoded(tmp_path):
    assert repair(tmp_path, memo().encode() + "Полка 5\r\n".encode("utf-16-le")) == ("unsafe", f"{memo()}Полка 5\n")


def test_a_zeroed_file_is_not_called_utf16(tmp_path):
    assert "NUL bytes in place of text" in only(tmp_path, {"pot.md": b"\0" * 99})["message"]


def test_a_conflict_copy_is_known_in_other_languages(tmp_path):
    assert only(tmp_path, {"kettle (Konflikt 2026-03-01).md": memo()})["rule"] == "stray-copy"


@pytest.mark.parametrize("title", ["    # Pot", "```md\n# Pot\n```"])
def test_no_title_is_invented_above_a_hidden_one(title, tmp_path):
    text = HEALTHY.replace("# Pot", title)
    assert repair(tmp_path, text) == (None, text)


def test_a_tail_in_utf16_that_is_not_utf8_is_decoded_unless_other_bytes_would_be_lost(tmp_path):
    tail = "Now -70 °C\r\n".encode("utf-16-le")
    assert repair(tmp_path, memo().encode() + tail) == ("unsafe", f"{memo()}Now -70 °C\n")
    content = memo(claim="Thé").encode("latin-1") + tail
    assert only(tmp_path, {"pot.md": content}, "--fix", "--unsafe-fixes")["fix"] is None
    assert (tmp_path / "pot.md").read_bytes() == content


def test_logseqs_backup_is_a_copy_although_its_name_is_linkable(tmp_path):
    finding = only(tmp_path, {"logseq/bak/kettle/2026.md": memo(rows="* **USES**: [[teapot]]")}, "--fix")
    assert finding["rule"] == "stray-copy"


@pytest.mark.parametrize("heading", ["##Relationships", "### Relationships"])
def test_rows_at_the_end_of_a_repeated_section_become_rows(heading, tmp_path):
    text = memo(claim="See [[teapot]].", end=f"## Claim\nHot.\n\n{heading}\n{KETTLE}")
    grade, fixed = repair(tmp_path, text)
    assert grade in ("safe", "unsafe") and fixed.count("Relationships") == 1
    assert f"\n## Relationships\n{KETTLE}" in fixed


def test_a_rows_heading_that_lacks_its_space_is_an_error_beside_the_real_one(tmp_path):
    text = memo(claim="Hot.\n\n##Relationships\n- BLOCKS: the teapot when hot", rows=KETTLE)
    assert only(tmp_path, {"pot.md": text})["severity"] == "error"


def test_a_sections_name_does_not_become_the_title(tmp_path):
    assert "\n# pot\n" in repair(tmp_path, memo().replace("# Pot", "**Claim**\nHot."))[1]


def test_lead_text_waits_for_its_section_and_goes_to_no_other(tmp_path):
    text = memo(end="## Claim:\nHot.").replace("# Pot\n", "# Pot\n\nWarm it.\n")
    assert "## Substance" not in repair(tmp_path, text)[1]
