"""Plays an editor against `warpsafe lsp`, in the working directory."""

import json
import subprocess
from pathlib import Path

FAULTY = """#include "limit.h"
__global__ void kernel(int* out) {
  if (threadIdx.x < kLimit) {
    out[threadIdx.x] = 1;
    /* é😀 */ __syncthreads();
  }
}
void launch(int* out) { kernel<<<1, 64>>>(out); }
""".replace("\n", "\r\n")


class Editor:
    def __init__(self):
        command = ["warpsafe", "lsp", "--stdio", "--clientProcessId=1", "--clientProcessId", "1"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def notify(self, method, params, **more):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())

    def send(self, body):
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def read(self):
        size = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(size))

    def ask(self, method, params):
        self.notify(method, params, id=1)
        return self.read()["result"]

    def open(self, path, text):
        item = {"uri": path.as_uri(), "languageId": "cuda", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return self.read()["params"]["diagnostics"]

    def change(self, path, text):
        document = {"uri": path.as_uri(), "version": 2}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def save(self, path, documents=1):
        self.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})
        published = [self.read()["params"] for _ in range(documents)]
        return {each["uri"]: each["diagnostics"] for each in published}

    def hover(self, path, line):
        place = {"textDocument": {"uri": path.as_uri()}, "position": {"line": line, "character": 4}}
        answer = self.ask("textDocument/hover", place)
        return answer and answer["contents"]["value"]

    def fixes(self, path, span, diagnostics):
        params = {"textDocument": {"uri": path.as_uri()}, "range": span, "context": {"diagnostics": diagnostics}}
        return self.ask("textDocument/codeAction", params)


def edited(text, edits):
    lines = text.splitlines(keepends=True)
    for edit in reversed(edits):
        lines[edit["range"]["start"]["line"] : edit["range"]["end"]["line"]] = [edit["newText"]]
    return "".join(lines)


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


source, header = Path("kernel.cu").absolute(), Path("limit.h").absolute()
header.write_text("constexpr int kLimit = 16;\n")
editor = Editor()
assert editor.ask("initialize", {"capabilities": {}})["capabilities"]["hoverProvider"]

# A message that is no request is refused, and the session goes on.
PARSE_ERROR, INVALID_REQUEST = -32700, -32600
for body, code in [
    *((text, INVALID_REQUEST) for text in (b"null", b"3", b"[]", b"{}", b'{"jsonrpc": "2.0", "method": 1}')),
    *((text, PARSE_ERROR) for text in (b"{", b"[" * 500_000, b'{"a":' * 100_000 + b"1" + b"}" * 100_000)),
]:
    editor.send(body)
    assert editor.read()["error"]["code"] == code
editor.send(b'{"id": 7, "method": "shutdown"}')
assert editor.read()["id"] == 7
assert editor.ask("initialize", {"capabilities": {}, "brackets": '"' + "[" * 1000})

# The buffer counts, though it was never saved. Columns are in UTF-16.
[finding] = editor.open(source, FAULTY)
assert "[divergent-barrier]" in finding["message"]
assert finding["range"] == span(4, 14, 27), finding
assert any(each["location"]["range"]["start"]["line"] == 2 for each in finding["relatedInformation"])
assert "reached per thread" in editor.hover(source, 3)
assert editor.hover(source, 0) is None
assert editor.hover(source, 999) is None
assert editor.fixes(source, span(0, 0, 0), []) == []

# A repair fits the text as it is now, and not as it was checked.
moved = "// A new first line.\r\n" + FAULTY
editor.change(source, moved)
[action] = editor.fixes(source, span(5, 14, 14), [finding])
repaired = edited(moved, action["edit"]["changes"][source.as_uri()])
assert "é😀" in repaired and repaired.count("\n") == repaired.count("\r\n")
editor.change(source, repaired)
assert editor.save(source) == {source.as_uri(): []}
barrier = next(number for number, line in enumerate(repaired.splitlines()) if "__syncthreads" in line)
assert "proved safe" in editor.hover(source, barrier)

# Saving a header rechecks the files that include it.
editor.change(source, FAULTY)
assert editor.open(header, header.read_text()) == []
editor.change(header, "constexpr int kLimit = 64;\n")
assert editor.save(header, documents=2)[source.as_uri()] == []

editor.change(source, "\n\nnot C++")
[failure] = editor.save(source, documents=2)[source.as_uri()]
assert "does not compile" in failure["message"] and failure["range"]["start"]["line"] == 2

editor.notify("textDocument/didClose", {"textDocument": {"uri": source.as_uri()}})
assert editor.read()["params"] == {"uri": source.as_uri(), "version": 2, "diagnostics": []}
assert editor.read()["params"]["uri"] == header.as_uri()
editor.ask("shutdown", None)
editor.notify("exit", None)
assert editor.server.wait() == 0
assert not source.exists()
