"""Write a synthetic Memstead workspace shaped like the real mems: about 3 KB an entity, with code spans,
tables, fences, non-ASCII text, body links and relation rows.

    python -m benchmarks.make_mem DIR [--entities 1000] [--mems 1] [--seed 1] [--damage 0.0] [--fences 0.01]

With no damage the engine finds nothing wrong. `--damage 0.05` damages 5% of the entities, once each, and lists
them in DIR/damage.json as {path, line, kind, word}; `word` occurs once in its file, and a repair must keep it.
"""

import argparse
import json
import random
from pathlib import Path

from tests.support import PIN, mount, workspace, write

_TEXT = (
    "the a of to and in is that it for on with as by not one every each when only never before after because "
    "engine schema graph entity section relation cache index request queue worker ledger branch commit review "
    "policy budget latency retry owner contract boundary release migration replica snapshot token invoice "
    "reads writes keeps drops checks refuses declares derives holds names moves returns measures "
    "stable explicit shared stale local remote typed sealed idle naïve Größe café — → ≤ 検証"
)
WORDS = _TEXT.split()
NOUNS = [word for word in WORDS if word.isascii() and len(word) > 4]
# type: (front matter, required headings, optional headings), in the order of default@1.3.0
TYPES = {
    "memo": ("status: active", ["Claim", "Context"], ["Substance", "Alternatives", "Outcome"]),
    "spec": ("level: M1", ["Identity", "Purpose"], ["Specifies", "Constraints", "Rationale"]),
    "concept": (
        "maturity: stable\nabstraction_level: abstract",
        ["Definition", "Explanation"],
        ["Boundaries", "Significance"],
    ),
}
RELATIONS = ["USES", "SUPPORTS", "INFORMED_BY", "DEPENDS_ON", "PART_OF"]
# kind: (where the text goes, the text, which of its lines is at fault)
DAMAGE = {
    "duplicate-heading": ("end", "\n## {heading}\nA later {word} thought.", 1),
    "repeated-relationships": ("end", "\n## Relationships\n- **EXPLAINS**: [[{target}]]", 1),
    "hyphen-delimiter": ("rows", "- **EXPLAINS**: [[{target}]] -- {word}", 0),
    "forbidden-description": ("rows", "- **EXPLAINS**: [[{target}]] — {word}", 0),
    "star-bullet": ("rows", "* **EXPLAINS**: [[{target}]]", 0),
    "unbolded-type": ("rows", "- EXPLAINS: [[{target}]]", 0),
    "unknown-relation": ("rows", "- **EXPLANES**: [[{target}]]", 0),
    "missing-target": ("rows", "- **EXPLAINS**: [[{word}]]", 0),
    "prose-in-relationships": ("rows", "\nAlso {word} matters here.", 1),
    "preamble": ("title", "\nA {word} summary.", 1),
    "yaml-list": ("fields", "tags:\n  - {word}", 1),
}


def sentence(rng: random.Random) -> str:
    words = rng.choices(WORDS, k=rng.randint(9, 22))
    if rng.random() < 0.6:
        words[rng.randrange(1, len(words))] = f"`{rng.choice(NOUNS)}_{rng.choice(NOUNS)}()`"
    return " ".join(words).capitalize() + "."


def block(rng: random.Random, link: str | None, fences: float) -> str:
    """One section's text, holding `link` outside any code."""
    parts = [sentence(rng) for _ in range(rng.randint(3, 8))]
    if link:
        parts.insert(rng.randrange(1, len(parts)), f"See [[{link}]].")
    shape = rng.random()
    if shape < 0.2:
        return "\n".join(f"- {part}" for part in parts)
    text = " ".join(parts)
    if shape < 0.2 + fences:
        return f"{text}\n\n```sh\n## not a heading\nif [[ -f {rng.choice(NOUNS)} ]]; then exit 1; fi\n```"
    if shape < 0.22 + fences:
        return f"{text}\n\n| key | meaning |\n|---|---|\n| `{rng.choice(NOUNS)}` | {sentence(rng)} |"
    return text


