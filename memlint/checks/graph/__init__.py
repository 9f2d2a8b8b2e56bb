"""The checks that need other entities. `suspects` picks the entities, and `project.inspector` runs the checks."""
