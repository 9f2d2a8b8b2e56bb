"""The merge of the engine's JSON files, by key: the anchors, the mounts, a mem's config and the like."""

import json
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

from memlint.core.findings import quote
from memlint.merge.files import BOM
from memlint.merge.outcome import Clash, Merged, Piece, TooLargeError
from memlint.merge.versions import Versions, merged_order, numbered
from memlint.merge.work import fits

# What tells the members of a list apart: anchors, derivations, mounts and proposals. Others go by their whole value.
_IDENTITIES = (("artifact", "grain", "class", "span"), ("rel_type", "target"), ("mem",), ("id",))
# These hold their members by entity id, which the engine keeps sorted and a rename changes.
_BY_ENTITY = ("entities", "baselines")
_ABSENT = object()


class _Disputed(NamedTuple):
    values: Versions[Any]


class Listed(NamedTuple):
    """An anchor or a derivation of an entity."""

    # The key of the file that holds it.
    name: str
    entity: str
    identity: str
    # As JSON.
    whole: str

    @property
    def key(self) -> tuple[str, str, str]:
        return self.name, self.entity, self.identity


def merge_json(texts: Versions[str], has_entity: Callable[[str], bool]) -> list[Piece]:
    """Raises ValueError if a version is not a JSON object. An empty base means that both sides made the file."""
    if not all(fits(text, ",") for text in texts):
        raise TooLargeError("it is too large to merge by key")
    values = texts.map(lambda text: json.loads(text or "{}", object_pairs_hook=_without_repeats))
    if not all(isinstance(value, dict) for value in values):
        raise ValueError("not a JSON object")
    followed = values.map(dict)
    for name in _BY_ENTITY:
        entries = values.map(methodcaller("get", name))
        if all(isinstance(version, dict) for version in entries):
            for value, renamed in zip(followed, _following_renames(entries, has_entity), strict=True):
                value[name] = renamed
    merged = _merge_objects(followed, "")
    for side, text in ((values.ours, texts.ours), (values.theirs, texts.theirs)):
        if merged == side:
            return [text]
    return _laid_out(merged, like=texts.pick())


