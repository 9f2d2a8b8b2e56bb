"""The proof of a fix that finishes a merge. It judges the text alone, and shares no step with the merge."""

import re
from collections import Counter

from memlint.entity.conflicts import conflicts_in, whole_text

# What a merge may drop although a side wrote it.
_BOOKKEEPING = re.compile(
    r"""(?mx)
      \d{4}-\d\d-\d\dT[\d:.]+Z | ^last_modified:.* | ^created_date:.*  # the other side's stamp stays
    | ^\s*"version":\ \d+ | "last_observed":\ \{[^}]*\}                # and so in a JSON file
    | ^\#\#\ .* | ^[ \t]*\d+[.)]\                                      # a heading or a number goes with its text
    """
)
_SIGN = re.compile(r"[^\W_]+|[^\s\w,\"'|*+-]")


def refusal(after: str, versions: tuple[str, str, str]) -> str | None:
    """Why `after` is no merge of the base, our side and their side, or None if it is one.

    It must hold each word and sign that a side added, and none that neither side has.
    """
    base, ours, theirs = map(_signs, versions)
    conflicts = conflicts_in(after) if not conflicts_in(versions[0]) else []
    result = _signs(whole_text(after, conflicts, "ours")) | _signs(whole_text(after, conflicts, "theirs"))
    # Markers that a version quotes are text, so words are looked for in the file as it stands.
    present = _signs(after)
    if lost := list(((ours | theirs) - base) - present):
        return f"it would lose `{lost[0]}`, which a side added"
    if lost := [sign for sign in base if min(ours[sign], theirs[sign]) >= base[sign] and sign not in present]:
        return f"it would lose `{lost[0]}`, which neither side removed"
    if invented := [sign for sign in result if sign not in ours and sign not in theirs]:
        return f"it would add `{invented[0]}`, which neither side has"
    return None


def _signs(text: str) -> Counter[str]:
    return Counter(_SIGN.findall(_BOOKKEEPING.sub("", text)))
