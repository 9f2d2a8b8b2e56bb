"""Schema packages: their format, loading and checking, and what they demand of one value or one section."""
