"""Times as YAML libraries write them, and as the engine does."""

import re

# A date with a time and a zone. A fraction of a second that is not zero has no spelling in the engine's form.
INSTANT = r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(?:\.0+)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)"


def engine_time(text: str) -> str | None:
    """The same instant in the engine's form, if the text is one."""
    if not re.fullmatch(INSTANT, text):
        return None
    # JavaScript has no plain dates, and writes one as its midnight.
    if text.endswith("T00:00:00.000Z"):
        return text[:10]
    from datetime import UTC, datetime

    try:
        instant = datetime.fromisoformat(f"{text[:19]}{text[19:].replace(' ', '')}".upper()).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return instant.isoformat().replace("+00:00", "Z")
