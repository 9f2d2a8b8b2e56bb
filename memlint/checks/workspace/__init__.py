"""The rules for a workspace: its own files, its mounts and its ledgers."""
