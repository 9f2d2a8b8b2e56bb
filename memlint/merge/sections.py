"""Merging the sections by key, and following them through a retype."""

from memlint.core.findings import quote
from memlint.core.words import words
from memlint.entity.layout import Layout
from memlint.merge.alignment import ALIKE, likeness
from memlint.merge.audit import Audit
from memlint.merge.blocks import Prose, passages
from memlint.merge.outcome import Clash, Merged, Piece
from memlint.merge.outline import PREAMBLE, ROWS, Key, Outline, Part
from memlint.merge.prose import as_one_clash, merge_prose
from memlint.merge.versions import Versions, merged_order, numbered
from memlint.merge.work import spend

# A section's key in the base, or its own key if it is new, and whether it is new.
Origin = tuple[Key, bool]

ROWS_ORIGINS = ((ROWS, False), (ROWS, True))

_STEPS_PER_CANDIDATE = 6


def merge_sections(outlines: Versions[Outline], layout: Layout, rows: list[Piece]) -> list[Piece]:
    """All below the fields, given the merged rows."""
    parts = outlines.map(lambda outline: by_origin(outlines.base, outline))
    types = outlines.map(lambda outline: outline.entity.type)
    ranks = _engine_order(layout)

    def rank(origin: Origin) -> int:
        return ranks.get(origin[0][0], len(ranks))

    order = merged_order(parts.map(list), rank)
    sections = {origin: Versions(*(version.get(origin) for version in parts)) for origin in order}
    texts = _merge_texts({origin: sections[origin] for origin in order if origin not in ROWS_ORIGINS}, types)
    pieces: list[Piece] = []
    for origin, versions in sections.items():
        if merged := _merge_rows_part(versions, rows) if origin in ROWS_ORIGINS else texts[origin]:
            pieces += [_each_or_present(versions).map(lambda part: part.gap).pick(), *merged]
    return pieces


def _merge_texts(sections: dict[Origin, Versions[Part | None]], types: Versions[str]) -> dict[Origin, list[Piece]]:
    """Each section merged by itself, and then a clash in each that no longer says what the sides said."""
    merged = {origin: _merge_part(parts, types) for origin, parts in sections.items()}
    blocks = {origin: _prose(parts).map(lambda prose: prose.blocks) for origin, parts in sections.items()}
    changed = {origin: one for origin, one in blocks.items() if not one.base == one.ours == one.theirs}
    # The first piece is the heading, unless the section clashes whole.
    audit = Audit(changed, {origin: merged[origin][1:] or Merged(merged[origin]).clashes for origin in changed})
    for origin in changed:
        if len(merged[origin]) > 1 and not audit.is_sound(origin):
            merged[origin] = _as_clash(sections[origin])
    return merged


def _as_clash(parts: Versions[Part | None]) -> list[Piece]:
    present = _each_or_present(parts)
    heading = present.map(lambda part: part.heading).pick()
    if not (parts.ours and parts.theirs):
        return [Clash(f"the section {quote(heading)}", *parts.map(lambda part: part.text if part else ""))]
    return [_merge_heading(present), *as_one_clash(_prose(parts), _where(heading))]


def _prose(parts: Versions[Part | None]) -> Versions[Prose]:
    return parts.map(lambda part: part.prose if part else Prose("", []))


def _where(heading: str) -> str:
    return f" of {quote(heading)}" if heading else " at the top"


def by_origin(base: Outline, side: Outline) -> dict[Origin, Part]:
    """A side's sections, each under the key that it had in the base."""
    renamed = _renamed_sections(base, side)
    taken = set(renamed.values())
    parts = {}
    for key, part in side.parts.items():
        if key in renamed:
            parts[renamed[key], False] = part
        else:
            parts[key, key not in base.parts or key in taken] = part
    return parts


def _renamed_sections(base: Outline, side: Outline) -> dict[Key, Key]:
    """For each section whose text shows that it had another heading, the key of that one."""
    old = {key: part.prose for key, part in base.parts.items() if key not in (PREAMBLE, ROWS) and part.prose.blocks}
    new = {key: part.prose for key, part in side.parts.items() if key not in (PREAMBLE, ROWS) and part.prose.blocks}
    # A retype may hand a key on from one section to another. Otherwise a key that stays is the same section.
    if base.entity.type == side.entity.type:
        old = {key: prose for key, prose in old.items() if key not in side.parts}
        new = {key: prose for key, prose in new.items() if key not in base.parts}
    renamed = _with_equal_text(old, new)
    taken = set(renamed.values())
    old = {key: prose for key, prose in old.items() if key not in taken}
    new = {key: prose for key, prose in new.items() if key not in renamed}
    for old_key, new_key in _with_like_text(old, new):
        if new_key not in renamed and old_key not in taken:
            renamed[new_key] = old_key
            taken.add(old_key)
    return renamed


