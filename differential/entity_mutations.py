"""Small changes to an entity's text, of the sorts that people, merges and formatters make.

In a template `@` stands for a word that occurs nowhere else, so that its fate can be followed, `%` for a link's
target, `$` for a relation type, and `§` for a declared heading.
"""

import re
from collections.abc import Callable, Sequence
from itertools import count
from random import Random

from tests.invariants import MARKDOWN

MARKER = r"w\d+x"

PROSE = (
    *(
        "Some @ prose.",
        "`@` and ``a ` @``",
        "- @\n  - @\n    - @",
        "1. @\n\n   @",
        "> @\n> @",
        "### @\n@",
        "@ 你好😀 @",
    ),
    *(
        "```\n## §\n[[@]]\n```",
        "~~~sh\nif [[ -f @ ]]\n# @\n~~~",
        "    [[@]]",
        "`[[@]]` @",
        "<!-- @ -->",
        "***",
        "@ | @",
    ),
    *(
        "| a | b |\n|---|---|\n| `@` | @ |",
        "[@](https://example.org/@)",
        "<b>@</b>",
        "@\u2028@\x0c@\x1c",
        "**@**",
        "\\[@\\]",
    ),
    *(
        "- @\n\n  ```\n  [[@]]\n  ```",
        "> ```\n> - **$**: [[@]]\n> ```",
        "`@\n[[@]]` @",
        "[@]: https://example.org",
        "@\n---",
    ),
)
LINKS = (
    *(
        "See [[%]].",
        "[[%|@]]",
        "[[%#@]]",
        "[[ % ]]",
        "[[../%.md]]",
        "![[%]]",
        "[[@]]",
        "[[]]",
        "[[ ]]",
        "[[% @]]",
        "[[%]",
    ),
    *(
        "\\[[%]\\]",
        "\\[\\[%]]",
        "`a` [[%]] `b`",
        "` [[%]]",
        "\\`[[%]]\\`",
        "[[ open @",
        "[[shed:@]]",
        "[[far:@]]",
        "[[a::%]]",
    ),
    *(
        "| `a | [[%]] ` |\n|---|---|",
        "| a |\n|---|\n| [[%\\|@]] |",
        "<!-- [[%]] -->",
        "<div>\n`[[%]]`\n</div>",
        "[[%\n]]",
    ),
    *("- a\n\n    [[%]]", "text\n    [[%]]", "[`[[%]]`](@)", "[a](`) [[%]] `", "[[garden--@]]", "[[%`@`]]", "\t[[%]]"),
)
ROWS = (
    *(
        "- **$**: [[%]]",
        "* **$**: [[%]]",
        "+ **$**: [[%]]",
        "1. **$**: [[%]]",
        "- $: [[%]]",
        "- **$:** [[%]]",
        "**$**: [[%]]",
    ),
    *(
        "- *$*: [[%]]",
        "- __$__: [[%]]",
        "- **$** [[%]]",
        "- **$**: %",
        "- **$**: [%]",
        "- **$**: [@](%.md)",
        "-**$**:[[%]]",
    ),
    *(
        "  - **$**: [[%]]",
        "    - **$**: [[%]]",
        "\t- **$**: [[%]]",
        "- **$**:\n  [[%]]",
        "-\n**$**: [[%]]",
        "- **$**: [[@]]",
    ),
    *("- **$**: [[%]] — @", "- **$**: [[%]] -- @", "- **$**: [[%]] – @", "- **$**: [[%]]—@", "- **$**: [[%]] (@)"),
    *("- **$**: [[%]] —", "- **$**: [[%]] —  @", "- **$**: [[%]]\xa0— @", "- **$**: [[%]] — @\n  @", "- **$**: [[%]]."),
    *(
        "- **$**: [[%]], [[%]]",
        "- **$**: [[%|@]]",
        "- **$**: [[%#@]]",
        "- **$**: `[[%]]`",
        "- **$**: `@` [[%]]",
        "- **@**: [[%]]",
    ),
    *(
        "- ~~**$**: [[%]]~~",
        "> - **$**: [[%]]",
        "- [x] **$**: [[%]]",
        "<!--\n- **$**: [[%]]\n@\n-->",
        "- **$**: \\[[%]\\]",
    ),
    *(
        "- **$**: [[%]] — `@` [[@]]",
        "- **$**: [[A%]]",
        "- **$**: [[%_]]",
        "- **$**: [[far:%]]",
        "- **$**: [[|@]]",
        "- **$**: [[%]]\x1c",
    ),
    *(
        "- **$²**: [[%]]",
        "- **$e\u0301**: [[%]]",
        "-\u3000**$**:\u2003[[%]]",
        "- **$**: [[%]] <!-- @ -->",
        "`- **$**: [[%]]\n@`",
    ),
)
HEADINGS = (
    *(
        "## §",
        "## §  ",
        "##  §",
        "##§",
        " ## §",
        "### §",
        "# §",
        "## §:",
        "## § ##",
        "## **§**",
        "##\t§",
        "##\xa0§",
        "**§**",
    ),
    *(
        "§\n---",
        "§\n===",
        "## §s",
        "## @",
        "## @ [[%]]",
        "## ",
        "##  ",
        "# @",
        "#@",
        "## Relationships",
        "## relationships",
    ),
    *("### Relationships", "## Relations", "<!--\n## §\n-->", "## 1. §", "## İ@", "<div>\n```\n## §\n```\n## @\n```"),
)
FIELDS = (
    *(
        "tags: @, @",
        "tags:\n  - @\n  - @",
        "tags:\n- @",
        "tags: [@, @]",
        "tags: >\n  @\n  @",
        "tags: @,\n  @",
        "tags: @ #@",
    ),
    *(
        'tags: "@ #@"',
        "tags: '@''@'",
        'tags: "@\\"@\\\\"',
        'tags: "@", "@"',
        'tags: "@" # @',
        "tags: 007",
        "tags: 1.10",
        "tags: -0",
    ),
    *(
        "tags: 99999999999999999999",
        "tags: 0.000000123",
        "tags: true",
        "tags:",
        "tags : @",
        "tags:@",
        "  tags: @",
        "Tags: @",
    ),
    *(
        "# @",
        "@",
        "@: @",
        "@:\n  tags: @",
        "id: @",
        "mem: @",
        "type: memo",
        "type: @",
        'type: "spec" # @',
        "tags = @",
        ": @",
        " ---@",
    ),
    *(
        "created_date: 2026-02-30",
        "created_date: 2026-3-1",
        "last_modified: 2027-01-01T00:00:00Z",
        "tags: @\xa0",
        'tags: "',
        "tags: #@",
    ),
)
STRUCTURE = (
    *(
        "```",
        "~~~",
        "````\n@\n```",
        "```sh\n@",
        "---",
        "<!--",
        "-->",
        "<pre>",
        "=======",
        "<<<<<<< @",
        ">>>>>>> @",
        "",
        "",
        "@",
        "`",
    ),
    "<<<<<<< ours\n@\n=======\n@\n>>>>>>> theirs",
    "<<<<<<< ours\n- **$**: [[%]]\n=======\n- **$**: [[%]]\n>>>>>>> theirs",
)
# How a CR alone bears on markdown's blocks is a known difference.
_PIECES = (*(piece for piece in MARKDOWN if piece != "\r"), "[[%]]", "`[[@]]`", "- **$**: [[%]]")


