"""The largest input that memlint accepts. Past a limit it reports `over-limit` and reads no further."""

ENTITY_BYTES = 8 * 2**20
ENTITY_LINES = 200_000
# The links, fields and lines of markup in one entity, each of which may become a finding with a repair.
ENTITY_MARKUP = 50_000
# The findings of one entity from its own text, or from the graph. Past it the entity is `over-limit`.
FINDINGS_IN_A_FILE = 10_000
# A file with more fixes than this is checked, and none of them is proved or offered.
FIXES_IN_A_FILE = 7_000
# A larger entity is checked, and its findings have no fix.
REPAIRED_BYTES = 2**20
REPAIRED_LINES = 30_000
# A file gets no further round of repairs once this many fixes, or their worth in text, have gone into it.
REPAIR_WORK = 6000
# The accents and other marks on one letter, in an entity of over ENTITY_MARKUP characters.
COMBINING_MARKS = 100
SCHEMA_FILE_BYTES = 2**20
# Levels of markdown containers: a quote takes one, a list two.
MARKDOWN_NESTING = 100
# The markdown parser's work on one file. A step is about one look at a character; see markdown/metered.py.
MARKDOWN_STEPS = 3_000_000
# The longest text that the parser is given. Its patterns may take 160 bytes of memory for each character.
MARKDOWN_CHARACTERS = 2_000_000
# Levels of YAML collections, and the nodes of one YAML file once its aliases are expanded.
YAML_DEPTH = 64
YAML_NODES = 200_000
# workspace.toml, mounts.json and config.json; and the anchors sidecar, which grows with its mem.
WORKSPACE_FILE_BYTES = 2**20
ANCHORS_BYTES = 64 * 2**20
# What one git command may print and how long it may take: a few tiny tree objects can name billions of files.
GIT_OUTPUT_BYTES = 128 * 2**20
GIT_SECONDS = 120
# The engine's limits on an archive. Only `install` limits the zipped size; that of a mounted archive is ours.
ARCHIVE_ZIPPED_BYTES = 2 * 2**20
MOUNTED_ARCHIVE_ZIPPED_BYTES = 24 * 2**20
ARCHIVE_UNZIPPED_BYTES = 20 * 2**20
ARCHIVE_MEMBER_BYTES = 2**20
ARCHIVE_CONFIG_BYTES = 64 * 2**10
ARCHIVE_MEMBERS = 10_000
ARCHIVE_PATH_BYTES = 512
ARCHIVE_PATH_SEGMENTS = 16
# The work of one pass over an archive's entities, in steps like the markdown parser's; see workspace/archive_budget.py.
ARCHIVE_STEPS = 4_000_000
# The findings in one schema package. A fault past that many shows once the earlier ones are mended.
SCHEMA_PACKAGE_FINDINGS = 200
# memlint's own files. One past its limit ends the run with exit code 2.
SETTINGS_BYTES = 2**20
BASELINE_BYTES = 128 * 2**20
# The patterns of one setting that no plain text in them sets apart. Each is tried on every path that holds that text.
ALIKE_PATTERNS = 2000
# The distinct patterns of one schema package, each of which may compile to 10 MiB.
SCHEMA_PATTERNS = 100
# How many patterns of the largest size, or their worth in smaller ones, one schema package may have.
SCHEMA_LARGE_PATTERNS = 30
# A schema's relation types, and one type's sections or fields; and the characters of their names. A finding about an
# unknown name searches them all, and its details list them all.
SCHEMA_NAMES = 500
SCHEMA_NAME_CHARACTERS = 10_000
# The characters of one content expression. Matching takes time in proportion to it, for each block.
CONTENT_EXPRESSION = 1000
# The parts of one dotted key or table name. The TOML parser's work grows with their square.
TOML_KEY_PARTS = 16
# The keys, values and lines of one JSON file, counted by its commas, colons, opening brackets and line feeds.
JSON_VALUES = 3_000_000
# One of the engine's ledgers.
LEDGER_BYTES = 64 * 2**20
LEDGER_LINES = 500_000
LEDGER_LINE_BYTES = 2**20
# A ledger or JSON file that is to be merged: its size, and its lines or values. A larger one is left to git.
MERGED_BYTES = 16 * 2**20
MERGED_ENTRIES = 300_000
# A schema package as a whole: its files, their size together, and their YAML nodes once aliases are expanded.
SCHEMA_PACKAGE_FILES = 500
SCHEMA_PACKAGE_BYTES = 4 * 2**20
SCHEMA_PACKAGE_NODES = 200_000
# The characters of a workspace's create patterns times those of its mems' names, which bounds the work of matching.
GRANT_STEPS = 20_000_000
