"""Summaries of entities, and the graph that they make."""
