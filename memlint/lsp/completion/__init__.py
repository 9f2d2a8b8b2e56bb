"""What may be typed next, by the schema and the graph."""
