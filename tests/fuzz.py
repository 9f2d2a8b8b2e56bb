"""Coverage-guided fuzzing of memlint's own parsers, with atheris: `python -m tests.fuzz TARGET -max_total_time=300`.

The arguments after the target are libFuzzer's. The targets assert what the seeded property tests do.
"""

import sys

import atheris

with atheris.instrument_imports(include=["memlint"]):
    from tests import invariants, test_schema_formats, test_schema_package
    from tests.support import memo


def text_of(data, pieces):
    """Half of the bytes stand for whole pieces of syntax, so that structure is found quickly."""
    return "".join(chr(byte) if byte < 128 else pieces[byte % len(pieces)] for byte in data)


def entity(data):
    fields, claim, rows, start = [text_of(part, invariants.ENTITY) for part in [*data.split(b"\1"), b"", b"", b""][:4]]
    invariants.entity_is_accounted_for((start + memo(fields=fields, claim=claim, rows=rows)).encode())
    invariants.entity_is_accounted_for(text_of(data, invariants.ENTITY).encode())
    invariants.entity_is_accounted_for(data)


def gate(data):
    invariants.gate_agrees(text_of(data, invariants.MARKDOWN))


def expression(data):
    test = test_schema_formats.test_any_expression_parses_or_is_a_defect.hypothesis.inner_test
    test(text_of(data, test_schema_formats.EXPRESSION_PIECES))


def schema(data):
    """The first bytes choose a place in a full package, and the rest replace a little of it."""
    files, tiers = dict(test_schema_package.ENCODED), test_schema_package.TIERS
    choice, high, low, length = data[:4].ljust(4, b"\0")
    name = list(files)[choice % len(files)]
    start = (high * 256 + low) % len(files[name])
    insertion = text_of(data[4:], test_schema_package.YAML_PIECES).encode()
    files[name] = files[name][:start] + insertion + files[name][start + length % 32 :]
    test_schema_package.assert_sound(files, tiers[choice // len(files) % len(tiers)])


if __name__ == "__main__":
    target = {one.__name__: one for one in (entity, gate, expression, schema)}[sys.argv.pop(1)]
    atheris.Setup([*sys.argv, "-max_len=200"], target)
    atheris.Fuzz()
