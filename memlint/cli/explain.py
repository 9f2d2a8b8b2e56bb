"""`memlint explain`: a rule's page, or the table of all rules."""

import re
import sys

import click

from memlint.checks import hints
from memlint.checks.pages import page
from memlint.checks.table import RULES
from memlint.cli.options import color_option
from memlint.cli.streams import emit, wants_color


@click.command("explain")
@click.argument("name", required=False, metavar="[RULE|CODE]")
@color_option
def command(name: str | None, color: str) -> int:
    """Explain one rule, or list them all.

    Name a rule, one of the engine's codes, or a WarningHint variant.
    """
    show(name, color)
    return 0


def show(name: str | None, color: str) -> None:
    """Without colour, rendering would lose the marks that set code apart, so the markdown is printed as it is."""
    if name and (reason := hints.uncovered(name)):
        emit(sys.stdout, reason + "\n")
        return
    text = "\n".join(map(_page, hints.rules_of(name))) if name else _table()
    emit(sys.stdout, _rendered(text) if wants_color(color, sys.stdout) else text)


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
        console.print(Markdown(text, code_theme="ansi_dark"), width=min(console.width, 120))
    return capture.get()
