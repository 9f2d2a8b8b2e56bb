"""The README's example, and the links between the manual's pages."""

import re

from tests.command import REPOSITORY, check

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("rules/*.md")]


def test_the_readme_shows_real_output():
    done = check(REPOSITORY, "--fail-on", "never", "examples/kitchen")
    assert done.code == 0
    assert f"```text\n{done.out}```" in (REPOSITORY / "README.md").read_text(encoding="utf-8")


def links(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    return re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_lead_to_a_file_and_a_heading():
    targets = [(page.parent / name if name else page, anchor) for page in PAGES for name, anchor in links(page)]
    assert targets
    assert [path for path, _ in targets if not path.exists()] == []
    assert [(path, anchor) for path, anchor in targets if anchor and anchor not in anchors(path)] == []
