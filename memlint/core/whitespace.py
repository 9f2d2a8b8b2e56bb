"""White space as Rust knows it. Python's own idea of it also takes in U+001C to U+001F."""

# For `str.strip`.
SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# For patterns: any of it, and any but a line feed.
ANY_SPACE = r"[^\S\x1c-\x1f]"
LINE_SPACE = r"[^\S\n\x1c-\x1f]"
