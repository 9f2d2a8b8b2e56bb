"""The parts of an entity, as the engine writes them."""

# What rescued text stands under in a catch-all whose own heading would give it another meaning.
NOTES_HEADING = "Notes"


def row_text(rel_type: str, link: str) -> str:
    return f"- **{rel_type}**: [[{link}]]"
