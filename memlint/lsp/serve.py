"""Starting the server."""

import logging
import os


def serve() -> int:
    """Speak the protocol on standard input and output until the client leaves. Returns the exit code."""
    # The protocol gets private copies of the streams, so no stray print, worker process or git can touch it.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)

    from memlint.lsp.features import create_server

    # pygls warns of each request that is cancelled after its reply, and editors show that as an error.
    logging.basicConfig(level=logging.ERROR)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
    server = create_server()
    server.start_io(reader, writer)
    return server.exit_code


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """A request that is refused on purpose has the reason in its reply, and a traceback would look like a crash."""
    from pygls.exceptions import JsonRpcException

    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
