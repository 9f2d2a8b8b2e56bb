"""Which other mems a mem's rows may point into (`cross_mem_link_allowed` in the engine's query.rs)."""

import re
from collections.abc import Mapping
from typing import Any


class Grants:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        """`settings` is a workspace.toml that the engine accepts."""
        self._links = settings.get("cross_mem_links", {})
        rules = settings.get("mem_management", {}).get("create", [])
        self._rules = [(_parse_glob(rule["pattern"]), frozenset(rule.get("default_cross_links", ()))) for rule in rules]
        # The positions of the create rules whose patterns are not globs. One of them disables all rules.
        self.invalid_rules = [index for index, (glob, _) in enumerate(self._rules) if glob is None]

    def of(self, mem: str) -> frozenset[str] | None:
        """None grants all."""
        granted = frozenset(self._links.get(mem, ()))
        by_rule = self._granted_by_rule(mem)
        granted = granted | by_rule if granted else by_rule
        return None if "*" in granted else granted

    def _granted_by_rule(self, mem: str) -> frozenset[str]:
        """Only the first rule that matches counts."""
        if not self.invalid_rules:
            for glob, links in self._rules:
                if glob is not None and len(mem) in _ends(glob, mem, {0}):
                    return links
        return frozenset()


# A sequence of steps: a regex for one character, a list of alternative globs, or one of `*`, `**/` and a last `**`.
_Glob = list[Any]
_STAR, _FOLDERS, _REST = 1, 2, 3
_TOKEN = r"(?s)\*\*?|\\.?|\[[!^]?+.[^]]*+\]|."
_MOST_NESTED_BRACES = 32


def _parse_glob(pattern: str) -> _Glob | None:
    """The dialect of Rust's globset, in which `*` stops at `/`."""
    # For each open brace, its alternatives so far.
    groups: list[list[_Glob]] = [[[]]]
    skip = -1
    for match in re.finditer(_TOKEN, pattern):
        token, steps = match[0], groups[-1][-1]
        if match.start() == skip:
            continue
        if token == "{" and len(groups) <= _MOST_NESTED_BRACES:
            groups.append([[]])
        elif token == "," and len(groups) > 1:
            groups[-1].append([])
        elif token == "}" and len(groups) > 1:
            alternatives = [glob for glob in groups.pop() if glob]
            groups[-1][-1].append(alternatives or [[]])
        elif token in ("{", "}", "[", "\\"):
            return None
        elif token == "**" and (not steps or pattern[match.start() - 1] == "/"):
            following = pattern[match.end() : match.end() + 1]
            if following == "/":
                steps.append(_FOLDERS)
                skip = match.end()
            else:
                is_last = not following or (len(groups) > 1 and following in ",}")
                steps.append(_REST if is_last else _STAR)
        elif token[0] == "*":
            steps.append(_STAR)
        elif (character := _character(token)) is None:
            return None
        else:
            steps.append(character)
    return groups[0][0] if len(groups) == 1 else None


def _character(token: str) -> str | None:
    if token[0] != "[":
        return "[^/]" if token == "?" else re.escape(token[-1])
    negated = token[1] in "!^"
    ranges = [(first, last or first) for first, last in re.findall(r"(?s)(.)(?:-(.))?", token[1 + negated : -1])]
    if any(first > last for first, last in ranges):
        return None
    members = "".join(f"{re.escape(first)}-{re.escape(last)}" for first, last in ranges)
    return f"[^{members}]" if negated else f"[{members}]"


def _ends(glob: _Glob, name: str, starts: set[int]) -> set[int]:
    """Where in `name` a match can end. Unlike one regex for the whole glob, this cannot backtrack without bound."""
    for step in glob:
        if not starts:
            break
        if isinstance(step, str):
            starts = {start + 1 for start in starts if re.match(step, name[start : start + 1])}
        elif isinstance(step, list):
            starts = {end for alternative in step for end in _ends(alternative, name, starts)}
        else:
            starts = set(starts)
            for end in range(min(starts) + 1, len(name) + 1):
                after_slash = name[end - 1] == "/"
                within_name = end - 1 in starts and not after_slash
                if step == _REST or (step == _FOLDERS and after_slash) or (step == _STAR and within_name):
                    starts.add(end)
    return starts
