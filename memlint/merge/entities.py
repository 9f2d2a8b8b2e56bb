"""The merge of one entity."""

from collections.abc import Iterator

from memlint.entity.conflicts import Conflict, conflicts_in, find_conflicts, find_markers, whole_text
from memlint.entity.layout import Layout
from memlint.entity.model import Entity
from memlint.entity.parse import parse
from memlint.merge.alignment import runs
from memlint.merge.blocks import passages
from memlint.merge.fields import merge_fields, merged_stamp
from memlint.merge.outcome import Clash, Merged, Piece, Style, UnmergeableError
from memlint.merge.outline import PREAMBLE, ROWS, Outline, outline, title_of
from memlint.merge.rows import merge_rows
from memlint.merge.sections import merge_sections
from memlint.merge.versions import Versions
from memlint.schema.model import Schema


def merge_entity(texts: Versions[str], mem: str, schema: Schema) -> list[Piece]:
    """Each text ends with a line end. An empty base means that the sides have no common ancestor."""
    entities = texts.map(lambda text: parse(text, mem, schema))
    if conflicts_in(entities.ours.unfenced) or conflicts_in(entities.theirs.unfenced):
        raise UnmergeableError("a side of it holds conflict markers")
    if conflicts := list(find_conflicts(texts.base, find_markers(entities.base.unfenced))):
        return _with_two_bases(texts, conflicts, mem, schema)
    if not texts.base or _is_replaced(texts, entities):
        ours, theirs = outline(texts.ours, entities.ours), outline(texts.theirs, entities.theirs)
        # Only if they are otherwise equal are two new files one entity, with one time of creation.
        as_one = list(_without_base(ours, theirs, merges_creation=True))
        return list(_without_base(ours, theirs, merges_creation=False)) if Merged(as_one).clashes else as_one
    with_fields = all(entity.front_matter for entity in entities)
    outlines = Versions(*(outline(text, entity, with_fields) for text, entity in zip(texts, entities, strict=True)))
    layout = entities.pick_by(entities.map(lambda entity: entity.type)).layout

    head: list[Piece] = [outlines.map(lambda version: version.opening).pick()]
    head += merge_fields(outlines.map(lambda version: version.fields), layout)
    rows = merge_rows(outlines, schema.manifest.alias_target_rel_type, _linked(outlines, head, layout, mem, schema))
    return [*head, *merge_sections(outlines, layout, rows), outlines.map(lambda version: version.ending).pick()]


def _with_two_bases(texts: Versions[str], conflicts: list[Conflict], mem: str, schema: Schema) -> list[Piece]:
    """When merges have crossed, git gives a base that holds the conflicts of two ancestors. Either must do."""
    bases = whole_text(texts.base, conflicts, "ours"), whole_text(texts.base, conflicts, "theirs")
    one, other = (Merged(merge_entity(texts._replace(base=base), mem, schema)) for base in bases)
    if one.marked(Style()) != other.marked(Style()):
        raise UnmergeableError("it has two common ancestors, and they lead to different results")
    return list(one.pieces)


def _linked(outlines: Versions[Outline], head: list[Piece], layout: Layout, mem: str, schema: Schema) -> set[str]:
    """What the merged text links to. While a clash stands, the links of both its sides count."""
    base, ours, theirs = outlines.map(lambda version: [link.target for link in version.entity.links])
    if base == ours == theirs:
        return set(base)
    without_rows = Merged([*head, *merge_sections(outlines, layout, [])])
    readings = {without_rows.taking("ours"), without_rows.taking("theirs")}
    return {link.target for text in readings for link in parse(text, mem, schema).links}


def _is_replaced(texts: Versions[str], entities: Versions[Entity]) -> bool:
    """Whether one side has another entity here: it took over a name, or git took two short files for a rename."""
    created = entities.map(lambda entity: entity.values.get("created_date"))
    titles = texts.map(title_of)
    sides = (created.ours, titles.ours), (created.theirs, titles.theirs)
    if sides[0] == sides[1]:
        return False
    for (time, title), text, entity in zip(sides, texts[1:], entities[1:], strict=True):
        has_new_time, has_new_title = None not in created and time != created.base, title != titles.base
        if has_new_time and has_new_title:
            return True
        if has_new_time or has_new_title:
            old = _passages(texts.base, entities.base)
            if old and old.isdisjoint(_passages(text, entity)):
                return True
    return False


def _passages(text: str, entity: Entity) -> set[str]:
    parts = (part for key, part in outline(text, entity).parts.items() if key not in (PREAMBLE, ROWS))
    return {passage.key for part in parts for passage in passages(part.prose.blocks)}


def _without_base(ours: Outline, theirs: Outline, *, merges_creation: bool) -> Iterator[Piece]:
    """With nothing to tell an addition from a removal, every difference but a stamp is a clash."""
    stamps: dict[str, str] = {}
    for key, entry in ours.fields.items():
        field = ours.entity.layout.fields.get(key[0])
        stamp = merged_stamp(field, entry, theirs.fields.get(key))
        if field and stamp and (field.auto_timestamp or merges_creation):
            stamps |= {entry.text: stamp, theirs.fields[key].text: stamp}
    our_units, their_units = ([stamps.get(unit, unit) for unit in _units(side)] for side in (ours, theirs))
    our_keys, their_keys = ([unit.strip() for unit in units] for units in (our_units, their_units))
    for is_equal, our_run, their_run in runs(our_keys, their_keys):
        our_text = "".join(our_units[our_run.start : our_run.stop])
        their_text = "".join(their_units[their_run.start : their_run.stop])
        yield our_text if is_equal else Clash("the text", None, our_text, their_text)
    yield ours.ending


def _units(version: Outline) -> Iterator[str]:
    yield version.opening
    yield from (entry.text for entry in version.fields.values())
    for part in version.parts.values():
        yield part.gap + part.heading_line + part.prose.lead
        yield from ((block.gap or "") + block.text for block in part.prose.blocks)