def with_present_ids(text: str, renames: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The text with the entries of renamed entities under their new ids, and those renames. Raises ValueError."""
    value = json.loads(text, object_pairs_hook=_without_repeats)
    followed = {}
    for name in _BY_ENTITY:
        entries = value.get(name) if isinstance(value, dict) else None
        if isinstance(entries, dict) and all(isinstance(members, list) for members in entries.values()):
            # All are taken out first, since two entities may have swapped their names.
            moving = {old: entries.pop(old) for old in sorted(entries.keys() & renames.keys())}
            for old, members in moving.items():
                followed[old] = renames[old]
                entries[renames[old]] = entries.get(renames[old], []) + members
            value[name] = dict(sorted(entries.items()))
    return _rewritten(value, like=text), followed


def revived_entries(versions: Versions[str], result: str, renames: Mapping[str, str]) -> set[Listed]:
    """What a side removed from a renamed entity, and `result` has again. Raises ValueError."""
    base, ours, theirs = versions.map(lambda text: _listed(text, renames))
    in_both = {entry.key for entry in ours} & {entry.key for entry in theirs}
    unchanged = base & _listed(result, renames)
    new_ids = set(renames.values())
    return {entry for entry in unchanged if entry.entity in new_ids and entry.key not in in_both}


def stray_entries(versions: Versions[str], result: str, renames: Mapping[str, str]) -> set[Listed]:
    """What a side gave to one entity, and git's merge by lines to another. Raises ValueError."""
    base, ours, theirs = versions.map(lambda text: _listed(text, renames))
    present = _listed(result, renames)
    lost = {entry.whole for entry in (ours | theirs) - base - present}
    return {entry for entry in present - ours - theirs if entry.whole in lost}


def without_entries(text: str, entries: Container[Listed]) -> tuple[str, list[Listed]]:
    """The text without these entries, and those that it had. Raises ValueError."""
    value = json.loads(text, object_pairs_hook=_without_repeats)
    removed = []
    for name, id, members in _lists_by_entity(value):
        listed = [Listed(name, id, _identity(member), _whole(member)) for member in members]
        removed += [entry for entry in listed if entry in entries]
        value[name][id] = [member for member, entry in zip(members, listed, strict=True) if entry not in entries]
        if members and not value[name][id]:
            del value[name][id]
    return _rewritten(value, like=text) if removed else text, removed


def _listed(text: str, renames: Mapping[str, str]) -> set[Listed]:
    return {
        Listed(name, renames.get(id, id), _identity(member), _whole(member))
        for name, id, members in _lists_by_entity(json.loads(text or "{}"))
        for member in members
    }


def _lists_by_entity(value: Any) -> list[tuple[str, str, list[Any]]]:
    """Each entity's list, after the two keys that lead to it."""
    if not isinstance(value, dict):
        return []
    names = [name for name in _BY_ENTITY if isinstance(value.get(name), dict)]
    return [(name, id, members) for name in names for id, members in value[name].items() if isinstance(members, list)]


def _whole(member: Any) -> str:
    return json.dumps(member, sort_keys=True)


def _rewritten(value: Any, like: str) -> str:
    return Merged(_laid_out(value, like), "\r\n" if "\r\n" in like else "\n").taking("ours")


def lost_entries(base: str, merged: str, results: Sequence[str], renames: Mapping[str, str]) -> list[tuple[str, ...]]:
    """The keys down to each value that `merged` has, and neither the base nor a result. Raises ValueError."""
    known = {leaf for text in (base, *results) for leaf in _leaves_of(text, renames)}
    return [leaf[:-1] for leaf in _leaves_of(merged, renames) if leaf not in known]


def unremoved_entries(
    base: str, merged: str, results: Sequence[str], renames: Mapping[str, str]
) -> list[tuple[str, ...]]:
    """The keys down to each value of the base that each result has, and `merged` has not. Raises ValueError."""
    kept = {leaf[:-1] for leaf in _leaves_of(merged, renames)}
    present = [set(_leaves_of(result, renames)) for result in results]
    removed = (leaf for leaf in _leaves_of(base, renames) if leaf[:-1] not in kept)
    return [leaf[:-1] for leaf in removed if all(leaf in leaves for leaves in present)]


def _leaves_of(text: str, renames: Mapping[str, str]) -> list[tuple[str, ...]]:
    found = _leaves(json.loads(text.removeprefix(BOM) or "{}"), ())
    return [tuple(renames.get(key, key) for key in leaf) for leaf in found]


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Each plain value, after the keys that lead to it."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, (*keys, key))
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(member, (*keys, _identity(member)))
    else:
        yield (*keys, value if isinstance(value, str) else json.dumps(value))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _merge(values: Versions[Any], name: str) -> Any:
    if not values.differ:
        return values.pick()
    _, ours, theirs = values
    if name == "version" and type(ours) is type(theirs) is int:
        # The engine raises a file's version when it first writes something that needs it.
        return max(ours, theirs)
    if name == "last_observed" and isinstance(ours, dict) and isinstance(theirs, dict):
        return max(ours, theirs, key=lambda observation: str(observation.get("at")))
    present = [value for value in values if value is not _ABSENT]
    if ours is not _ABSENT and theirs is not _ABSENT and all(isinstance(value, dict) for value in present):
        return _merge_objects(values.map(lambda value: {} if value is _ABSENT else value), name)
    if all(isinstance(value, list) for value in present):
        members = values.map(lambda value: {} if value is _ABSENT else _by_identity(value))
        merged = list(_merge_objects(members, "").values())
        # The engine removes a list with its last member.
        return merged if merged or [] in (ours, theirs) else _ABSENT
    return _Disputed(values)


def _merge_objects(objects: Versions[dict[Any, Any]], name: str) -> dict[Any, Any]:
    keys = merged_order(objects.map(list))
    if name in _BY_ENTITY and all(list(side) == sorted(side) for side in objects[1:]):
        keys.sort()
    merged = {key: _merge(Versions(*(version.get(key, _ABSENT) for version in objects)), key) for key in keys}
    return {key: value for key, value in merged.items() if value is not _ABSENT}


def _following_renames(
    objects: Versions[dict[str, Any]], has_entity: Callable[[str], bool]
) -> Versions[dict[str, Any]]:
    """With the new id in each version, where one side has an entry unchanged under another id.

    If both entities exist, that side only moved an anchor from one to the other.
    """
    base, ours, theirs = objects
    renames = {}
    for side, other in ((ours, theirs), (theirs, ours)):
        adds_nothing = other.keys() <= base.keys()
        gone = _by_value(base, [key for key in base if key not in side])
        orphaned = _by_value(base, [key for key in base if key not in side and not has_entity(key)])
        for new in side.keys() - base.keys() - other.keys():
            olds = (orphaned if has_entity(new) else gone).get(_whole(side[new]), [])
            if len(olds) == 1 and (olds[0] in other or adds_nothing):
                renames[olds[0]] = new
    if not renames:
        return objects
    return objects.map(lambda version: dict(sorted((renames.get(key, key), version[key]) for key in version)))


def _by_value(entries: dict[str, Any], keys: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key in keys:
        groups.setdefault(_whole(entries[key]), []).append(key)
    return groups


def _by_identity(members: list[Any]) -> dict[Any, Any]:
    return dict(zip(numbered(map(_identity, members)), members, strict=True))


def _identity(member: Any) -> str:
    for keys in _IDENTITIES:
        if isinstance(member, dict) and keys[0] in member:
            return " ".join(str(member[key]) for key in keys if member.get(key) is not None)
    return _whole(member)


def _laid_out(value: Any, like: str) -> list[Piece]:
    indent = re.search(r"\n([ \t]+)", like)
    return list(_written(value, "", "", "", indent[1] if indent else "  "))


def _written(value: Any, margin: str, label: str, comma: str, indent: str) -> Iterator[Piece]:
    """The lines of a value as the engine lays them out, with a clash in place of each disputed one."""
    if value is _ABSENT:
        return
    if isinstance(value, _Disputed):
        texts = value.values.map(lambda one: "".join(map(str, _written(one, margin, label, comma, indent))))
        yield Clash(f"the entry {quote(label.removesuffix(': '))}" if label else "an entry", *texts)
    elif value and isinstance(value, dict | list):
        is_object = isinstance(value, dict)
        yield f"{margin}{label}{'{' if is_object else '['}\n"
        for count, member in enumerate(value, 1):
            inner_label = f"{json.dumps(member, ensure_ascii=False)}: " if is_object else ""
            inner = value[member] if is_object else member
            yield from _written(inner, margin + indent, inner_label, "," if count < len(value) else "", indent)
        yield f"{margin}{'}' if is_object else ']'}{comma}\n"
    else:
        yield f"{margin}{label}{json.dumps(value, ensure_ascii=False)}{comma}\n"
