"""The server as a process: its streams, its replies to what it cannot use, and its end."""

import sys
from itertools import pairwise

import pytest

from tests.command import CUP, DANGLING
from tests.lsp_client import Client
from tests.support import memo, workspace

INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32600, -32601, -32602


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def test_nothing_that_is_typed_or_sent_ends_the_server(root):
    text = memo(rows="- **USES**: [[cup|a cup]] — ok", claim="```\n[[cup]]\n```\n😀 [[cup#top]]", fields="tags: a, b")
    odd = ["\ud800", "\0", "\r" * 9, "> " * 500 + "`x` [[cup]]", text.replace("\n", "\r"), "\ufeff"]
    with Client(workspace(root, {"cup.md": CUP})) as client:
        for typed in [*(text[:length] for length in range(0, len(text), 3)), *odd]:
            client.change("pot.md", typed)
            position = {"line": typed.count("\n"), "character": 9999}
            for method in ("completion", "hover", "definition"):
                client.request(f"textDocument/{method}", textDocument={"uri": client.uri("pot.md")}, position=position)
            client.settled()
        client.send_bytes(b"{not json")
        client.notify("textDocument/didChange", nonsense=True)
        client.notify("no/such/method")
        client.change("pot.md", DANGLING)
        assert client.rules() == [("pot.md", "dangling-link")]


def test_nothing_but_the_protocol_reaches_standard_output(root):
    noisy = (
        "import memlint.lsp.serve, memlint.project.project as module, subprocess, sys\n"
        "update = module.Project.update\n"
        "def noisy(*arguments):\n"
        "    print('own noise', flush=True)\n"
        "    subprocess.run([sys.executable, '-c', 'import sys; print(\"child noise\", repr(sys.stdin.read()))'])\n"
        "    update(*arguments)\n"
        "module.Project.update = noisy\n"
        "memlint.lsp.serve.serve()\n"
    )
    with Client(workspace(root, {"pot.md": memo()}), command=[sys.executable, "-c", noisy]) as client:
        client.settled()
        client.open("pot.md", DANGLING)
        assert client.rules() == [("pot.md", "dangling-link")]
        assert client.log.splitlines() == ["own noise", "child noise ''"]


def test_a_bug_in_a_check_is_told_once_and_the_server_recovers(root):
    buggy = (
        "import memlint.lsp.serve, memlint.checks.file.summarize as module\n"
        "summarize = module.summarize\n"
        "module.summarize = lambda content, *rest: 1 / 0 if b'boom' in content else summarize(content, *rest)\n"
        "memlint.lsp.serve.serve()\n"
    )
    with Client(workspace(root, {"pot.md": memo()}), command=[sys.executable, "-c", buggy]) as client:
        for text in ("boom", "boom!"):
            client.change("pot.md", text)
            client.request("memlint/idle")
        assert "a bug in memlint" in client.messages.pop()
        client.change("pot.md", DANGLING)
        assert client.rules() == [("pot.md", "dangling-link")]


def test_the_server_ends_when_its_editor_is_gone(root):
    with Client(workspace(root, {"pot.md": memo()})) as client:
        client.settled()
        client.process.stdin.close()
        assert (client.process.wait(), client.log) == (0, "")


def test_every_request_gets_a_reply(root):
    with Client(workspace(root, {"pot.md": DANGLING})) as client:
        document = {"uri": client.uri("pot.md")}
        for request, code in [
            ({"method": "textDocument/hover", "params": {}}, INVALID_PARAMS),
            ({"method": "textDocument/completion"}, INVALID_PARAMS),
            ({"method": "textDocument/codeAction", "params": {"textDocument": document, "range": 7}}, INVALID_PARAMS),
            ({"method": "no/such/method", "params": {}}, METHOD_NOT_FOUND),
            ({"method": "memlint/idle", "params": {}, "jsonrpc": "1.0"}, INVALID_REQUEST),
        ]:
            assert client.exchange(request)["error"]["code"] == code, request
        assert (client.rules(), client.messages) == ([("pot.md", "dangling-link")], [])
        client.exchange({"method": "shutdown"})
        assert client.exchange({"method": "memlint/idle", "params": {}})["error"]["code"] == INVALID_REQUEST
        client.send({"method": "exit"})
        assert client.process.wait() == 0


def test_exit_without_shutdown_is_a_failure(root):
    with Client(root) as client:
        client.send({"method": "exit"})
        assert client.process.wait() == 1


COUNTING_SERVER = """
import gc, sys
from memlint.lsp.features import create_server

server = create_server()

@server.feature("blocks")
def blocks(params):
    gc.collect()
    # Python's cache of attribute names takes hundreds of edits to fill, and would look like a leak until then.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    return sys.getallocatedblocks()

server.start_io()
"""


def test_an_edit_leaves_nothing_behind(root):
    edits = 60
    with Client(workspace(root, {"pot.md": memo()}), command=[sys.executable, "-c", COUNTING_SERVER]) as client:
        blocks = []
        for _ in range(7):
            for number in range(edits):
                client.change("pot.md", memo(claim=f"It pours {number} cups into [[cup]]."))
                client.settled()
            blocks.append(client.request("blocks"))
        # A leak shows in every round. What a look at the disk holds while it runs shows only in some.
        assert min(after - before for before, after in pairwise(blocks)) < edits / 2
