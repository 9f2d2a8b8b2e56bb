"""An editor, as far as tests and the benchmark need one. It drives the real server process over its streams."""

import json
import queue
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

# Only a server that hangs takes this long.
PATIENCE_SECONDS = 120
CREATED, CHANGED, DELETED = 1, 2, 3
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def lines_of(text):
    """Lines as the protocol counts them, with their ends."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]*\Z", text)


def path_of(uri):
    return Path(url2pathname(urlsplit(uri).path))


class RefusedError(Exception):
    """A reply that is an error: its code, and its message."""


class Positions:
    """The editor's own arithmetic, which shares nothing with the server's."""

    def __init__(self, encoding):
        self.encoding = encoding

    def edited(self, text, edits):
        for (start, end), _, new in sorted(
            ((self.span(text, edit["range"]), index, edit["newText"]) for index, edit in enumerate(edits)), reverse=True
        ):
            text = text[:start] + new + text[end:]
        return text

    def position(self, text, offset):
        codec, unit = _CODECS[self.encoding]
        *above, line = re.split(r"\r\n|\r|\n", text[:offset])
        return {"line": len(above), "character": len(line.encode(codec)) // unit}

    def span(self, text, range):
        codec, unit = _CODECS[self.encoding]
        lines = lines_of(text)

        def offset(line, character):
            before = lines[line].rstrip("\r\n").encode(codec)[: character * unit].decode(codec)
            return sum(map(len, lines[:line])) + len(before)

        return offset(**range["start"]), offset(**range["end"])


class Client(Positions):
    """Files are named relative to `root`. `folders` are the editor's, and by default `root` is the only one."""

    def __init__(self, root, folders=("",), encoding="utf-16", watches=True, creates=True, command=None):
        super().__init__(encoding)
        self.root = Path(root)
        self.texts, self.versions = {}, {}
        # What each URI shows now, every publication in order, and what the user was told.
        self.diagnostics, self.published, self.messages = {}, [], []
        self.registrations, self.shown_documents = [], []
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._inbox, self._requests = queue.Queue(), 0
        command = command or [sys.executable, "-m", "memlint", "server"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        threading.Thread(target=self._read, daemon=True).start()
        workspace = {"didChangeWatchedFiles": {"dynamicRegistration": watches}}
        if creates:
            workspace["workspaceEdit"] = {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]}
            workspace["fileOperations"] = {"willRename": True, "didRename": True}
        self.capabilities = self.request(
            "initialize",
            processId=None,
            rootUri=None,
            workspaceFolders=[self.folder(name) for name in folders],
            capabilities={
                "general": {"positionEncodings": [encoding]},
                "workspace": workspace,
                "window": {"showDocument": {"support": True}},
                "textDocument": {"rename": {"prepareSupport": True}},
            },
        )["capabilities"]
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure and self.process.poll() is None:
                assert "error" not in self.exchange({"method": "shutdown"})
                self.send({"method": "exit"})
                assert self.process.wait(PATIENCE_SECONDS) == 0
                assert self._inbox.get(timeout=PATIENCE_SECONDS) is None
        finally:
            self.process.kill()
            with self.process, self._log:
                sys.stderr.write(self.log)

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def send(self, message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.send({"method": method, "params": params})

    def request(self, method, **params):
        answer = self.exchange({"method": method, "params": params})
        if "error" in answer:
            raise RefusedError(answer["error"]["code"], answer["error"]["message"])
        return answer["result"]

    def exchange(self, request):
        """The whole reply to a request."""
        self._requests += 1
        self.send({"id": self._requests, **request})
        while (answer := self._receive()).get("id") != self._requests:
            pass
        return answer

    def until(self, condition):
        """Read messages until the condition holds."""
        while not condition():
            self._receive()

    def uri(self, name):
        return (self.root / name).as_uri()

    def name(self, uri):
        return path_of(uri).relative_to(self.root).as_posix()

    def folder(self, name):
        return {"uri": self.uri(name), "name": str(name)}

    def open(self, name, text=None):
        self.texts[name] = (self.root / name).read_bytes().decode() if text is None else text
        self.versions[name] = self.versions.get(name, 0) + 1
        document = {"uri": self.uri(name), "languageId": "markdown", "version": self.versions[name]}
        self.notify("textDocument/didOpen", textDocument={**document, "text": self.texts[name]})

    def change(self, name, text):
        if name not in self.texts:
            return self.open(name, text)
        self.texts[name] = text
        self.versions[name] += 1
        document = {"uri": self.uri(name), "version": self.versions[name]}
        return self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def save(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(self.texts[name].encode())
        self.notify("textDocument/didSave", textDocument={"uri": self.uri(name)})

    def close(self, name):
        del self.texts[name]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def report(self, kind, *names):
        """Send file events."""
        self.notify("workspace/didChangeWatchedFiles", changes=[{"uri": self.uri(one), "type": kind} for one in names])

    def settled(self):
        """The diagnostics by file, once the server has nothing left to do."""
        self.request("memlint/idle")
        assert not [message for message in self.messages if "internal error" in message], self.log
        return self.shown

    @property
    def shown(self):
        return {self.name(uri): found for uri, found in self.diagnostics.items() if found}

    def rules(self):
        return sorted((name, one.get("code", "")) for name, found in self.settled().items() for one in found)

    def ask(self, method, name, offset, **params):
        """A request about one position of an open file."""
        position = self.position(self.texts[name], offset)
        return self.request(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, position=position, **params)

    def actions(self, name, span=None, **context):
        text = self.texts[name]
        start, end = (self.position(text, offset) for offset in span or (0, len(text)))
        return self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(name)},
            range={"start": start, "end": end},
            context={"diagnostics": [], **context},
        )

    def apply(self, action):
        """Make a code action's edit, and then run its command."""
        self.edit(action["edit"])
        if command := action.get("command"):
            self.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])

    def edit(self, edit):
        """As editors do it: files are created and moved on disk, and their text is changed without being saved."""
        changes = [{"textDocument": {"uri": uri}, "edits": edits} for uri, edits in edit.get("changes", {}).items()]
        for change in edit.get("documentChanges", changes):
            if change.get("kind") == "create":
                name = self.name(change["uri"])
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).touch(exist_ok=False)
            elif change.get("kind") == "rename":
                self.move(self.name(change["oldUri"]), self.name(change["newUri"]))
            else:
                name = self.name(change["textDocument"]["uri"])
                assert change["textDocument"].get("version") in (None, self.versions.get(name))
                if name not in self.texts:
                    self.open(name)
                self.change(name, self.edited(self.texts[name], change["edits"]))

    def move(self, old, new):
        """Move a file or a folder. Open files go along."""
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)
        for name, text in list(self.texts.items()):
            if name == old or name.startswith(f"{old}/"):
                self.close(name)
                self.open(new + name.removeprefix(old), text)
        self.notify("workspace/didRenameFiles", files=[{"oldUri": self.uri(old), "newUri": self.uri(new)}])

    def save_all(self):
        for name in self.texts:
            self.save(name)

    def _receive(self):
        message = self._inbox.get(timeout=PATIENCE_SECONDS)
        assert isinstance(message, dict), f"the server ended, or wrote {message!r}\n{self.log}"
        method, params = message.get("method"), message.get("params")
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
            self.published.append(params)
        elif method == "window/showMessage":
            self.messages.append(params["message"])
        elif method == "window/showDocument":
            self.shown_documents.append(params["uri"])
            self.send({"id": message["id"], "result": {"success": True}})
        elif method == "client/registerCapability":
            self.registrations += params["registrations"]
            self.send({"id": message["id"], "result": None})
        return message

    def _read(self):
        """Anything but a message is passed on as it is, and fails the test."""
        stream = self.process.stdout
        while header := stream.readline():
            if not (length := re.fullmatch(rb"Content-Length: (\d+)\r\n", header)):
                self._inbox.put(header)
                continue
            while stream.readline().strip():
                pass
            self._inbox.put(json.loads(stream.read(int(length[1]))))
        self._inbox.put(None)
