"""What git knows of merges, added to the findings of a workspace."""
