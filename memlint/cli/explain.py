"""`memlint explain`: a rule's page, the table of all rules, or what a schema wants of a type."""

import re
import sys
from collections.abc import Sequence

import click

from memlint.checks import hints
from memlint.checks.pages import page
from memlint.checks.table import RULES
from memlint.cli.options import color_option
from memlint.cli.streams import emit, wants_color
from memlint.core.findings import backticked, quote
from memlint.core.names import same_name
from memlint.errors import UsageError
from memlint.report.entity_type import describe, overview
from memlint.report.escape import for_log
from memlint.schema.model import Schema
from memlint.session.schemas import named_schema, nearest_schemas


@click.command("explain")
@click.argument("name", required=False, metavar="[RULE|CODE|TYPE]")
@click.option("--schema", metavar="PIN|DIR", help="Explain a type of this schema, not of the nearest mem's.")
@color_option
def command(name: str | None, schema: str | None, color: str) -> int:
    """Explain a rule or a type of entity, or list all rules.

    Name a rule, one of the engine's codes or a WarningHint variant. Or name a type, to see its fields, sections,
    relations and obligations, and a skeleton to paste. With --schema and no name, see all its types in brief.
    """
    if schema:
        text = _explain_type(name, named_schema(schema))
    elif name:
        text = _explain(name)
    else:
        text = _table()
    # Without colour, rendering would lose the marks that set code apart, so the markdown is printed as it is.
    emit(sys.stdout, _rendered(text) if wants_color(color, sys.stdout) else for_log(text))
    return 0


def _explain(name: str) -> str:
    if reason := hints.uncovered(name):
        return reason + "\n"
    try:
        return "\n".join(map(_page, hints.rules_of(name)))
    except UsageError as no_rule:
        try:
            schemas = nearest_schemas()
        except UsageError:
            # What keeps a mem from loading is for `check` to tell.
            schemas = []
        if pages := _type_pages(name, schemas):
            return pages
        about_types = _listing(schemas) or "to explain a type, run this in a mem or add `--schema`"
        raise UsageError(f"{no_rule} ({about_types})") from None


def _explain_type(name: str | None, schema: Schema) -> str:
    if name is None:
        return overview(schema)
    if name in schema.types:
        return describe(schema, name)
    if declared := same_name(name, schema.types):
        return describe(schema, declared)
    if name in RULES:
        return _page(name)
    raise UsageError(f"no type is named {quote(name)}; {_listing([schema])}")


def _type_pages(name: str, schemas: Sequence[Schema]) -> str:
    """At a workspace's root, several mems are equally near."""
    return "\n".join(describe(schema, name) for schema in schemas if name in schema.types)


def _listing(schemas: Sequence[Schema]) -> str:
    return "; ".join(f"`{schema.pin}` has the types {backticked(schema.types)}" for schema in schemas)


def _page(name: str) -> str:
    rule = RULES[name]
    facts = f"Default severity: {rule.severity}."
    if rule.codes:
        facts += f" Engine codes: {', '.join(f'`{code}`' for code in rule.codes)}."
    return f"# {name}\n\n{page(name).body}\n{facts}\n"


def _table() -> str:
    width = max(map(len, RULES))
    rows = [("Rule", "Severity", "Finds"), ("-" * width, "-" * 8, "-----")]
    rows += [(rule.name, rule.severity, page(rule.name).summary.replace("|", "\\|")) for rule in RULES.values()]
    return "".join(f"| {name:<{width}} | {severity:<8} | {summary} |\n" for name, severity, summary in rows)


def _rendered(text: str) -> str:
    from rich.console import Console
    from rich.markdown import Markdown

    # An example's file is named in its fence, which rendering hides.
    text = re.sub(r"(?m)^(`{3,}\w+) (\S+).*", r"`\2`:\n\n\1", text)
    console = Console(force_terminal=True, color_system="standard", no_color=False)
    with console.capture() as capture:
        console.print(Markdown(text, code_theme="ansi_dark", hyperlinks=False), width=min(console.width, 120))
    return capture.get()
