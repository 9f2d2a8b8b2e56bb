"""JSON and TOML files: where each value is written, the errors of a shape, and the limits."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlint.core import limits
from memlint.data.file import DataFile
from memlint.data.shapes import ANYTHING, STRING, STRINGS, Misfit, list_of, record, refined

_KEYS = st.text('ab"\\[]{},:=#.\n', max_size=3)
_VALUES = st.recursive(
    st.integers() | _KEYS, lambda inner: st.lists(inner) | st.dictionaries(_KEYS, inner), max_leaves=8
)


def parsed(name, text, **options):
    return DataFile(name, text.encode(), limits.ANCHORS_BYTES, **options)


def written(file, keys):
    return file.document.text[slice(*file.span(keys))]


def leaves(value, keys=()):
    if not isinstance(value, (dict, list)):
        return [(keys, value)]
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return [leaf for key, member in members for leaf in leaves(member, (*keys, key))]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + "".join(f"{toml(member)}, # ]\r\n" for member in value) + "]"
    return json.dumps(value)


@given(_VALUES, st.sampled_from([None, 2]))
def test_each_json_value_is_found(value, indent):
    file = parsed("a.json", json.dumps(value, indent=indent))
    assert all(written(file, keys).endswith(json.dumps(leaf)) for keys, leaf in leaves(value))


@given(st.dictionaries(_KEYS, _VALUES))
def test_each_toml_value_is_found(table):
    statements = {key: f"{json.dumps(key)} = {toml(value)}" for key, value in table.items()}
    file = parsed("a.toml", "a = '''\n[t]\n'''\n[[t]]\n[[t]] # [\n[t.u]\n" + " # ]\n".join(statements.values()))
    assert {key: written(file, ("t", 1, "u", key)) for key in table} == statements
    assert all(written(file, ("t", 1, "u", *keys)).endswith(toml(leaf)) for keys, leaf in leaves(table))


@pytest.mark.parametrize(
    "settings",
    [
        '[tool.memlint]\nselect = [\n"a",\n1.5]',
        '[tool]\n"memlint" . select = [\n"a",\n1.5]',
        '[tool]\nmemlint = {select = [\n"a",\n1.5]}',
    ],
)
def test_an_error_is_placed_inside_one_table_of_a_shared_file(settings):
    file = parsed("pyproject.toml", f"[tool.other]\nselect = [1, 1.5]\n{settings}")
    [error] = file.errors(record({"select": STRINGS}), ("tool", "memlint"))
    assert file.document.place(error.span)[1:] == (6, 1, 6, 4)


def test_a_further_test_sees_only_values_of_its_shape():
    def capital(value, keys):
        if not value.istitle():
            yield Misfit(keys, "it is small", "make it a capital")

    errors = parsed("a.json", '[1, "a", "B"]').errors(list_of(refined(STRING, capital)))
    assert [error.help for error in errors] == ["make it a string", "make it a capital"]


def test_a_byte_order_mark_is_allowed_only_on_request():
    assert parsed("a.json", "\ufeff1").unreadable
    assert parsed("a.json", "\ufeff1", allow_bom=True).value == 1


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "a = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["b", '"=" '])
def test_a_toml_key_has_a_limit_on_its_parts(form, part):
    longest = ".".join([part] * limits.TOML_KEY_PARTS)
    assert parsed("a.toml", form.format(longest) + f" # {'.' * 99}\nc = '{'.' * 99}'").errors(ANYTHING) == []
    [error] = parsed("a.toml", form.format(f"{longest}.b")).errors(ANYTHING)
    assert "too deeply" in error.problem


def test_a_json_file_has_a_limit_on_its_values():
    [error] = parsed("a.json", "[" + "0," * limits.JSON_VALUES + "0]").errors(ANYTHING)
    assert "values" in error.problem
