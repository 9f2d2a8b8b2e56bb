"""The rules for schema packages, and the gates that `schema validate` adds to loading."""