def _with_equal_text(old: dict[Key, Prose], new: dict[Key, Prose]) -> dict[Key, Key]:
    """The old key for each new one. Of sections with one text, those that kept their key pair up first."""
    kept = {key: key for key in new if key in old and old[key].keys == new[key].keys}

    def by_text(sections: dict[Key, Prose]) -> dict[tuple[tuple[str, ...], int], Key]:
        keys = [key for key in sections if key not in kept]
        return dict(zip(numbered(tuple(sections[key].keys) for key in keys), keys, strict=True))

    old_keys = by_text(old)
    return kept | {key: old_keys[text] for text, key in by_text(new).items() if text in old_keys}


def _with_like_text(old: dict[Key, Prose], new: dict[Key, Prose]) -> list[tuple[Key, Key]]:
    """Each old and new key whose sections may be versions of one, the likeliest first."""
    new_texts = [(key, " ".join(prose.keys), words(prose.text)) for key, prose in new.items()]
    candidates = []
    for position, (old_key, prose) in enumerate(old.items()):
        old_text, old_words = " ".join(prose.keys), words(prose.text)
        for new_key, new_text, new_words in new_texts:
            score = max(likeness(old_words, new_words), new_text.startswith(old_text))
            if score >= ALIKE:
                spend(_STEPS_PER_CANDIDATE)
                candidates.append((-score, old_key != new_key, position, old_key, new_key))
    return [(old_key, new_key) for *_, old_key, new_key in sorted(candidates)]


def _engine_order(layout: Layout) -> dict[str, int]:
    """Where the engine writes each section (entity/generator.rs, `generate_markdown`)."""
    required = [section.key for section in layout.required_sections]
    optional = [section.key for section in layout.type.sections if not section.required]
    return {key: rank for rank, key in enumerate([PREAMBLE[0], *required, ROWS[0], *optional])}


def _merge_part(parts: Versions[Part | None], types: Versions[str]) -> list[Piece]:
    texts = parts.map(lambda part: part.text if part else "")
    if not texts.differ:
        part = parts.pick_by(texts)
        return [part.heading_line, part.prose.text] if part else []
    present = _each_or_present(parts)
    heading = present.map(lambda part: part.heading).pick()
    if not (parts.ours and parts.theirs):
        # A new heading alone is no change that a removal would lose.
        is_unchanged = present.ours.prose.keys == present.theirs.prose.keys
        return [] if is_unchanged else [Clash(f"the section {quote(heading)}", *texts)]
    both_retyped = types.base not in (types.ours, types.theirs)
    if not parts.base and both_retyped and parts.ours.prose.keys != parts.theirs.prose.keys:
        # These may be two versions of one section, whose text no longer shows its old heading.
        return [Clash(f"the section {quote(heading)}", *texts)]
    if parts.base and _writes_under_old_heading(present, types):
        return [Clash(f"the section {quote(parts.base.heading)}", *texts)]
    return [_merge_heading(present), *merge_prose(_prose(parts), _where(heading))]


def _writes_under_old_heading(parts: Versions[Part], types: Versions[str]) -> bool:
    """Whether one side has new text for a heading that the other replaced. A retype's headings keep their sense."""
    old_heading, old_passages = parts.base.heading.lower(), _passage_keys(parts.base)
    for renamer, renamer_type, writer in (
        (parts.ours, types.ours, parts.theirs),
        (parts.theirs, types.theirs, parts.ours),
    ):
        is_replaced = renamer.heading.lower() not in (old_heading, writer.heading.lower())
        if is_replaced and renamer_type == types.base and _passage_keys(writer) - old_passages:
            return True
    return False


def _passage_keys(part: Part) -> set[str]:
    return {passage.key for passage in passages(part.prose.blocks)}


def _merge_heading(parts: Versions[Part]) -> Piece:
    lines = parts.map(lambda part: part.heading_line)
    headings = parts.map(lambda part: part.heading.lower())
    return Clash("a heading", *lines) if headings.differ else lines.pick_by(headings)


def _merge_rows_part(parts: Versions[Part | None], rows: list[Piece]) -> list[Piece]:
    present = _each_or_present(parts)
    if rows:
        return [_merge_heading(present), present.map(lambda part: part.prose.lead).pick(), *rows]
    # The engine writes no heading without rows, so one stays only if a side wants it so.
    is_there = parts.map(bool).pick()
    is_bare = any(part and not part.prose.blocks for part in (parts.ours, parts.theirs))
    return [_merge_heading(present)] if is_there and is_bare else []


def _each_or_present(parts: Versions[Part | None]) -> Versions[Part]:
    """With a stand-in for each version that lacks the part, which counts as no change."""
    stand_in = parts.base or parts.ours or parts.theirs
    assert stand_in
    return parts.map(lambda part: part or stand_in)
