"""Small random changes to a schema package: to its keys, its values, its exemplar and its YAML."""

import json
import re
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import yaml

from differential import schema_samples as samples

Files = dict[str, bytes]
# A scalar is its YAML text, a list a Python list, and a mapping is a Pairs.
Tree = Any
# A container, and an index into it.
Slot = tuple[list[Any], int]


class Pairs(list[list[Tree]]):
    """A mapping as `[key, value]` lists, so that a key can repeat."""


def mutate(files: Files, random: Random) -> tuple[Files, Files]:
    """The package before and after one to three changes, laid out alike."""
    trees = {name: _tree(yaml.compose(content, yaml.CBaseLoader)) for name, content in files.items()}
    before = _texts(trees)
    if random.random() < 0.15:
        return before, _damage(before, random)
    for change in random.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=random.choice([1, 1, 1, 2, 2, 3])):
        change(random.choices(list(trees.values()), [len(files[name]) for name in trees])[0], random)
    return before, _texts(trees)


def _tree(node: yaml.Node) -> Tree:
    if isinstance(node, yaml.MappingNode):
        return Pairs([_tree(key), _tree(value)] for key, value in node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_tree(item) for item in node.value]
    assert isinstance(node, yaml.ScalarNode)
    return json.dumps(node.value) if node.style else node.value


def _texts(trees: dict[str, Tree]) -> Files:
    return {name: (_emit(tree, "").lstrip("\n") + "\n").encode() for name, tree in trees.items()}


def _emit(tree: Tree, indent: str) -> str:
    if isinstance(tree, str):
        return " " + tree.replace("\n", f"\n{indent}")
    if isinstance(tree, Pairs):
        return "".join(f"\n{indent}{key}:{_emit(value, indent + '  ')}" for key, value in tree) or " {}"
    return "".join(f"\n{indent}-{_emit(item, indent + '  ')}" for item in tree) or " []"


def _slots(tree: Tree, key: str = "") -> Iterator[tuple[str, Slot]]:
    """The place of each value, with the key that it is under."""
    if isinstance(tree, Pairs):
        for pair in tree:
            yield pair[0], (pair, 1)
            yield from _slots(pair[1], pair[0])
    elif isinstance(tree, list):
        for index, item in enumerate(tree):
            yield key, (tree, index)
            yield from _slots(item, key)


def _values(tree: Tree) -> list[Tree]:
    return [tree, *(holder[index] for _, (holder, index) in _slots(tree))]


def _any_slot(tree: Tree, random: Random) -> Slot:
    return random.choice(list(_slots(tree)))[1]


def _any_collection(tree: Tree, random: Random, kind: type = list) -> Any:
    return random.choice([value for value in _values(tree) if isinstance(value, kind) and value])


def _odd_value(tree: Tree, random: Random) -> None:
    holder, index = _any_slot(tree, random)
    holder[index] = random.choice(samples.SCALARS)


def _borrowed_value(tree: Tree, random: Random) -> None:
    slots = [slot for _, slot in _slots(tree) if isinstance(slot[0][slot[1]], str)]
    (holder, index), (source, other) = random.sample(slots, 2)
    holder[index] = source[other]


def _restyled_value(tree: Tree, random: Random) -> None:
    holder, index = _any_slot(tree, random)
    if isinstance(holder[index], str):
        holder[index] = random.choice(samples.STYLES).format(holder[index])
    elif isinstance(holder[index], Pairs):
        holder[index] = [value for _, value in holder[index]]


def _fitting_value(tree: Tree, random: Random) -> None:
    slots: dict[str, list[Slot]] = {}
    for key, (holder, index) in _slots(tree):
        if key in samples.BY_KEY and isinstance(holder[index], str):
            slots.setdefault(key, []).append((holder, index))
    key = random.choice(list(slots))
    holder, index = random.choice(slots[key])
    holder[index] = json.dumps(samples.BY_KEY[key](random), ensure_ascii=False).replace("\x85", "\\x85")


def _exemplar_text(tree: Tree, random: Random) -> None:
    for key, (holder, index) in _slots(tree):
        if key in ("method", "amounts", "remarks") and isinstance(holder[index], str) and random.random() < 0.4:
            lines = json.loads(holder[index]).split("\n") if re.fullmatch('"[^"]*"', holder[index]) else []
            for _ in range(random.randint(1, 2)):
                lines.insert(random.randint(0, len(lines)), random.choice(samples.LINES))
            holder[index] = json.dumps("\n".join(lines))


def _remove(tree: Tree, random: Random) -> None:
    collection = _any_collection(tree, random)
    del collection[random.randrange(len(collection))]


def _repeat(tree: Tree, random: Random) -> None:
    collection = _any_collection(tree, random)
    collection.append(random.choice(collection))


def _misspell_key(tree: Tree, random: Random) -> None:
    pair = random.choice(_any_collection(tree, random, Pairs))
    pair[0] = random.choice(samples.KEY_STYLES).format(pair[0])


def _add_key(tree: Tree, random: Random) -> None:
    neighbour, key, value = random.choice(samples.ADDITIONS)
    mappings = [value for value in _values(tree) if isinstance(value, Pairs) and neighbour in dict(value)]
    if mappings:
        mapping = random.choice(mappings)
        mapping[:] = [*(pair for pair in mapping if pair[0] != key), [key, value]]


def _alias(tree: Tree, random: Random) -> None:
    slots = [(key, slot) for key, slot in _slots(tree) if isinstance(slot[0][slot[1]], str)]
    for _ in range(random.randint(1, 3)):
        name, (key, _) = random.choice("ab"), random.choice(slots)
        first, *later = [slot for other, slot in slots if other == key]
        first[0][first[1]] = f"&{name} {first[0][first[1]]}"
        for holder, index in later[-1:]:
            holder[index] = f"*{name}"


def _damage(files: Files, random: Random) -> Files:
    """A change to a file's bytes, or to which files there are."""
    name = random.choice(list(files))
    content, roll = files[name], random.random()
    if roll < 0.05 and name != "schema.yaml":
        others = {other: text for other, text in files.items() if other != name}
        return random.choice([others, {**others, "types/stray.yaml": content}, {**files, "types/stray.yaml": content}])
    if roll < 0.3:
        content = random.choice(samples.OPENINGS) + content + random.choice(samples.ENDINGS)
    elif roll < 0.35:
        content = content.replace(b"\n", random.choice([b"\r\n", b"\r", b" \n", b"\t\n", "\x85".encode()]))
    else:
        at = random.choice([match.start() for match in re.finditer(rb"\b|^|$", content, re.MULTILINE)])
        content = content[:at] + random.choice(samples.BYTES) + content[at + random.randint(0, 1) :]
    return {**files, name: content}


_WEIGHTS: dict[Callable[[Tree, Random], None], int] = {
    _odd_value: 4,
    _borrowed_value: 3,
    _restyled_value: 3,
    _fitting_value: 6,
    _exemplar_text: 4,
    _remove: 3,
    _repeat: 1,
    _misspell_key: 1,
    _add_key: 4,
    _alias: 1,
}
