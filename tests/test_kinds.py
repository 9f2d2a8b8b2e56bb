import pytest

from memlint import MemoryKind
from tests.command import check, found, refusal
from tests.support import memo, workspace


def test_names_are_exact():
    assert len(MemoryKind) == 10
    assert MemoryKind.parse("decision") is MemoryKind.DECISION
    assert [MemoryKind.parse(name) for name in ("Decision", " claim", "")] == [None] * 3


@pytest.mark.parametrize(
    ("text", "kinds"),
    [("claim, event,claim,nope", ["claim", "event"]), ("", None), (" , ", None), ("nope,Claim", [])],
)
def test_parse_csv(text, kinds):
    assert MemoryKind.parse_csv(text) == kinds


@pytest.fixture
def root(tmp_path):
    fields = {"claim.md": "memory_kind: claim", "typo.md": "memory_kind: clam", "plain.md": ""}
    return workspace(tmp_path, {name: memo(claim="See [[nowhere]].", fields=line) for name, line in fields.items()})


def paths(root, kinds):
    return sorted({path for path, _ in found(root, "--kind", kinds)})


def test_kind_filters_and_reads_unknown_kinds_as_observation(root):
    assert paths(root, "claim") == ["claim.md"]
    assert paths(root, "observation") == ["plain.md", "typo.md"]
    assert paths(root, "all") == ["claim.md", "plain.md", "typo.md"]
    assert paths(root, "event") == []


def test_dropped_words_are_named(root):
    done = check(root, "--kind", "claim,clam")
    assert done.code == 1
    assert "`clam`" in done.err
    assert "`clam`" in refusal(check(root, "--kind", "clam"))


def test_an_unreadable_file_could_be_of_any_kind(root):
    (root / "latin.md").write_bytes(b"caf\xe9")
    assert paths(root, "event") == ["latin.md"]
