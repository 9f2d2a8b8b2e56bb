"""`memlint server`."""

import gc

import click


@click.command("server")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command() -> int:
    """Run the language server on standard input and output."""
    from memlint.lsp.serve import serve

    gc.enable()
    return serve()
