"""`memlint rename`: the change sets that give an entity, or a name from the schema, another name."""
