"""The largest input that memlint accepts. Past a limit it reports `over-limit` and reads no further."""

ENTITY_BYTES = 8 * 2**20
SCHEMA_FILE_BYTES = 2**20
# Levels of markdown containers: a quote takes one, a list two.
MARKDOWN_NESTING = 100
# Levels of YAML collections, and the nodes of one YAML file once its aliases are expanded.
YAML_DEPTH = 64
YAML_NODES = 200_000
