"""The ten kinds that ai-memory sorts memories into."""

from enum import StrEnum


class MemoryKind(StrEnum):
    OBSERVATION = "observation"
    REFLECTION = "reflection"
    PERSONA = "persona"
    CONCEPT = "concept"
    ENTITY = "entity"
    CLAIM = "claim"
    RELATION = "relation"
    EVENT = "event"
    CONVERSATION = "conversation"
    DECISION = "decision"

    @classmethod
    def parse(cls, name: str) -> "MemoryKind | None":
        """The kind of exactly this name, or None."""
        try:
            return cls(name)
        except ValueError:
            return None

    @classmethod
    def parse_csv(cls, text: str) -> "list[MemoryKind] | None":
        """The kinds that a comma-separated list names, in order and once each.

        No words means no filter, which is None. Only unknown words gives an empty list, so that a typo never
        selects everything.
        """
        words = csv_words(text)
        return [kind for word in words if (kind := cls.parse(word))] if words else None


def csv_words(text: str) -> list[str]:
    """The distinct words of a comma-separated list, trimmed."""
    return list(dict.fromkeys(word for part in text.split(",") if (word := part.strip())))
