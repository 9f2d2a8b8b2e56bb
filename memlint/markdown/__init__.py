"""Where the engine sees code and blocks."""
