"""What git knows: revisions, the index and renames."""
