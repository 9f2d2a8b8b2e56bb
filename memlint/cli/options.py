"""The options that several commands share."""

import click

color_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="When to use colour. auto follows the terminal and NO_COLOR.",
)
