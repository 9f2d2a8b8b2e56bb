"""When the work is done: in one thread, in short steps between messages. Only looking at the disk has another."""

import asyncio
import logging
import os
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import FeatureNotificationError
from pygls.lsp.server import LanguageServer

from memlint import __version__
from memlint.errors import UsageError
from memlint.lsp.diagnostics import Publisher
from memlint.lsp.editor import Editor
from memlint.lsp.protocol import Protocol
from memlint.lsp.workspaces import Workspaces

# Long enough for a message that is already waiting to be read first, so that a burst of changes is checked once.
_PAUSE_SECONDS = 0.002
# A change to a schema can mean parsing every entity again, so it waits for a pause in the typing.
_RELOAD_PAUSE_SECONDS = 0.2
_LOOK_SECONDS = 1.0
# File events miss mounts outside the editor's folders, so even with them the disk is looked at now and then.
_QUIET_LOOK_SECONDS = 15.0
# In a large workspace, looking unasked takes no more than this share of the time.
_LOOK_SHARE = 0.02

_log = logging.getLogger(__name__)


class Server(LanguageServer):
    def __init__(self) -> None:
        # With whole texts there is nothing to get out of step, and pygls would split lines at form feeds.
        super().__init__("memlint", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self.editor = Editor()
        self.workspaces = Workspaces(self.editor)
        self.gets_file_events = False
        self.is_stopped = False
        self.exit_code = 0
        self._publisher = Publisher(self.workspaces)
        self._timer: asyncio.TimerHandle | None = None
        self._told_failures: set[str] = set()
        self._look_now = asyncio.Event()
        self._is_looking = False
        self._looker: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._looker = asyncio.create_task(self._keep_looking())
        self.work_soon()

    def stop(self) -> None:
        self.is_stopped = True
        for pending in (self._timer, self._looker):
            if pending:
                pending.cancel()

    def work_soon(self, *, typing: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        pause = _RELOAD_PAUSE_SECONDS if typing and self.workspaces.needs_reload else _PAUSE_SECONDS
        self._timer = asyncio.get_running_loop().call_later(pause, self._work)

    def look_soon(self) -> None:
        self._look_now.set()

    def catch_up(self, *, with_disk: bool = False) -> None:
        """Apply all changes now, for a request that cannot wait. What follows from them is published afterwards."""
        if with_disk:
            self.workspaces.note(self.workspaces.look())
        self.workspaces.catch_up()
        if self.workspaces.stale:
            self.work_soon()

    async def idle(self) -> None:
        """Wait until all that the editor has reported is checked and published."""
        while self._timer or self._is_looking or self._look_now.is_set():
            await asyncio.sleep(_PAUSE_SECONDS)

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"memlint: {message}"))

    def report_server_error(self, error: Exception, source: type[Exception]) -> None:
        """A request's error is in its reply, and a malformed message is the client's fault. pygls logs both."""
        if source is FeatureNotificationError:
            self._tell_of_failure(error)

    def _work(self) -> None:
        self._timer = None
        try:
            self.workspaces.catch_up()
            for publication in self._publisher.next_batch():
                self.text_document_publish_diagnostics(publication)
        except Exception as error:
            self._tell_of_failure(error)
            return
        if self.workspaces.stale:
            self.work_soon()

    async def _keep_looking(self) -> None:
        cost = 0.0
        is_quiet = False
        while True:
            # Editors lose the events of files in a folder that is only just made, so one look follows each busy one.
            pause = _QUIET_LOOK_SECONDS if self.gets_file_events and is_quiet else _LOOK_SECONDS
            with suppress(TimeoutError):
                await asyncio.wait_for(self._look_now.wait(), max(pause, cost / _LOOK_SHARE))
            was_asked = self._look_now.is_set()
            self._look_now.clear()
            started = _processor_seconds()
            found_changes = await self._look()
            cost = _processor_seconds() - started
            is_quiet = not was_asked and not found_changes
            # A build can send file events without end.
            await asyncio.sleep(cost)

    async def _look(self) -> bool:
        self._is_looking = True
        try:
            sighting = await asyncio.to_thread(self.workspaces.look)
            found_changes = self.workspaces.note(sighting)
        except Exception as error:
            self._tell_of_failure(error)
            return False
        finally:
            self._is_looking = False
        if found_changes and not self._timer:
            self.work_soon()
        return found_changes

    def _tell_of_failure(self, error: Exception) -> None:
        _log.error("internal error", exc_info=error)
        message = f"memlint: internal error, a bug in memlint (the server's log shows where): {error!r}"
        if isinstance(error, UsageError):
            message = f"memlint: {error}"
        if message not in self._told_failures:
            self._told_failures.add(message)
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))


def _processor_seconds() -> float:
    """Those of git count too."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
