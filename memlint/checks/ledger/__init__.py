"""The rules for the engine's ledgers. Each is given one ledger, and a context."""
