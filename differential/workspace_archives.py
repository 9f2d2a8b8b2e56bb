"""Seeded damaged archives: the container, its config and sidecars, its schema and its entities."""

import random
import zipfile

from differential.workspace_samples import ANCHOR, Files, damaged_json, entity, package, zipped

_NAMES = ["a.txt", "/a.md", "../a.md", "b/../a.md", "./pot.md", "pot.md", "C:a.md", "b\\a.md", "b/", "b//a.md", "A.MD"]
_NAMES += ["a" * 509 + ".md", "a" * 510 + ".md", "b/" * 15 + "a.md", "b/" * 16 + "a.md", "README.md", "Two Words.md"]
_NAMES += [".memstead/a.md", ".memstead/a.txt", ".memstead/schema/a.txt", ".memstead/schema/types/b/a.yaml", ".md"]
_NAMES += ["b/.memstead/a.md", "cafe\u0301.md", "\\a.md", ".memstead/provenance.json"]
_LINKS = [
    "cup",
    "",
    "Cup",
    "cup|Label",
    "cup#top",
    "cup|a#b",
    "a::b",
    "shed:cup",
    "Shed:cup",
    "shed--cup",
    "a/b--c",
    "é",
]
_LINKS += [
    "../cup.md",
    " cup ",
    "cup |a",
    "two words",
    "seeds--a/b--c",
    "seeds:cup",
    ":cup",
    "a]b",
    "a[[b",
    "cup.md.md",
]
_FIELDS = ["colour: red", "size: 1", "size: -1.5", "size: 1e3", 'size: "1"', "size: 99999999999999999999", "size:"]
_FIELDS += ["done: true", "done: yes", 'done: "true"', "owner: 7", 'owner: "7"', "owner: true", "owner:", "# note", "x"]
_FIELDS += ["tags: a, b", "tags: [a]", "tags: 7", "tags:\n  - a", "status: gone", "type: memo", "---x: 1", "_x: 1"]
_FIELDS += ["created_date: 2026-1-5", 'created_date: "2026-13-45"', "created_date: 2026-01-05T10:00:00Z # then"]
_ROWS = ["- **USES**: [[cup]]", "* **USES**: [[cup]]", "1. **USES**: [[cup]]", "- **uses**: [[cup]]", "prose", ""]
_ROWS += ["- **USES**: [[cup]] — why", "- **USES**: [[cup]] -- why", "- **USES**: [[shed:cup]]", "  - **A_B**: [[cup]]"]
_ROWS += ["- **USES2**: [[cup]]", "- USES: [[cup]]", "- **USES**:[[cup]]—why", "<!-- a -->", "- **USES**: [[gone]]"]
_EDITS = [
    ("---\n", ""),
    ("---\n", "\ufeff---\n"),
    ("---\n", "\n---\n"),
    ("\n---\n", "\n"),
    ("\n---\n", "\n----\n"),
    ("type: ", "kind: "),
    ("type: ", "type: x"),
    ("type: note", "type: memo"),
    ("status: active\n", ""),
    ("created_date: 2026-01-05\n", ""),
    ("# Pot\n", ""),
    ("# Pot", "#Pot"),
    ("# Pot", "# "),
    ("# Pot", "a\nb\n# Pot"),
    ("# Pot", "a\nb\nc\n# Pot"),
    ("# Pot", "```\n# Pot\n```"),
    ("It pours.", ""),
    ("## Claim", "## claim"),
    ("## Claim", "### Claim"),
    ("## Context", "## Other"),
    ("## Context", "## Claim"),
    ("A kitchen note.", ""),
    ("pours", "pours ]]"),
    ("pours", "pours [[a"),
    ("pours", "pours `[[`"),
    ("pours", "pours [[[cup]]]"),
    ("pours.", "pours.\n\n    [[ code"),
    ("pours.", "pours.\n```"),
]
_CHECK = {"ts": 1, "verdict": "ok", "entity_hash": "1", "actor": "a", "role": "r", "independence": "self_checked"}
_SIDECARS = {
    "anchors": {"version": 2, "entities": {"seeds--pot": [ANCHOR]}},
    "checks": {"version": 1, "entities": {"pot": {"verification": _CHECK}}},
    "proposals": {"version": 1, "proposals": [{"id": "1", "at": "a", "entities": {"a": {"disposition": "adopt"}}}]},
}


