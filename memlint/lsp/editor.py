"""What the editor has open, and how it spells paths and positions."""

import os
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from pygls.uris import to_fs_path

from memlint.core import limits
from memlint.core.paths import within
from memlint.lsp.text import Text
from memlint.sources.disk import Disk, resolve


class Buffer(NamedTuple):
    uri: str
    version: int
    text: str
    # What is checked.
    content: bytes


class Editor:
    """Files are known by their resolved paths, so that any two spellings of one URI are one document."""

    def __init__(self) -> None:
        self.encoding = "utf-16"
        self.buffers: dict[str, Buffer] = {}
        # Each workspace folder, and its path as the editor wrote it.
        self.folders: dict[str, str] = {}

    def hold(self, path: str, uri: str, version: int, text: str) -> None:
        content = text.encode(errors="surrogatepass")
        # An editor hides a BOM and bytes that are not UTF-8, and a finding about those must not vanish on opening.
        if (saved := read_saved(path)) and saved.decode("utf-8-sig", "replace") == text:
            content = saved
        self.buffers[path] = Buffer(uri, version, text, content)

    def content(self, path: str) -> bytes | None:
        """None if there is no such file."""
        return self.buffers[path].content if path in self.buffers else read_saved(path)

    def overlay(self) -> dict[str, bytes | None]:
        return {path: buffer.content for path, buffer in self.buffers.items()}

    def text(self, path: str) -> Text:
        if buffer := self.buffers.get(path):
            return Text(path, buffer.text, self.encoding)
        return Text(path, (read_saved(path) or b"").decode("utf-8-sig", "replace"), self.encoding)

    def uri(self, path: str) -> str:
        """The editor's name for a file, which leads through a symlink if its workspace folder does."""
        from pathlib import Path

        if buffer := self.buffers.get(path):
            return buffer.uri
        folder = max((folder for folder in self.folders if within(path, folder)), key=len, default="")
        return Path(self.folders.get(folder, "") + path.removeprefix(folder)).as_uri()


def written_path(uri: str) -> str | None:
    """None for a document that is no file, such as one that was never saved or a side of a diff."""
    with suppress(ValueError):
        if (path := to_fs_path(uri)) and "\0" not in path:
            # A POSIX name is bytes, which need not be UTF-8.
            return os.path.abspath(path if os.name == "nt" else os.fsdecode(unquote_to_bytes(urlsplit(uri).path)))
    return None


def path_of(uri: str) -> str | None:
    written = written_path(uri)
    return written and resolve(written)


def read_saved(path: str) -> bytes | None:
    try:
        return Disk().read(path, limits.ANCHORS_BYTES)
    except OSError:
        return None
