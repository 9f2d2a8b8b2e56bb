"""When the work is done: in one thread, in short steps between messages. Only looking at the disk has another."""

import asyncio
import logging
import os
import time
from contextlib import suppress

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from memlint import __version__
from memlint.config.settings import FILE_NAMES
from memlint.lsp.diagnostics import Publisher
from memlint.lsp.editor import Editor, read_saved
from memlint.lsp.session import Session

# Long enough for a message that is already waiting to be read first, so that a burst of changes is checked once.
_PAUSE_SECONDS = 0.002
# A change to a schema can mean parsing every entity again, so it waits for a pause in the typing.
_RELOAD_PAUSE_SECONDS = 0.2
# File events miss mounts outside the editor's folders, so even with them the disk is looked at now and then.
_LOOK_SECONDS, _WATCHED_LOOK_SECONDS = 1.0, 15.0
# In a large workspace, looking unasked takes no more than this share of the time.
_LOOK_SHARE = 0.02

_log = logging.getLogger(__name__)


class Server(LanguageServer):
    def __init__(self) -> None:
        # With whole texts there is nothing to get out of step, and pygls would split lines at form feeds.
        super().__init__("memlint", __version__, types.TextDocumentSyncKind.Full)
        self.editor = Editor()
        self.session = Session(self.editor)
        # Whether the editor reports changes on disk.
        self.watched = False
        self._publisher = Publisher(self.session)
        self._timer: asyncio.TimerHandle | None = None
        self._told: set[str] = set()
        self._look_now = asyncio.Event()
        self._looking = False
        self._looker: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._looker = asyncio.create_task(self._keep_looking())
        self.work_soon()

    def stop(self) -> None:
        for pending in (self._timer, self._looker):
            if pending:
                pending.cancel()

    def work_soon(self, *, typing: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        pause = _RELOAD_PAUSE_SECONDS if typing and self.session.needs_reload else _PAUSE_SECONDS
        self._timer = asyncio.get_running_loop().call_later(pause, self._work)

    def look_soon(self) -> None:
        self._look_now.set()

    async def idle(self) -> None:
        """Wait until all that the editor has reported is checked and published."""
        while self._timer or self._looking or self._look_now.is_set():
            await asyncio.sleep(_PAUSE_SECONDS)

    def tell(self, message: str) -> None:
        """Show a message, but not twice."""
        if message not in self._told:
            self._told.add(message)
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"memlint: {message}"))

    def _work(self) -> None:
        self._timer = None
        try:
            self.session.catch_up()
            for news in self._publisher.next_batch():
                self.text_document_publish_diagnostics(news)
        except Exception as error:
            self._tell_of_bug(error)
            return
        if not self._is_editing_settings():
            for problem in self.session.problems:
                self.tell(problem)
        if self.session.stale:
            self.work_soon()

    def _is_editing_settings(self) -> bool:
        buffers = self.editor.buffers
        return any(os.path.basename(one) in FILE_NAMES and buffers[one].content != read_saved(one) for one in buffers)

    async def _keep_looking(self) -> None:
        took = 0.0
        while True:
            with suppress(TimeoutError):
                pause = max(_WATCHED_LOOK_SECONDS if self.watched else _LOOK_SECONDS, took / _LOOK_SHARE)
                await asyncio.wait_for(self._look_now.wait(), pause)
            self._look_now.clear()
            self._looking, started = True, time.process_time()
            try:
                note = await asyncio.to_thread(self.session.look)
                took = time.process_time() - started
                if note() and not self._timer:
                    self.work_soon()
            except Exception as error:
                self._tell_of_bug(error)
            self._looking = False
            # A build can send file events without end.
            await asyncio.sleep(took)

    def _tell_of_bug(self, error: Exception) -> None:
        _log.error("internal error", exc_info=error)
        self.tell(f"internal error, a bug in memlint (the server's log shows where): {error!r}")
