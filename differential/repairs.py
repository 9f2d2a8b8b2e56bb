"""Repairs on damaged entities, judged by `tests/harm.py` and then by the engine.

    python -m differential.repairs --files 100000 --seed 7
    python -m differential.repairs --examples FOLDER

FOLDER is `tests/suite` in the pulldown-cmark crate. Each of its examples is put wherever a repair must move text.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from markdown_it import MarkdownIt

from differential import engine
from tests import harm
from tests.command import check
from tests.support import memo, workspace

_BATCH = 1000
_GRADES = (["--fix"], ["--fix", "--unsafe-fixes"])


def random_files(count: int, seed: int) -> Iterator[str]:
    random = Random(seed)
    for batch in range(-(-count // _BATCH)):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "workspace").resolve()
            entities = harm.build(root, random, min(count, _BATCH))
            before = _rewritten(root)
            faulty = _repair(root, _GRADES[batch % 2])
            after, parsed = _rewritten(root), engine.entities(root)
            for name, entity in entities.items():
                text = (root / name).read_bytes().decode()
                faults = list(harm.harm(entity, text))
                faults += _engine_faults(entity, before[name], after[name], is_clean=name not in faulty)
                rows = parsed.get(f"kb--{name.removesuffix('.md')}", {}).get("relationships", [])
                edges = {(row["rel_type"], row["target"].removeprefix("kb--")) for row in rows}
                # With no link in it, a line under a `###` heading is prose to anyone.
                is_judged = name not in faulty and "### Relationships" not in text
                if is_judged and (other := {edge for edge in edges ^ entity.rows if edge[0] != "REFERENCES"}):
                    faults.append(f"passes with other relations than were meant: {other}")
                yield from (f"{fault}\n    {entity.text!r}\n    {text!r}" for fault in faults)


def _engine_faults(entity: harm.Entity, before: str, after: str, *, is_clean: bool) -> Iterator[str]:
    for fact in entity.facts:
        # A field that a heading had made prose is a field again, and is reported if its key is unknown.
        was_kept = fact in before and f": {fact}" not in entity.text.partition("Claim")[0]
        if fact not in after and (is_clean or was_kept):
            yield f"the engine {'loses' if is_clean else 'no longer keeps'} {fact}"


def spec_examples(folder: Path) -> Iterator[str]:
    sources = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.rs")))
    examples = re.findall(r'(?s)let original = r##"(.*?)"##;', sources)
    row = "- **USES**: [[cup]]\n"
    texts = [
        text
        for example in examples
        for text in (
            memo().replace("# Pot\n", f"# Pot\n\n{example}"),
            memo(end=f"## Claim\n{example}"),
            memo(rows=f"{row}\n{example}"),
            memo(claim=example, rows=f"* {row[2:]}").replace("## Context", "##Context"),
        )
    ]
    print(f"{len(examples):,} examples in {len(texts):,} files")
    for flags in _GRADES:
        with tempfile.TemporaryDirectory() as temporary:
            files = {f"e{number}.md": text for number, text in enumerate(texts)}
            root = workspace(Path(temporary, "workspace").resolve(), {"cup.md": memo(), **files})
            _repair(root, flags)
            for name, text in files.items():
                after = (root / name).read_bytes().decode()
                yield from (f"{fault}\n    {text!r}\n    {after!r}" for fault in _example_faults(text, after))


def _example_faults(before: str, after: str) -> Iterator[str]:
    """A repair may take a heading's line, a bullet, or a passage that is nothing but marks."""
    said = [Counter(re.sub(r"(?m)^## ?Claim$|[\s*_=+#.,;:\]\\-]", "", text)) for text in (before, after)]
    if lost := said[0] - said[1]:
        yield f"lost {dict(lost)}"
    code = [_code(text) for text in (before, after)]
    if code[0] != code[1] and before.count("```") + before.count("~~~") == after.count("```") + after.count("~~~"):
        yield f"the code was {code[0]}, and is {code[1]}"


def _code(text: str) -> list[str]:
    tokens = MarkdownIt("commonmark").enable("table").parse(text.split("---\n", 2)[2])
    blocks = [token.content for token in tokens if token.type in ("fence", "code_block")]
    return sorted(line for block in blocks for line in block.split("\n") if line.strip(" \t*_=+#.,;:]\\-"))


def _repair(root: Path, flags: list[str]) -> set[str]:
    """The files that still have an error."""
    findings = check(root, "--no-cache", "--format=json", *flags).json["findings"]
    return {finding["path"] for finding in findings if finding["severity"] == "error"}


def _rewritten(root: Path) -> dict[str, str]:
    """Each file as the engine's next write would leave it."""
    copy = root.with_name("copy")
    shutil.copytree(root, copy)
    engine.rewrite(copy)
    texts = {path.name: path.read_bytes().decode() for path in copy.glob("*.md")}
    shutil.rmtree(copy)
    return texts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--examples", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    faults = list(spec_examples(options.examples) if options.examples else random_files(options.files, options.seed))
    print(*faults, f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
