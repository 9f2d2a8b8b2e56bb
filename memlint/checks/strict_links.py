"""The links that the engine accepts when it validates an exemplar or an archive. Loading accepts many more."""

import re

from memlint.entity import ids


def bare_name(link: str) -> str:
    """A link's name. Validation strips its decoration once, where loading does so until nothing changes."""
    return re.sub(r"\A(?:\.\./)*", "", ids.unlabelled(link)).removesuffix(".md")


def is_valid_name(name: str) -> bool:
    """`wiki_link_to_id` in the engine's entity/id.rs."""
    mem, _, path = name.partition(":")
    if mem and path:
        return ids.is_mem_name(mem) and ids.is_linkable(path)
    before, dashes, _ = name.partition("--")
    return ids.is_linkable(name) and not (dashes and "/" in before)
