"""Finding workspaces and loading them: mounts, grants, pins and storage."""
