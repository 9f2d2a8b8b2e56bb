"""An entity's sections against each other and against its type."""

import re
from collections import Counter
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.effects import held_back
from memlint.checks.wording import did_you_mean, either, explain_command, use_one_of
from memlint.core.findings import Fault, Fix, backticked, quote
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.entity.recovery.frames import frame_at
from memlint.entity.recovery.sections import MissingSections, RepeatedSection, RespeltHeading, UnknownSection
from memlint.entity.tree import Tree
from memlint.schema import model


def duplicate_heading(tree: Tree) -> Iterator[Fault]:
    keys = Counter(section.key for section in tree.parsed.sections)
    spellings = Counter(section.heading for section in tree.parsed.sections)
    for repeat in tree.of(RepeatedSection):
        section, kept, is_warned_of = repeat
        details: dict[str, object]
        if is_warned_of:
            details = {"entity_id": tree.id, "section_key": kept.key, "heading": kept.heading}
            details["occurrences"] = keys[section.key]
        else:
            details = {"heading": section.heading, "occurrences": spellings[section.heading]}
        content = tree.source(section.content_span)
        lost = f"this one with {quote(content)}" if content else "this one"
        yield tree.fault(
            section.heading_span,
            f"the engine keeps only the first {quote(f'## {kept.heading}')}, and drops {lost}",
            help="move its text into the first and delete this heading, or make this a `###` heading",
            code="DUPLICATE_SECTION_HEADING" if is_warned_of else "REPEATED_SECTION_HEADING",
            details=details,
            related=[tree.related(kept.heading_span, "the section that the engine keeps")],
            fix=_merge(tree, kept, section, content),
            dropped=True,
            stake=tree.source(section.span),
            stands_for=held_back(tree, repeat),
        )


def unknown_section(tree: Tree) -> Iterator[Fault]:
    catch_all = tree.layout.catch_all
    absent = [f"## {one.heading}" for key, one in tree.layout.sections.items() if key not in tree.first_sections]
    others = f", or {use_one_of(absent, f'{explain_command(tree.schema, tree.parsed.type)} lists')}" if absent else ""
    needed = [f"## {one.heading}" for missing in tree.of(MissingSections) for one in missing.sections]
    for section, like in tree.of(UnknownSection):
        if section.kept_as:
            fate, help = f"files it under `## {catch_all.heading}`", _keeping_advice(tree, section) + others
        else:
            fate, help = "drops it, as it is empty", f"write it as text within a section{others}"
        if section.kept_as and needed and not like:
            help = f"if its text belongs under {either(needed)}, put it there; otherwise {help}"
        yield tree.fault(
            section.heading_span,
            f"the type `{tree.layout.name}` has no section {quote(section.heading)}, so the engine {fate}",
            help=did_you_mean(f"## {like.heading}" if like else None, help),
            code="ABSORBED_SECTION",
            details={"heading": section.heading, "entity_type": tree.parsed.type, "absorbed_into": catch_all.key},
            severity=None if section.kept_as else "error",
            suggestions=[_rename(tree, section, like, safe=False)] if like else [],
            dropped=section.kept_as is None,
        )


def missing_section(tree: Tree) -> Iterator[Fault]:
    listed: list[dict[str, str]] = []
    for shown, missing, misspelt in tree.of(MissingSections):
        headings = backticked(f"## {declared.heading}" for declared in shown)
        message = f"the type `{tree.layout.name}` needs text under {headings}"
        span, help = tree.parsed.title or tree.line_span(0), f"add {headings} with some text"
        if len(shown) > 1:
            help += " under each"
        if misspelt:
            span, help = misspelt.heading_span, did_you_mean(f"## {shown[0].heading}", help)
            message += f", and the engine does not take {quote(f'## {misspelt.heading}')} for it"
        elif empty := tree.first_sections.get(shown[0].key):
            span, help = empty.heading_span, f"write some text under {headings}"
        # Every finding of the file lists the same sections.
        if not listed:
            listed = [{"entity_type": tree.parsed.type, "key": one.key, "heading": one.heading} for one in missing]
        yield tree.fault(
            span,
            message,
            help=help,
            code="MISSING_REQUIRED_SECTION",
            details={"entity_type": tree.parsed.type, "missing_count": len(missing), "sections": listed},
            suggestions=[_rename(tree, misspelt, shown[0], safe=False)] if misspelt else [],
            stake=headings,
            stands_for=["unknown-section"] if misspelt else [],
        )


def heading_divergence(tree: Tree) -> Iterator[Fault]:
    for section, declared in tree.of(RespeltHeading):
        yield tree.fault(
            section.heading_span,
            f"the engine rewrites {quote(f'## {section.heading}')} as `## {declared.heading}`",
            help=f"write `## {declared.heading}`",
            code="SECTION_HEADING_DIVERGENCE",
            details={
                "entity_id": tree.id,
                "section_key": section.key,
                "writing_heading": declared.heading,
                "existing_heading": section.heading,
            },
            fix=_rename(tree, section, declared, safe=True),
        )


def _keeping_advice(tree: Tree, section: Section) -> str:
    """Above the first section and within Relationships, the engine would drop a sub-heading with its text."""
    above = tree.section_at(section.start - 1) if section.start else None
    if above and above.key != RELATIONSHIPS:
        return "make it a `###` heading"
    return "move its text into one of the type's sections"


def _merge(tree: Tree, kept: Section, later: Section, content: str) -> Fix | None:
    # Within `<details>`, or right below `### Superseded`, it may be another version of the section.
    if content and frame_at(tree, later.start) != frame_at(tree, kept.start):
        return None
    above = tree.section_at(later.start - 1)
    # In the first section, "the above" would be other text.
    if above is not kept and re.search(r"(?i)\b(?:the|see|as) above\b", content):
        return None
    follows_a_subheading = above is not None and repairs.above_subheadings(tree, above) < above.content_end
    is_sure = not (content and follows_a_subheading) or content.startswith("### ")
    ends_in_row = tree.parsed.rows and tree.parsed.rows[-1].end == kept.content_end
    # Text that brings no sub-heading of its own must not come to stand under one.
    offset = kept.content_end if content.startswith("### ") else repairs.above_subheadings(tree, kept)
    gap = "\n" if offset == kept.heading_end or (ends_in_row and content[:2] == "- ") else "\n\n"
    # Spaces at the end of its last line go with it.
    end = tree.line_span(later.content_end)[1]
    addition = [((offset, offset), gap + tree.source((later.content_start, end)))] if content else []
    return tree.fix("merge it into the first", *addition, repairs.cut(tree, (later.start, end)), safe=is_sure)


def _rename(tree: Tree, section: Section, declared: model.Section, *, safe: bool) -> Fix:
    return tree.fix(f"write `## {declared.heading}`", (section.heading_span, f"## {declared.heading}"), safe=safe)
