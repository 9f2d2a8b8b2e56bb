"""What a schema demands of an entity beyond its own form: relations, constraints and signals."""
