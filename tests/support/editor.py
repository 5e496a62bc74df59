"""An editor for the tests, which speaks LSP to `canon lsp`."""

import itertools
import json
import queue
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.support.programs import CANON, Argument

Message = dict[str, Any]


def position_of(text: str, piece: str) -> dict[str, int]:
    """Where `piece` first starts, in LSP's lines and UTF-16 units."""
    *lines, last = text[:text.index(piece)].split("\n")
    return {"line": len(lines), "character": len(last.encode("utf-16-le")) // 2}


class Editor:
    """It has one file open at a time."""

    def __init__(self, process: subprocess.Popen[bytes], path: Path) -> None:
        self.process = process
        self.path = path
        self.text = ""
        self._version = 0
        self._ids = itertools.count(1)
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._unclaimed: list[Message] = []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self._inbox.put(json.loads(self.process.stdout.read(int(header.removeprefix(b"Content-Length: ")))))
        self._inbox.put(None)

    def _receive(self, wanted: Callable[[Message], object]) -> Message:
        while not (found := next(filter(wanted, self._unclaimed), None)):
            message = self._inbox.get(timeout=120)
            assert message, "canon lsp has ended"
            self._unclaimed.append(message)
        self._unclaimed.remove(found)
        return found

    def send(self, method: str, params: Message | None = None, **fields: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, params: Message | None = None) -> int:
        self.send(method, params, id=(number := next(self._ids)))
        return number

    def answer(self, number: int) -> Message:
        return self._receive(lambda message: message.get("id") == number)

    def _document(self, **fields: object) -> Message:
        return {"textDocument": {"uri": self.path.as_uri(), **fields}}

    def open(self, text: str) -> None:
        self.text, self._version = text, self._version + 1
        self.send("textDocument/didOpen", self._document(languageId="mlir", version=self._version, text=text))

    def edit(self, old: str, new: str) -> None:
        """Replaces the first `old`, and sends only that."""
        end = self.text.index(old) + len(old)
        span = {"start": position_of(self.text, old), "end": position_of(self.text[:end] + "\0", "\0")}
        self._change(self.text.replace(old, new, 1), {"range": span, "text": new})

    def replace_all(self, text: str) -> None:
        self._change(text, {"text": text})

    def _change(self, text: str, change: Message) -> None:
        self.text, self._version = text, self._version + 1
        self.send("textDocument/didChange", self._document(version=self._version) | {"contentChanges": [change]})

    def save(self) -> None:
        self.send("textDocument/didSave", self._document())

    def close(self) -> None:
        self.send("textDocument/didClose", self._document())

    def diagnostics(self) -> Any:
        """Waits for the next list of them for the present text."""
        published = self._receive(lambda message: message.get("params", {}).get("version") == self._version)
        return published["params"]["diagnostics"]

    def begin_hover(self, piece: str) -> int:
        return self.ask("textDocument/hover", self._document() | {"position": position_of(self.text, piece)})

    def hover(self, piece: str) -> Any:
        """Returns the Markdown for the place where `piece` starts, or None."""
        result = self.answer(self.begin_hover(piece))["result"]
        return result and result["contents"]["value"]

    def quit(self) -> int:
        assert self.answer(self.ask("shutdown"))["result"] is None
        self.send("exit")
        return self.process.wait(timeout=120)


@contextmanager
def running_editor(path: Path, *flags: Argument, **options: Any) -> Iterator[Editor]:
    command: list[Argument] = [CANON, "lsp", "--stdio", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        try:
            editor = Editor(process, path)
            assert editor.answer(editor.ask("initialize", {"capabilities": {}}))["result"]["capabilities"]
            editor.send("initialized", {})
            yield editor
        finally:
            process.kill()