def entity(
    rng: random.Random, slug: str, targets: list[str], damage: str | None, word: str, fences: float
) -> tuple[str, int]:
    """The file's text, and the line of its damage (0 for none). The last target is kept for the damage."""
    name = rng.choice(list(TYPES))
    fields, required, optional = TYPES[name]
    spare, targets = (targets[-1] if targets else ""), targets[:-1]
    headings = required + optional
    links = dict(zip(rng.sample(headings, len(headings)), targets[:3], strict=False))
    rows = [f"- **REFERENCES**: [[{link}]]" for link in links.values()]
    rows += [f"- **{rng.choice(RELATIONS)}**: [[{target}]]" for target in targets[3:]]
    day = f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T09:00:00Z"
    tags = "" if damage == "yaml-list" else f"\ntags: {', '.join(rng.sample(NOUNS, 3))}"
    pieces = {
        "fields": f"---\ntype: {name}\ncreated_date: {day}\nlast_modified: {day}\n{fields}{tags}",
        "title": f"---\n\n# {slug.replace('-', ' ').capitalize()}",
        "required": "\n".join(f"\n## {heading}\n{block(rng, links.get(heading), fences)}" for heading in required),
        "rows": "\n## Relationships\n" + "\n".join(rows) if rows else "",
        "end": "\n".join(f"\n## {heading}\n\n{block(rng, links.get(heading), fences)}" for heading in optional),
    }
    text, line = "", 0
    for place, piece in pieces.items():
        text += piece + "\n" if piece else ""
        if damage and DAMAGE[damage][0] == place:
            _, template, offset = DAMAGE[damage]
            line = text.count("\n") + 1 + offset
            text += template.format(heading=required[0], target=spare, word=word) + "\n"
    return text, line


def make(
    root: Path, entities: int, mems: int = 1, seed: int = 1, damage: float = 0.0, fences: float = 0.01
) -> list[dict[str, object]]:
    rng = random.Random(seed)
    names = [f"kb{number}" for number in range(mems)]
    ids = [(names[n % mems], f"{'-'.join(rng.sample(NOUNS, 3)).lower()}-{n}") for n in range(entities)]
    linked = range(8, entities)  # The first few have too little to link to.
    damaged = set(rng.sample(linked, min(len(linked), int(entities * damage))))
    report: list[dict[str, object]] = []
    for number, (mem, slug) in enumerate(ids):
        # Links only point backwards, so no relation closes a cycle.
        earlier = [ids[n] for n in rng.sample(range(number), min(number, rng.randint(3, 7)))]
        targets = [other if home == mem else f"{home}:{other}" for home, other in earlier]
        kind = rng.choice(list(DAMAGE)) if number in damaged else None
        word = f"marker{number}x"
        text, line = entity(rng, slug, targets, kind, word, fences)
        write(root, {f"{mem}/{slug}.md": text})
        if kind:
            word = word if "{word}" in DAMAGE[kind][1] else targets[-1]
            report.append({"path": f"{mem}/{slug}.md", "line": line, "kind": kind, "word": word})
    configs = {
        f"{mem}/.memstead/config.json": json.dumps({"format": 1, "schema": PIN, "version": "0.1.0"}) for mem in names
    }
    workspace(root, configs, [mount(mem, mem) for mem in names], "".join(f'{mem} = "*"\n' for mem in names))
    write(root, {"damage.json": json.dumps(report, indent=1)})
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, metavar="DIR")
    parser.add_argument("--entities", type=int, default=1000)
    parser.add_argument("--mems", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--damage", type=float, default=0.0)
    parser.add_argument("--fences", type=float, default=0.01, help="the share of sections that hold a code fence")
    make(**vars(parser.parse_args()))