def build(generator: random.Random) -> bytes:
    """Mostly one fault each, since `install` names only the first."""
    part = generator.choice(["container"] * 2 + ["config", "schema", "sidecar"] + ["entity"] * 5)
    embedded = part == "schema" or generator.random() < 0.6
    pin = "jot@0.1.0" if embedded else generator.choice(["default@1.3.0"] * 8 + ["software@0.5.0", "jot@0.1.0"])
    name = generator.choice(["seeds"] * 40 + ["kb", "s", "Seeds", "seeds-"])
    config = {"format": 4, "name": name, "version": "0.1.0", "schema": pin, "authors": ["A"], "subject": {"scope": "s"}}
    text = entity("note" if embedded else "memo")
    files: Files = {".memstead/config.json": damaged_json(config, generator, part == "config")}
    files |= package(generator, ".memstead/schema/", part == "schema") if embedded else {}
    files |= {"café.md": text.encode(), "cup.md": text.encode()}
    files["pot.md"] = (_damaged_entity(text, generator) if part == "entity" else text).encode()
    if part == "sidecar":
        kind, value = generator.choice(list(_SIDECARS.items()))
        files[f".memstead/{kind}.json"] = damaged_json(value, generator, 0.9)
    return _damaged_container(files, generator) if part == "container" else zipped(list(files.items()))


def _damaged_entity(text: str, generator: random.Random) -> str:
    for _ in range(generator.choice([1, 1, 1, 2])):
        old, new = generator.choice(
            [
                generator.choice(_EDITS),
                ("pours", f"pours [[{generator.choice(_LINKS)}]]"),
                ("\n---\n", f"\n{generator.choice(_FIELDS)}\n---\n"),
                ("note.\n", "note.\n\n## Relationships\n" + "\n".join(generator.choices(_ROWS + _ROWS[:1] * 9, k=2))),
            ]
        )
        text = text.replace(old, new, 1)
    return text.replace("\n", "\r\n") if generator.random() < 0.1 else text


def _damaged_container(files: Files, generator: random.Random) -> bytes:
    members: list[tuple[str | zipfile.ZipInfo, bytes]] = list(files.items())
    healthy = files["cup.md"]
    special = zipfile.ZipInfo("a.md")
    action = generator.randrange(16)
    if action == 0:
        del members[generator.randrange(len(members))]
    elif action == 1:
        special.external_attr, special.create_system = 0o120777 << 16, generator.choice([0, 3])
        members.append((special, healthy))
    elif action == 2:
        special.compress_type = zipfile.ZIP_BZIP2
        members.append((special, healthy))
    elif action == 3:
        members.append(("a.md", generator.choice([b"", b" \n", healthy + b"\xff", healthy + b"\0"])))
    elif action == 4:
        members.append(("a.md", healthy.ljust(2**20 + generator.randrange(2), b"\n")))
    elif action == 5:
        members += [(f".memstead/{index}", bytes(2**20)) for index in range(generator.choice([19, 20]))]
    elif action == 6:
        members += [(f".memstead/{index}", generator.randbytes(2**20)) for index in range(generator.choice([1, 2]))]
    elif action == 7:
        members += [(f"{index}/", b"") for index in range(10_000 - len(members) + generator.randrange(2))]
    elif action == 8:
        members[0] = members[0][0], members[0][1].ljust(2**16 + generator.randrange(2))
    elif action == 9:
        whole = zipped(members)
        return generator.choice([b"", whole[:-30], whole[:60] + b"\0\0" + whole[62:], b"#!\n" + whole, whole + b"\n"])
    else:
        members.append((generator.choice(_NAMES), healthy))
    return zipped(members)
