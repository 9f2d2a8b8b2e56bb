"""The parts of an entity, as the engine writes them."""


def row_text(rel_type: str, link: str) -> str:
    return f"- **{rel_type}**: [[{link}]]"
