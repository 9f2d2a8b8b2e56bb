"""The language server. Only this package knows the protocol, and it holds no rule of its own."""
