"""An OpenAI-compatible endpoint on loopback, behind which any model, or a person, can answer in files.

    python -m bench.relay FOLDER --port 8123

Each request is written to FOLDER/0001.request.txt, and so on. It waits until FOLDER/0001.answer.txt holds
some text, and streams that back. Add it to a site as a custom provider, at the address that it prints.
"""

import argparse
import itertools
import json
import re
import select
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

MODELS = ["one", "two", "three"]
POLL_SECONDS = 0.25


def readable(request: dict[str, Any]) -> str:
    parts = [f"===== model =====\n{request['model']}"]
    for message in request["messages"]:
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "\n".join(part.get("text", f"({part['type']})") for part in content)
        parts.append(f"===== {message['role']} =====\n{content}")
    if schema := request.get("response_format", {}).get("json_schema", {}).get("schema"):
        parts.append(f"===== the answer must fit this JSON schema =====\n{json.dumps(schema)}")
    return "\n\n".join(parts) + "\n"


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        folder.mkdir(parents=True, exist_ok=True)
        # After those of an earlier run, whose answers are to other requests.
        taken = [int(path.name.partition(".")[0]) for path in folder.glob("[0-9]*.*.txt")]
        self.folder, self.numbers = folder, itertools.count(max(taken, default=0) + 1)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_GET(self) -> None:
        self._begin("application/json")
        models = [{"id": name, "pricing": {"prompt": "0", "completion": "0"}} for name in MODELS]
        self.wfile.write(json.dumps({"data": models}).encode())

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name = f"{next(self.server.numbers):04}"
        asked = self.server.folder / f"{name}.request.txt"
        asked.with_suffix(".part").write_text(readable(request), encoding="utf-8")
        asked.with_suffix(".part").rename(asked)
        try:
            self._begin("text/event-stream")
            for word in re.findall(r"\s*\S+", self._wait_for(self.server.folder / f"{name}.answer.txt")):
                self._send({"delta": {"content": word}})
            self._send({"delta": {}, "finish_reason": "stop"})
            self.wfile.write(b"data: [DONE]\n\n")
        except OSError:
            asked.rename(asked.with_name(f"{name}.withdrawn.txt"))

    def _wait_for(self, path: Path) -> str:
        """The same text twice running, so that a file which is still being written is not taken."""
        before = None
        while True:
            text = path.read_text(encoding="utf-8", errors="replace").strip() if path.exists() else ""
            if text and text == before:
                return text
            before = text
            self.wfile.write(b": waiting\n\n")
            if select.select([self.connection], [], [], POLL_SECONDS)[0]:  # The caller has hung up.
                raise ConnectionResetError

    def _begin(self, content_type: str) -> None:
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()

    def _send(self, choice: dict[str, Any]) -> None:
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def relaying(folder: Path, port: int = 0) -> Iterator[str]:
    """Gives its base URL."""
    with Relay(folder, port) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay.url
        finally:
            relay.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=0, help="by default, any that is free")
    options = parser.parse_args()
    with relaying(options.folder, options.port) as url, suppress(KeyboardInterrupt):
        print(f"Base URL: {url}  Models: {', '.join(MODELS)}", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
