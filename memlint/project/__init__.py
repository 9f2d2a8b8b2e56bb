"""A loaded workspace, with its cache and its workers."""
