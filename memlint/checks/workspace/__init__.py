"""The rules for a workspace: its own files and its mounts."""
