"""Files and links by name alone: what is no entity, what cannot be linked to, and links that name nothing new."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.file import front_matter
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, quote
from memlint.entity import ids


def stray_file(subject: Subject) -> Finding | None:
    """Markdown that lies in the mem's folder and was never meant as an entity."""
    if "type" in subject.parsed.values or front_matter.mentions_type(subject):
        return None
    path = ids.path_of(subject.id)
    declared = {section.key for entity_type in subject.schema.types.values() for section in entity_type.sections}
    is_hidden = any(part.startswith(".") for part in path.split("/"))
    has_section = any(section.key in declared for section in subject.parsed.sections)
    if has_section and not is_hidden and not path.rpartition("/")[2].isupper():
        return None
    return subject.finding(
        "stray-file",
        subject.line_span(0),
        f"the engine loads this file as the entity {quote(subject.id)}, and a rewrite drops all text outside sections",
        help="move it out of the mem's folder, name it in the `exclude` setting, or give it front matter with a `type`",
    )


def unlinkable_name(subject: Subject) -> Iterator[Finding]:
    path = ids.path_of(subject.id)
    if not ids.is_linkable(path):
        better = "/".join(ids.slug(part.replace("_", " ").replace(".", " ")) or "entity" for part in path.split("/"))
        yield subject.finding(
            "unlinkable-name",
            subject.line_span(0),
            f"the engine drops every row that points at {quote(path)}: a name has only small letters, digits and `-`",
            help=f"rename the file to {quote(f'{better}.md', 200)}",
        )


def odd_links(subject: Subject) -> Iterator[Finding]:
    for link in subject.parsed.links:
        if not link.target:
            yield subject.finding(
                "empty-link",
                (link.start, link.end),
                "the engine refuses to update an entity that holds an empty link",
                help="name a target, or put the brackets in backticks",
            )
        elif link.target == subject.id:
            yield subject.finding(
                "self-link",
                (link.start, link.end),
                "this link names its own entity, so the engine makes no relation of it",
                help="check that another entity was not meant",
                code="SELF_LINK_IGNORED",
                details={"id": subject.id},
            )


def duplicate_rows(subject: Subject) -> Iterator[Finding]:
    rows = subject.parsed.rows
    first = {(row.type, row.target): row for row in reversed(rows)}
    for row in rows if len(first) < len(rows) else ():
        if (earlier := first[row.type, row.target]) is not row:
            span = (row.start, row.end)
            is_copy = subject.source(span) == subject.source((earlier.start, earlier.end))
            yield subject.finding(
                "duplicate-row",
                span,
                f"this row repeats another, and the engine counts one `{row.type}` relation for both",
                help="delete one",
                code="DUPLICATE_RELATIONSHIP",
                details={"from": subject.id, "rel_type": row.type, "to": row.target},
                related=[subject.related((earlier.start, earlier.end), "the first")],
                fix=subject.fix("delete the repeat", repairs.cut(subject, span), safe=True) if is_copy else None,
            )
