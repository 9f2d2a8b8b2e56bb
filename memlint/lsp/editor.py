"""What the editor has open, and how it spells paths and positions."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from memlint.core import limits
from memlint.core.paths import relative, repository_root, within
from memlint.history.worktree import WorkTree
from memlint.lsp.text import Text
from memlint.sources.disk import Disk, resolve

_REPLACEMENT = "\ufffd"


class Buffer(NamedTuple):
    """An open file. The protocol does not say whether it has unsaved changes, so that is worked out from its texts."""

    uri: str
    version: int
    text: str
    # The last text that the buffer shared with the disk. None if it never did.
    saved_text: str | None
    is_on_disk: bool
    # The fingerprints of the texts that the file is known to have had.
    unedited: frozenset[int]

    @property
    def is_unsaved(self) -> bool:
        """A tab that kept a deleted entity alive would hide dangling links, so that takes words that were typed."""
        if not self.is_on_disk:
            return _fingerprint(self.text) not in self.unedited
        return self.text != self.saved_text


class Editor:
    """Files are known by their resolved paths, so that any two spellings of one URI are one document."""

    def __init__(self) -> None:
        self.encoding = "utf-16"
        self.capabilities = types.ClientCapabilities()
        self.buffers: dict[str, Buffer] = {}
        # Each workspace folder, and its URI as the editor wrote it.
        self.folders: dict[str, str] = {}

    @property
    def workspace_abilities(self) -> types.WorkspaceClientCapabilities:
        return self.capabilities.workspace or types.WorkspaceClientCapabilities()

    @property
    def can_show_documents(self) -> bool:
        window = self.capabilities.window
        return bool(window and window.show_document and window.show_document.support)

    def open(self, path: str, uri: str, version: int, text: str) -> None:
        content = read_saved(path)
        # The editor may have read a file that is not UTF-8 in any encoding, so the two cannot be compared.
        saved_text = None if is_utf8(content or b"") else text
        # Without a file, the tab is a new entity's or else a deleted one's that the editor has restored.
        is_new = content is None and not (text and _was_committed(path, text))
        unedited = frozenset(() if is_new else [_fingerprint(text)])
        self.buffers[path] = Buffer(uri, version, text, saved_text, content is not None, unedited)
        self.compare_with_disk(path)

    def change(self, path: str, version: int, text: str) -> None:
        self.buffers[path] = self.buffers[path]._replace(version=version, text=text)
        self.compare_with_disk(path)

    def save(self, path: str) -> None:
        """The user may have typed on during the save, so the disk has the last word where it can be compared."""
        content = read_saved(path)
        if content is None or not is_utf8(content):
            self._mark_saved(path)
        self.compare_with_disk(path)

    def compare_with_disk(self, path: str) -> None:
        """An open file that has come to equal the one on disk has no unsaved changes, whoever wrote it."""
        if not (buffer := self.buffers.get(path)):
            return
        content = read_saved(path)
        unedited = buffer.unedited | {_fingerprint(as_shown(content))} if content else buffer.unedited
        self.buffers[path] = buffer._replace(is_on_disk=content is not None, unedited=unedited)
        if self._shows(path, content):
            self._mark_saved(path)

    def content(self, path: str) -> bytes | None:
        """What is checked: unsaved changes, or else the disk. None if there is no such file."""
        unsaved = self.unsaved(path)
        return read_saved(path) if unsaved is None else unsaved

    def unsaved(self, path: str) -> bytes | None:
        """None unless the file has unsaved changes."""
        buffer = self.buffers.get(path)
        return buffer.text.encode(errors="surrogatepass") if buffer and buffer.is_unsaved else None

    def overlay(self) -> dict[str, bytes | None]:
        return {path: self.unsaved(path) for path, buffer in self.buffers.items() if buffer.is_unsaved}

    def is_outdated(self, path: str) -> bool:
        """Whether the editor still shows a file that has since been changed or deleted on disk."""
        buffer = self.buffers.get(path)
        if not buffer or buffer.is_unsaved:
            return False
        return not self._shows(path, read_saved(path))

    def text(self, path: str) -> Text:
        """The text that the editor shows, or would show."""
        buffer = self.buffers.get(path)
        return Text(path, buffer.text if buffer else as_shown(read_saved(path) or b""), self.encoding)

    def checked_text(self, path: str) -> Text:
        """The text that findings' places count in."""
        buffer = self.buffers.get(path)
        if not buffer or buffer.is_unsaved:
            return self.text(path)
        bom = "\ufeff" if buffer.text.startswith("\ufeff") else ""
        return Text(path, bom + as_shown(read_saved(path) or b""), self.encoding)

    def first_lost_character(self, path: str) -> types.Range | None:
        """In an edited file that is not UTF-8 on disk: the first place where the editor has replaced a byte."""
        buffer = self.buffers.get(path)
        if not buffer or not buffer.is_unsaved or _REPLACEMENT not in buffer.text or is_utf8(read_saved(path) or b""):
            return None
        text = self.text(path)
        start = text.document.text.index(_REPLACEMENT)
        return text.range((start, start + 1))

    def uri(self, path: str) -> str:
        """The editor's name for a file. It starts as its workspace folder's does: symlinks, drive letter and all."""
        if buffer := self.buffers.get(path):
            return buffer.uri
        folders = [folder for folder in self.folders if within(path, folder)]
        if not folders:
            return Path(path).as_uri()
        folder = max(folders, key=len)
        below = quote(os.fsencode(relative(path, folder)))
        return f"{self.folders[folder].removesuffix('/')}/{below}"

    def _mark_saved(self, path: str) -> None:
        buffer = self.buffers[path]
        self.buffers[path] = buffer._replace(
            saved_text=buffer.text, unedited=buffer.unedited | {_fingerprint(buffer.text)}
        )

    def _shows(self, path: str, content: bytes | None) -> bool:
        """Editors make a file's line ends all alike as they open it. Some take a lone CR for one, and some do not."""
        if content is None:
            return False
        shown, saved = _with_plain_line_ends(self.buffers[path].text), _with_plain_line_ends(as_shown(content))
        return shown in (saved, saved.replace("\r", "\n"))


def as_shown(content: bytes) -> str:
    """An editor hides a BOM, and replaces bytes that are not UTF-8."""
    return content.decode("utf-8-sig", "replace")


def written_path(uri: str) -> str | None:
    """None for a document that is no file, such as one that was never saved or a side of a diff."""
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    if not path or "\0" in path:
        return None
    if os.name != "nt":
        # A POSIX name is bytes, which need not be UTF-8.
        path = os.fsdecode(unquote_to_bytes(urlsplit(uri).path))
    return os.path.abspath(path)


def path_of(uri: str) -> str | None:
    written = written_path(uri)
    return resolve(written) if written else None


def read_saved(path: str) -> bytes | None:
    try:
        return Disk().read(path, limits.ANCHORS_BYTES)
    except OSError:
        return None


def is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _was_committed(path: str, text: str) -> bool:
    top = repository_root(os.path.dirname(path))
    if not top:
        return False
    plain = _with_plain_line_ends(text)
    ways_to_save = [bom + lines for bom in ("", "\ufeff") for lines in (plain, plain.replace("\n", "\r\n"))]
    return any(WorkTree(top).has_blob(way.encode(errors="surrogatepass")) for way in ways_to_save)


def _fingerprint(text: str) -> int:
    """The same whatever an editor does unasked to a BOM, line ends and other white space."""
    return hash(tuple(text.removeprefix("\ufeff").split()))


def _with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
