"""A stand-in provider: a real HTTP server on loopback that speaks OpenAI's two dialects from a script."""

import json
import re
import select
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    hung_up: threading.Event = field(default_factory=threading.Event)  # The client left before the end.

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)


@dataclass
class Says:
    """Streams a word at a time. With `gate`, waits for it before `rest`; a gate never set makes it silent."""

    text: str = ""
    delay: float = 0
    gate: threading.Event | None = None
    rest: str = ""
    reasoning: str = ""
    finish: str | None = "stop"  # None breaks the stream off.
    usage: tuple[int, int] | bool = True  # Input and output tokens. True counts words; False sends none.

    def play(self, handler, request):
        handler.begin(200, "text/event-stream")
        dialect = Responses if request.path.endswith("/responses") else ChatCompletions
        self._words(handler, dialect.reasoning, self.reasoning)
        self._words(handler, dialect.text, self.text)
        while self.gate and not self.gate.is_set():
            handler.pause(0.02)
        self._words(handler, dialect.text, self.rest)
        if self.finish is None:
            return
        said = f"{self.reasoning} {self.text}{self.rest}"
        counted = len(json.dumps(request.body[dialect.TURNS]).split()), len(said.split())
        dialect.end(handler, self.finish, counted if self.usage is True else self.usage)

    def _words(self, handler, as_event, text):
        for word in re.findall(r"\s*\S+|\s+", text):
            handler.event(as_event(word))
            if self.delay:
                handler.pause(self.delay)


class ChatCompletions:
    TURNS = "messages"

    @staticmethod
    def text(word):
        return {"choices": [{"delta": {"content": word}}]}

    @staticmethod
    def reasoning(word):
        return {"choices": [{"delta": {"reasoning_content": word}}]}

    @staticmethod
    def end(handler, finish, usage):
        handler.event({"choices": [{"delta": {}, "finish_reason": finish}]})
        if usage:
            counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
            handler.event({"choices": [], "usage": counts})
        handler.wfile.write(b"data: [DONE]\n\n")


class Responses:
    TURNS = "input"

    @staticmethod
    def text(word):
        return {"type": "response.output_text.delta", "delta": word}

    @staticmethod
    def reasoning(word):
        return {"type": "response.reasoning_summary_text.delta", "delta": word}

    @staticmethod
    def end(handler, finish, usage):
        why = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(finish)
        response = {
            "incomplete_details": why and {"reason": why},
            "usage": {"input_tokens": usage[0], "output_tokens": usage[1]} if usage else None,
        }
        handler.event({"type": "response.incomplete" if why else "response.completed", "response": response})


def hangs(after=""):
    """Says this much, then nothing, until the client hangs up."""
    return Says(after, gate=threading.Event())


@dataclass
class Raw:
    """Any status, headers and bytes."""

    status: int
    body: bytes | dict = b""
    headers: dict = field(default_factory=dict)
    content_type: str = "application/json"

    def play(self, handler, request):
        handler.begin(self.status, self.content_type, self.headers)
        handler.wfile.write(self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode())


def refuses(status, message="No.", **headers):
    return Raw(status, {"error": {"message": message}}, {k.replace("_", "-"): v for k, v in headers.items()})


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        provider = self.server.provider
        provider.list_requests.append(Received(self.path, self._headers(), {}))
        (provider.list_response or Raw(200, {"data": provider.models})).play(self, None)

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Received(self.path, self._headers(), body)
        try:
            self.server.provider.response_to(request).play(self, request)
        except OSError:
            request.hung_up.set()

    def begin(self, status, content_type, headers=None):
        self.send_response(status)
        for name, value in {"content-type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def event(self, content):
        self.wfile.write(f"data: {json.dumps(content)}\n\n".encode())

    def pause(self, seconds):
        # The client sends nothing more, so a readable socket is a closed one.
        if select.select([self.connection], [], [], seconds)[0] or self.server.provider.closed:
            raise ConnectionResetError

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


class Provider:
    """`paid` costs $1 for 1,000 input tokens and $2 for 1,000 output tokens. The others list no price."""

    def __init__(self):
        self.models = [{"id": name} for name in ["alpha", "beta", "gamma", "delta"]]
        self.models.append({"id": "paid", "pricing": {"prompt": "0.001", "completion": "0.002"}})
        self.list_response = None
        self.list_requests = []
        self.requests = []
        self.default = lambda request: Says(f"Answer number {len(self.requests)}.")
        self.closed = False
        self._scripts = defaultdict(deque)
        self._lock = threading.Lock()
        self._server = Server(("127.0.0.1", 0), Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def script(self, model, *responses):
        """The next calls to this model get these responses, and later ones the default."""
        self._scripts[model].extend(responses)

    def response_to(self, request):
        with self._lock:
            self.requests.append(request)
            script = self._scripts[request.body.get("model")]
            return script.popleft() if script else self.default(request)

    def requests_to(self, model):
        return [request for request in self.requests if request.body.get("model") == model]

    def close(self):
        self.closed = True
        self._server.shutdown()
        self._server.server_close()
