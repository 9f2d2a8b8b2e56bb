"""One file's text as the engine reads it: fields, sections, rows, links, and the spans that it drops."""
