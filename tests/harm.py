"""Entities with several faults each, whose writer remembers what they say, and a judge of their repairs.

The judge shares no code with the fixer's proof. Each fact has a number of its own, so it can be looked for as it is.
"""

import re
from collections import Counter

from markdown_it import MarkdownIt

from tests.support import memo, workspace

TARGETS = ("cup", "jug", "tea-cosy", "tools/whisk")
FACTS = (
    *("f{}x", "-{}7 °C", "+{}7%", "C{}++", "A{}-", "f{}x ≤ 3", "--f{}x", "$f{}x", "f{}x → ✅", "D:\\f{}x\\notes"),
    *("~~f{}x~~", "<!-- f{}x -->", "`f{}x *a*`", "f{}x_b_c", "1.{}0e-3", "é{}ß", "名{}前", "#f{}x", "f{}x?!", "2*{}3"),
)
VALUES = ("f{}x", "C{}++", "A{}-", "-{}7 °C", "é{}ß", "1.{}0e-3")
BLOCKS = ("    {}", "```sh\n{}\n```", "> {}", "- {}\n  - Again.", "1. {}", "| a |\n|---|\n| {} |", "{}\nAgain.\nAgain.")
ROWS = (
    *("- **{}**: [[{}]]", "* **{}**: [[{}]]", "- {}: [[{}]]", "1. **{}:** [[{}]]", "- **{}**: \\[\\[{}\\]\\]"),
    *("- {}: {}", "\t- **{}**: [[{}]]", "- **{0}**: [{1}]({1}.md)"),
)
TAILS = ("", "", "", ".", " -- {}", " {}", " — {}", ": {}", " ({})", " — {}\n  Again.", "\n  - {}")
NO_ROWS = ("- DEPENDS_ON: none", "- Depends on: TBD", "- ~~**USES**: [[saucer]]~~", "- **USED_BY**: [[saucer]]")
NO_ROWS += ("<!-- - **USES**: [[saucer]] -->", "- **USES**: [[saucr]]", "* **USES**: [[Saucer++]]")
HEADINGS = ("## {}", "## {}", "## {}", "##{}", "## {}:", "{}\n---", "### {}", "**{}**", " ## {}", "## ~~{}~~")


class Entity:
    """`text` is the damaged file. The other attributes are what its author meant."""

    def __init__(self, random, blocks=BLOCKS):
        self._random, self._blocks = random, blocks
        self.facts = []
        self.lines = []
        # The heading that each fact in a section stands under.
        self.under = {}
        self.rows = set()
        parts = [self._front_matter(), self._maybe(0.9, "# Pot", "#Pot", "#tea #pot", "Pot\n===", "")]
        parts.append(self._passage() if random.random() < 0.3 else "")
        names = [
            "Claim",
            "Context",
            *random.choices(["Claim", "Outcome", "Substance", "Monday", "Tuesday"], k=random.randrange(4)),
        ]
        parts += [self._section(name) for name in names]
        parts.insert(random.choice([len(parts), len(parts), 5]), self._relationships())
        text = "\n\n".join(filter(None, parts)) + "\n"
        self.text = text.replace("\n", "\r\n") if random.random() < 0.1 else text

    def _maybe(self, share, usual, *others):
        return usual if self._random.random() < share else self._random.choice(others)

    def _fact(self, forms=FACTS):
        self.facts.append(self._random.choice(forms).format(1000 + len(self.facts)))
        return self.facts[-1]

    def _line(self):
        self.lines.append([self._fact() for _ in range(self._random.randint(1, 3))])
        return " and ".join(self.lines[-1])

    def _passage(self):
        return self._maybe(0.5, "{}", *self._blocks).replace("{}", self._line())

    def _front_matter(self):
        tags = self._maybe(
            0.5,
            "tags: {}",
            "tags:\n  - {}\n  - b",
            "tags: [{}, b]",
            "Tags: {}",
            "tags: a\ntags: {}",
            "colour: {}",
            "tgas: {}",
            "# {}",
        )
        status = self._maybe(
            0.7, "status: active", "status: Active", "status: active+", "status: active\nstatus: active"
        )
        created = self._maybe(0.8, "2026-03-01T09:00:00Z", "2026-03-01 10:00:00+01:00", "2026-03-01T09:00:00.000Z")
        fields = f"type: memo\ncreated_date: {created}\n{status}\n{tags.format(self._fact(VALUES))}"
        return self._maybe(
            0.75, "---\n{}\n---", "---\n{}", "\n---\n{}\n---", "```yaml\n---\n{}\n---\n```", "---\n\n## {}"
        ).format(fields)

    def _section(self, name):
        first = len(self.facts)
        text = f"{self._maybe(0.6, '## {}', *HEADINGS).format(name)}\n{self._line()}\n\n{self._passage()}"
        self.under |= dict.fromkeys(self.facts[first:], name)
        if self._random.random() < 0.15:
            target = self._random.choice(TARGETS)
            self.rows.add(("REFERENCES", target))
            text += f"\n\nSee [[{self._maybe(0.5, target, target.title().replace('-', ' '))}]]."
        if self._random.random() < 0.15:
            first = len(self.facts)
            text += f"\n\n### Rejected\n{self._line()}"
            self.under |= dict.fromkeys(self.facts[first:], "Rejected")
        return text

    def _relationships(self):
        lines = [self._maybe(0.8, "## Relationships", "##Relationships", "### Relationships")]
        for target in self._random.sample(TARGETS, self._random.randint(1, 3)):
            rel_type, tail = self._random.choice(["USES", "SUPPORTS", "DEPENDS_ON"]), self._random.choice(TAILS)
            self.rows.add((rel_type, target))
            row = self._random.choice(ROWS).format(rel_type, target)
            lines.append(row + (tail.format(self._line()) if "{}" in tail else tail))
        if self._random.random() < 0.3:
            lines.append(self._random.choice(NO_ROWS))
        if self._random.random() < 0.3:
            lines += ["", self._passage()]
        return "\n".join(lines)


