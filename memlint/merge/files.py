"""The merge of one file of a mem, whatever its kind and its line ends."""

from collections.abc import Callable
from typing import Literal

from memlint.merge.outcome import Merged, Piece, UnmergeableError
from memlint.merge.versions import Versions
from memlint.merge.work import bounded
from memlint.schema.model import Schema

FileKind = Literal["entity", "ledger", "json"]

BOM = "\ufeff"


def kind_of(path: str) -> FileKind | None:
    """What a file is by its path alone, given that it lies in a mem or a workspace."""
    *folders, name = path.replace("\\", "/").split("/")
    if ".memstead" not in folders:
        return "entity" if name.endswith(".md") else None
    if name.endswith(".jsonl"):
        return "ledger"
    return "json" if name.endswith(".json") else None


def merge_entity_file(texts: Versions[str], mem: str, schema: Schema) -> Merged:
    """An empty base means that the sides have no common ancestor."""
    from memlint.merge.entities import merge_entity

    def merge(plain: Versions[str]) -> list[Piece]:
        with bounded(plain):
            return merge_entity(plain, mem, schema)

    return _merge_file(texts, merge)


def merge_ledger_file(texts: Versions[str]) -> Merged:
    from memlint.merge.ledgers import merge_ledger

    return _merge_file(texts, lambda plain: [merge_ledger(plain.ours, plain.theirs)])


def merge_json_file(texts: Versions[str], has_entity: Callable[[str], bool]) -> Merged:
    from memlint.merge.sidecars import merge_json

    try:
        return _merge_file(texts, lambda plain: merge_json(plain, has_entity))
    except (ValueError, RecursionError):
        raise UnmergeableError("a version of it is not a JSON object") from None


def _merge_file(texts: Versions[str], merge: Callable[[Versions[str]], list[Piece]]) -> Merged:
    """A BOM, the kind of line end and the last line end each merge as a value, and `merge` sees none of them."""
    if not texts.differ:
        return Merged([texts.pick()])
    has_bom = texts.map(lambda text: text.startswith(BOM)).pick()
    ends_open = texts.map(lambda text: text[-1:] not in ("\n", "")).pick()
    plain = texts.map(lambda text: text.removeprefix(BOM))
    line_end = "\n"
    # In a file of mixed line ends each line keeps its own.
    if all(text.count("\r\n") in (0, text.count("\n")) for text in plain):
        is_crlf = Versions(*("\r\n" in text for text in (plain.base or plain.ours, plain.ours, plain.theirs))).pick()
        line_end = "\r\n" if is_crlf else "\n"
        plain = plain.map(lambda text: text.replace("\r\n", "\n"))
    plain = plain.map(lambda text: text if text[-1:] in ("\n", "") else text + "\n")

    pieces = [piece for piece in (merge(plain) if plain.differ else [plain.pick()]) if piece]
    if ends_open and pieces and isinstance(pieces[-1], str):
        pieces[-1] = pieces[-1].removesuffix("\n")
    return Merged([BOM, *pieces] if has_bom else pieces, line_end)
