"""The quick reading of a command line agrees with click's."""

from hypothesis import given
from hypothesis import strategies as st

from memlint.cli import shortcut
from memlint.cli.check import command
from memlint.cli.checking import Output
from memlint.cli.options import read_options
from memlint.session.options import Options

FLAGS = [flag for parameter in command.params for flag in parameter.opts]
WORDS = [*FLAGS, "json", "warning", "pot.md", "", "-", "--", "-fix", "--no_cache", "--fi", "--format=json"]


@given(st.lists(st.sampled_from(WORDS), max_size=4))
def test_what_the_shortcut_reads_is_what_click_reads(arguments):
    if plain := shortcut.read(arguments):
        values = command.make_context("check", list(arguments)).params
        assert plain == (list(values["paths"]), read_options(Options, values), read_options(Output, values))


def test_it_reads_everyday_commands():
    expected = (["pot.md"], Options(tracked=True), Output(format="json"))
    assert shortcut.read(["--tracked", "--format", "json", "pot.md"]) == expected
    assert shortcut.read(["--format", "nonsense"]) is None