def build(root, random, count, blocks=BLOCKS):
    """A workspace of damaged entities. Returns them by path."""
    entities = {f"e{number}.md": Entity(random, blocks) for number in range(count)}
    healthy = {f"{name}.md": memo(name) for name in (*TARGETS, "saucer")}
    workspace(root, healthy | {name: entity.text for name, entity in entities.items()})
    return entities


def harm(entity, after):
    """Each way in which the repaired text says something else than the entity did."""
    before, after = entity.text.replace("\r\n", "\n"), after.replace("\r\n", "\n")
    if lost := [fact for fact in entity.facts if after.count(fact) != before.count(fact)]:
        yield f"lost or repeated: {lost}"
        return
    if after.count("Again.") != before.count("Again."):
        yield "a repeated line is lost"
    for line in entity.lines:
        if sorted(line, key=after.index) != line:
            yield f"out of order: {line}"
    for fact, heading in entity.under.items():
        above = re.findall(
            r"(?m)^[ #*~]*(Claim|Context|Outcome|Substance|Monday|Tuesday|Rejected)\b", after[: after.index(fact)]
        )
        if above[-1:] != [heading]:
            yield f"{fact} stood under {heading}"
    if invented := set(_rows(after)) - set(_rows(before)) - entity.rows:
        yield f"invented: {invented}"
    for sign in ("~~**", "<!--", "active+", "tgas:", "#tea #pot", "USED_BY", "saucr", "Saucer++"):
        if after.count(sign) != before.count(sign):
            yield f"{sign} is gone"
    if set(re.findall("## ~~.*", before)) - set(re.findall("## ~~.*", after)):
        yield "a heading is no longer struck out"
    if "tgas:" in before and "tgas:" not in after.partition("## Claim")[0]:
        yield "a misspelt field became prose"
    yield from _set_off(entity, before, after)


def _rows(text):
    return re.findall(r"(?m)^- \*\*(\w+)\*\*: \[\[(.*?)\]\]", text)


def _set_off(entity, before, after):
    old, new = _blocks(before), _blocks(after)
    # What follows an indented row is code by accident.
    on_rows = " ".join(re.findall(r"(?m)^\t- .*(?:\n.+)*", before))
    for fact in entity.facts:
        if fact not in on_rows and fact in old and fact not in new:
            yield f"{fact} is no longer code or a quote"
        if fact not in old and fact in new:
            yield f"{fact} has become code or a quote"
    if Counter(re.findall(r"(?m)^```sh", before)) != Counter(re.findall(r"(?m)^```sh", after)):
        yield "a fence is lost"


def _blocks(text):
    """The text that a markdown reader shows as a block of code or as a quote, below the front matter."""
    text = re.sub(r"\A```yaml\n(?s:(.*?))```\n", r"\1", text)
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").parse(text)
    spans = [token.map for token in tokens if token.type in ("fence", "code_block", "blockquote_open")]
    return "\n".join(line for start, end in spans for line in lines[start:end])
