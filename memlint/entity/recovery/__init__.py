"""Finding the cause of damage, and what the author meant. `passes` gives the order."""
