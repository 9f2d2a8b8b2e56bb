"""JSON, TOML and YAML files: their values, where each is written, and whether they have the shape that is due."""
