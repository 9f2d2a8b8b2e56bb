"""The rules for a mem's anchors, given the entities that exist."""