class Mutator:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.targets: Sequence[str] = ["kettle"]
        self.relations: Sequence[str] = ["USES"]
        self.headings: Sequence[str] = ["Claim"]
        self._numbers = count()

    def fill(self, template: str) -> str:
        choices = {"%": self.targets, "$": self.relations, "§": self.headings}
        pick = self.random.choice
        return re.sub(r"[@%$§]", lambda slot: pick(choices.get(slot[0]) or [f"w{next(self._numbers)}x"]), template)

    def sample(self, templates: Sequence[str]) -> str:
        return self.fill(self.random.choice(templates))

    def damage(self, text: str) -> str:
        """One to three changes, and now and then many."""
        changes: list[Callable[[list[str]], None]] = [self._add_row] * 4 + [self._add_link] * 2 + [self._add_field] * 2
        changes += [self._add_anywhere] * 3 + [self._change_heading, self._change_line, self._change_fence]
        changes.append(self._add_markdown)
        lines = text.split("\n")
        for _ in range(self.random.choice([1, 1, 1, 1, 2, 2, 3, 8])):
            self.random.choice(changes)(lines)
        return self._resave("\n".join(lines))

    def _below(self, lines: list[str], start: str) -> int:
        """Just below a random line that starts so, or at the end."""
        return self.random.choice([n + 1 for n, line in enumerate(lines) if line.startswith(start)] or [len(lines)])

    def _add_row(self, lines: list[str]) -> None:
        if "## Relationships" not in lines:
            lines += ["## Relationships", ""]
        lines.insert(self._below(lines, self.random.choice(["## Relationships", "- **"])), self.sample(ROWS))

    def _add_link(self, lines: list[str]) -> None:
        lines.insert(self._below(lines, "## "), self.sample(LINKS) + "\n")

    def _add_field(self, lines: list[str]) -> None:
        lines.insert(self.random.randint(1, 4), self.sample(FIELDS))

    def _add_anywhere(self, lines: list[str]) -> None:
        pool = self.random.choice([PROSE, LINKS, ROWS, HEADINGS, HEADINGS, STRUCTURE])
        lines.insert(self.random.randint(0, len(lines)), self.sample(pool) + self.sample(["", "", "\n", "\n@"]))

    def _add_markdown(self, lines: list[str]) -> None:
        pieces = self.random.choices(_PIECES, k=self.random.randint(2, 10))
        lines.insert(self._below(lines, "## "), self.fill("".join(pieces)))

    def _change_heading(self, lines: list[str]) -> None:
        index = self._below(lines, "#") - 1
        lines[index] = self.fill(self.random.choice(HEADINGS).replace("§", lines[index].lstrip("# ")))

    def _change_line(self, lines: list[str]) -> None:
        index = self.random.randrange(len(lines))
        line = lines[index]
        cut = self.random.randint(0, len(line))
        variants = ["", f"{line}\n{line}", line.upper(), line.lower(), f" {line}", f"{line} ", line[:cut]]
        lines[index] = self.random.choice([*variants, line[:cut] + self.random.choice("\n`*[]#:\\| ") + line[cut:]])

    def _change_fence(self, lines: list[str]) -> None:
        lines[self._below(lines, "---") - 1] = self.sample(["", "--- ", "----", "--", "\n---", "***", "...", "--- @"])

    def _resave(self, text: str) -> str:
        crlf = text.replace("\n", "\r\n")
        rare = [crlf, crlf, f"\ufeff{crlf}", f"\ufeff{text}", text.rstrip(), text.replace("\n", "\r"), text + "\0"]
        return self.random.choice(rare) if self.random.random() < 0.1 else text
