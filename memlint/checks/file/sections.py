"""An entity's sections against each other and against its type."""

from collections import Counter
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.findings import Fault, Fix, backticked, quote
from memlint.entity.model import Section
from memlint.entity.recovery.sections import MissingSections, RepeatedSection, RespeltHeading, UnknownSection
from memlint.entity.tree import Tree
from memlint.schema import model


def duplicate_heading(tree: Tree) -> Iterator[Fault]:
    keys = Counter(section.key for section in tree.parsed.sections)
    spellings = Counter(section.heading for section in tree.parsed.sections)
    for section, kept, is_warned_of in tree.of(RepeatedSection):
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
            help="move its text into the first, and delete this heading",
            code="DUPLICATE_SECTION_HEADING" if is_warned_of else "REPEATED_SECTION_HEADING",
            details=details,
            related=[tree.related(kept.heading_span, "the section that the engine keeps")],
            fix=_merge(tree, kept, section, content),
            dropped=True,
            stake=tree.source(section.span),
        )


def unknown_section(tree: Tree) -> Iterator[Fault]:
    catch_all = tree.layout.catch_all
    for section, meant in tree.of(UnknownSection):
        fate = f"files it under `## {catch_all.heading}`" if section.kept_as else "drops it, as it is empty"
        declared = backticked(one.heading for one in tree.layout.sections.values())
        yield tree.fault(
            section.heading_span,
            f"a `{tree.layout.name}` has no section {quote(section.heading)}, so the engine {fate}",
            help=f"change it to `## {meant.heading}`"
            if meant
            else f"make it a `###` heading, or use one of {declared}",
            code="ABSORBED_SECTION",
            details={"heading": section.heading, "entity_type": tree.parsed.type, "absorbed_into": catch_all.key},
            fix=_rename(tree, section, meant, safe=False) if meant else None,
            dropped=section.kept_as is None,
        )


def missing_section(tree: Tree) -> Iterator[Fault]:
    for shown, missing, misspelt in tree.of(MissingSections):
        headings = backticked(f"## {declared.heading}" for declared in shown)
        message, fix = f"a `{tree.layout.name}` needs text under {headings}", None
        if misspelt:
            span, help = misspelt.heading_span, f"change it to {headings}"
            message += f", and the engine does not take {quote(f'## {misspelt.heading}')} for it"
            fix = _rename(tree, misspelt, shown[0], safe=False)
        elif empty := tree.first_sections.get(shown[0].key):
            span, help = empty.heading_span, "write the section's text"
        else:
            span, help = tree.parsed.title or tree.line_span(0), "add the heading and its text"
        listed = [{"entity_type": tree.parsed.type, "key": one.key, "heading": one.heading} for one in missing]
        details = {"entity_type": tree.parsed.type, "missing_count": len(missing), "sections": listed}
        yield tree.fault(
            span, message, help=help, code="MISSING_REQUIRED_SECTION", details=details, fix=fix, stake=headings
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


def _merge(tree: Tree, kept: Section, later: Section, content: str) -> Fix | None:
    if any(not fence.closed and fence.start < later.content_end for fence in tree.parsed.fences[-1:]):
        return None
    ends_in_row = tree.parsed.rows and tree.parsed.rows[-1].end == kept.content_end
    gap = "\n" if kept.content_start == kept.content_end or (ends_in_row and content[:2] == "- ") else "\n\n"
    addition = [((kept.content_end, kept.content_end), gap + content)] if content else []
    removal = repairs.cut(tree, (later.start, later.content_end))
    return tree.fix("merge it into the first", *addition, removal, safe=True)


def _rename(tree: Tree, section: Section, declared: model.Section, *, safe: bool) -> Fix:
    return tree.fix(f"write `## {declared.heading}`", (section.heading_span, f"## {declared.heading}"), safe=safe)
