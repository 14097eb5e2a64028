"""Downloads and runs one built-in model. Requests come on stdin and events leave on stdout, as JSON lines.

It is a process of its own so that a crash cannot take the site down, and its memory returns when it ends.
"""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

from providers.builtin.lineup import FILES, MODELS, BuiltinModel

PROGRESS_SECONDS = 0.25


class ModelServer:
    def __init__(self, model: BuiltinModel) -> None:
        self.model = model
        self.runner: Any = None
        self.ready = threading.Event()
        self.wanted: set[int] = set()
        self.sending = threading.Lock()
        self.writing = threading.Lock()
        # The libraries print to stdout, so the protocol gets a descriptor of its own.
        self.output = os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def serve(self) -> None:
        threading.Thread(target=self.load, daemon=True).start()
        for line in sys.stdin:
            message = json.loads(line)
            if "request" in message:
                self.wanted.add(message["id"])
                threading.Thread(
                    target=self.answer, args=[message["id"], message["request"]], daemon=True
                ).start()
            else:
                self.wanted.discard(message["id"])

    def emit(self, **event: Any) -> None:
        with self.writing:
            print(json.dumps(event), file=self.output, flush=True)

    def load(self) -> None:
        try:
            folder = self.download()
        except Exception:
            self.emit(fatal="download")
            return
        self.emit(loading=True)
        try:
            import mistralrs

            # Its own downloader ignores private certificate authorities, so it is given a folder.
            weights: Any = mistralrs.Which.Plain(model_id=str(folder), dtype=mistralrs.ModelDType.F32)
            self.runner = mistralrs.Runner(
                weights, in_situ_quant=self.model.quantisation, token_source="none"
            )
        except BaseException:  # A Rust panic is not an Exception.
            self.emit(fatal="builtin")
            return
        self.emit(ready=True)
        self.ready.set()

    def download(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from tqdm import tqdm

        cached = [try_to_load_from_cache(self.model.repository, name) for name in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        emit, received, reported_at = self.emit, 0.0, 0.0

        class Progress(tqdm):
            def update(self, n: float | None = 1) -> None:
                nonlocal received, reported_at
                received += n or 0
                if time.monotonic() - reported_at > PROGRESS_SECONDS:
                    reported_at = time.monotonic()
                    emit(downloaded=received)

        emit(downloaded=0)
        paths = [hf_hub_download(self.model.repository, name, tqdm_class=Progress) for name in FILES]
        return Path(paths[0]).parent

    def answer(self, call: int, request: dict[str, Any]) -> None:
        self.ready.wait()
        try:
            if call in self.wanted:
                self.generate(call, request)
        except BaseException as error:
            self.emit(id=call, error=str(error))
        self.wanted.discard(call)

    def generate(self, call: int, request: dict[str, Any]) -> None:
        from mistralrs import ChatCompletionRequest

        with self.sending:
            chunks = self.runner.send_chat_completion_request(
                ChatCompletionRequest(model="default", stream=True, **request)
            )
        for chunk in chunks:
            if call not in self.wanted:
                return  # Dropping the stream frees the CPU.
            choice = chunk.choices[0]
            if choice.delta.content:
                self.emit(id=call, text=choice.delta.content)
            if chunk.usage:
                self.emit(id=call, usage=[chunk.usage.prompt_tokens, chunk.usage.completion_tokens])
            if choice.finish_reason:
                self.emit(id=call, finish=choice.finish_reason)
                return
        self.emit(id=call, error="")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose exit closes our stdin.
    if hasattr(os, "nice"):
        os.nice(10)  # Pages and streams come first.
    try:
        ModelServer(MODELS[sys.argv[1]]).serve()
    finally:
        os._exit(0)
