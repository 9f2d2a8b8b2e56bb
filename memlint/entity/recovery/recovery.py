"""The damage found so far in one file. Only the passes see this; rules get the finished tree."""

from collections.abc import Iterable, Iterator

from memlint.core.findings import Span
from memlint.entity.model import Damage, Fate, State
from memlint.entity.reading import Reading
from memlint.markdown.size import refuse_if_too_many_faults


class Recovery:
    """A pass leaves alone the text that an earlier one has explained. That is how one fault gives one finding."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.damage: list[Damage] = []
        self.typed = reading.names_its_type
        self.meant_sections: set[str] = set()
        self.meant_fields: set[str] = set()
        self._explained = bytearray(len(reading.text) + 1)

    def add(
        self,
        cause: object,
        fate: Fate,
        *spans: Span,
        rows: Iterable[tuple[str, str]] = (),
        sections: Iterable[str] = (),
        fields: Iterable[str] = (),
        state: State | None = None,
    ) -> None:
        damage = Damage(cause, fate, spans, tuple(rows), tuple(sections), tuple(fields), state)
        self.damage.append(damage)
        refuse_if_too_many_faults(len(self.damage))
        self.typed = self.typed and state is None
        self.meant_sections.update(damage.sections)
        self.meant_fields.update(damage.fields)
        for start, end in spans:
            self._explained[start:end] = b"\1" * (end - start)

    def explains(self, offset: int) -> bool:
        return bool(self._explained[offset])

    def unexplained(self, span: Span) -> Iterator[Span]:
        position, end = span
        while (start := self._explained.find(0, position, end)) >= 0:
            stop = self._explained.find(1, start, end)
            position = end if stop < 0 else stop
            yield start, position
