"""What a tool put around a text is markup. Recovery says what that is, and this checks that it is nothing more."""

import re
from codecs import BOM_UTF8
from itertools import pairwise

from memlint.edit.proof.version import split_lines
from memlint.entity.recovery.wrappers import Wrapper
from memlint.entity.recovery.yaml_fields import MOST_YAML

# After the marker, at most a language and a file's name.
_FENCE_LINE = r"(?:`{3,}|~{3,}) ?[\w-]*(?:[: ]\S*\.md[\"']?)?\s*"


def takes_only_the_wrapper(wrapper: Wrapper, content: bytes, new: str) -> bool:
    old = content.decode("utf-8-sig", "replace")
    match wrapper:
        case "line numbers":
            return _are_line_numbers(_prefixes(old, new))
        case "indent":
            margins = {prefix for prefix, rest in _prefixes(old, new) if rest.strip()}
            return len(margins) == 1 and margins.pop().isspace()
        case "marks":
            marks = {prefix.strip() for prefix, _ in _prefixes(old, new)}
            return marks in ({"+"}, {">"})
        case "deeper headings":
            hashes = {prefix for prefix, _ in _prefixes(old, new) if prefix}
            return len(hashes) == 1 and not hashes.pop().strip("#")
        case "YAML aliases":
            return _is_the_same_yaml(old, new)
        case "code fence" | "inner fence":
            return _lacks_only_a_fence(old, new)
        case "empty block":
            return old.endswith(new) and not old.removesuffix(new).strip("-{} \t\r\n")
        case "carriage returns":
            return old.replace("\r", "\n") == new.replace("\r", "\n")
        case "UTF-16":
            return _is_decoded(content.removeprefix(BOM_UTF8), new)
        case "NUL bytes":
            return False


def _prefixes(old: str, new: str) -> list[tuple[str, str]]:
    """What each line loses and keeps, from the first that changes. Empty if a line changes in any other way."""
    old_lines, new_lines = split_lines(old), split_lines(new)
    if len(old_lines) != len(new_lines) or not all(map(str.endswith, old_lines, new_lines)):
        return []
    found: list[tuple[str, str]] = []
    for line, rest in zip(old_lines, new_lines, strict=True):
        if line.strip() and (found or line != rest):
            found.append((line.removesuffix(rest), rest))
    return found


def _are_line_numbers(prefixes: list[tuple[str, str]]) -> bool:
    """Whether they count up by one, and have one shape after the number."""
    numbers, shapes, of_blank_lines = [], set(), set()
    for prefix, rest in prefixes:
        numbered = re.fullmatch(r" *L?(\d{1,7})(.{0,11})", prefix)
        if not numbered:
            return False
        numbers.append(int(numbered[1]))
        shape = re.sub(r"\w", "x", numbered[2])
        if rest:
            shapes.add(shape)
        else:
            of_blank_lines.add(shape.rstrip())
    has_one_shape = len(shapes) == 1 and of_blank_lines <= {shapes.pop().rstrip()}
    return has_one_shape and all(first + 1 == second for first, second in pairwise(numbers))


def _lacks_only_a_fence(old: str, new: str) -> bool:
    old_lines, new_lines = ([line for line in split_lines(text) if line.strip("- ")] for text in (old, new))
    gone, kept = [], 0
    for line in old_lines:
        if new_lines[kept : kept + 1] == [line]:
            kept += 1
        else:
            gone.append(line)
    return kept == len(new_lines) and len(gone) <= 2 and all(re.fullmatch(_FENCE_LINE, line.strip()) for line in gone)


def _is_the_same_yaml(old: str, new: str) -> bool:
    """Whether a YAML reader sees the same fields in both, and the rest is equal."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    try:
        (old_fields, old_body), (new_fields, new_body) = handler.split(old), handler.split(new)
        if max(len(old_fields), len(new_fields)) > MOST_YAML or old_body != new_body:
            return False
        before, after = (handler.load(fields, Loader=yaml.BaseLoader) for fields in (old_fields, new_fields))
        # Only texts are compared, since a nested value could repeat another without end.
        return _texts_in(before) == _texts_in(after)
    except (yaml.YAMLError, RecursionError, ValueError, AttributeError):
        return False


def _texts_in(fields: dict[str, object]) -> dict[str, str]:
    return {key: value for key, value in fields.items() if isinstance(value, str)}


def _is_decoded(old: bytes, new: str) -> bool:
    """Whether the lines that change are the old bytes, read as UTF-16."""
    pairs = zip(old.split(b"\n"), new.encode().split(b"\n"), strict=False)
    same = next((index for index, (one, other) in enumerate(pairs) if one != other), 0)
    old_tail = old.split(b"\n", same)[-1].decode("utf-16-le", "replace")
    return split_lines(old_tail) == split_lines(new.split("\n", same)[-1])
