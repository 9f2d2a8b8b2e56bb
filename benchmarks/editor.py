"""How long an editor waits for the real server process."""

import random
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import quantiles

from tests.lsp_client import Client

# A person stays in a file for a while.
_EDITS_PER_FILE = 20
_ROW = "- **PART_OF**: [[{}]]\n"


def measure(workspace: Path, edits: int, seed: int) -> dict[str, float]:
    """Milliseconds. The first diagnostics count from the process's launch, with the cache as the caller left it.

    The workspace's schema must be a default one. Its files are not changed.
    """
    random_source, workspace = random.Random(seed), workspace.resolve()
    names = sorted(path.relative_to(workspace).as_posix() for path in workspace.rglob("*.md"))
    name = random_source.choice(names)
    text = (workspace / name).read_bytes().decode()
    launched = time.perf_counter()
    with Client(workspace) as client:
        figures = {"server_start": _since(launched)}
        _edit(client, name, text)
        figures["first_diagnostics"] = _since(launched)
        client.settled()
        figures["all_diagnostics"] = _since(launched)
        waits: dict[str, list[float]] = {"edit": [], "completion": []}
        for number in range(1, edits + 1):
            if number % _EDITS_PER_FILE == 0:
                client.close(name)
                name = random_source.choice(names)
                client.open(name)
                text = client.texts[name]
                client.settled()
            target = Path(random_source.choice(names)).stem
            waits["edit"].append(_timed(partial(_edit, client, name, _edited(text, target, random_source))))
            # The keystroke and the request come together, as they do from an editor.
            typed = f"{text}\nSee [[{target[: random_source.randrange(6)]}"
            waits["completion"].append(_timed(partial(_complete, client, name, typed)))
            client.settled()
    for kind, times in waits.items():
        percentiles = quantiles(times, n=100, method="inclusive")
        figures |= {f"{kind}_p50": percentiles[49], f"{kind}_p95": percentiles[94]}
    return figures


def _edited(text: str, target: str, random_source: random.Random) -> str:
    """Prose, a half-typed link, a row of a type that may close no cycle, or the entity's type."""
    kind = random_source.choices(["prose", "link", "row", "type"], [4, 2, 2, 2])[0]
    if kind == "type":
        return re.sub(r"^type: .*", f"type: {random_source.choice(['memo', 'spec', 'spe'])}", text, flags=re.MULTILINE)
    if kind == "row":
        heading = "## Relationships\n"
        return (text if heading in text else f"{text}\n{heading}").replace(heading, heading + _ROW.format(target), 1)
    return f"{text}\nSee [[{target[:-1]}]].\n" if kind == "link" else f"{text}\nA word on {target}.\n"


def _edit(client: Client, name: str, text: str) -> None:
    client.published.clear()
    client.change(name, text)
    wanted = client.uri(name), client.versions[name]
    client.until(lambda: any((one["uri"], one.get("version")) == wanted for one in client.published[-1:]))


def _complete(client: Client, name: str, text: str) -> None:
    client.change(name, text)
    client.ask("completion", name, len(text))


def _timed(action: Callable[[], None]) -> float:
    started = time.perf_counter()
    action()
    return _since(started)


def _since(started: float) -> float:
    return (time.perf_counter() - started) * 1000
