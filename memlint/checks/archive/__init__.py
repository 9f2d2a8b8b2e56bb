"""The rules for a lone archive, which is judged as `memstead install` would judge it."""
