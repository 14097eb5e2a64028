"""Starts a process for each built-in model in use, and streams from it."""

import asyncio
import itertools
import json
import os
import re
import sys
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from providers.builtin.lineup import MODELS, BuiltinModel
from providers.errors import Failure, ProviderError
from providers.events import Event, Finish, Text, Usage, Waiting
from providers.prompts import Prompt

IDLE_SECONDS = 600
SILENCE_SECONDS = 900
QUIET = {"RUST_LOG": "off", "HF_HUB_DISABLE_TELEMETRY": "1"}
SITE_VARIABLES = ("SPARRING_", "SECRET_KEY", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")  # Some hold secrets.
# Models this small loop, or copy out what they were shown. DRY penalises a run of tokens seen before.
AGAINST_ECHOES = {
    "repetition_penalty": 1.12,
    "dry_multiplier": 1.5,
    "dry_base": 1.75,
    "dry_allowed_length": 4,
}

_processes: dict[str, "ModelProcess"] = {}
_call_ids = itertools.count()


async def stream(model_id: str, prompt: Prompt) -> AsyncGenerator[Event, None]:
    model = MODELS[model_id]
    if model_id not in _processes:
        _processes[model_id] = ModelProcess(model)
    process = _processes[model_id]
    call = next(_call_ids)
    messages = process.open(call, _request(prompt))
    try:
        while True:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    message = await messages.get()
            except TimeoutError:
                raise ProviderError(Failure.BUILTIN) from None
            event = _event(model, message)
            yield event
            if isinstance(event, Finish):
                return
    finally:
        process.close(call)


def _request(prompt: Prompt) -> dict[str, Any]:
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    request = {
        "messages": system + [{"role": message.role, "content": message.text} for message in prompt.messages],
        "max_tokens": prompt.max_tokens,
        "temperature": 0.5 if prompt.temperature is None else prompt.temperature,
        "top_p": 0.9,
        "top_k": 40,
    }
    if prompt.stop:
        request["stop_seqs"] = list(prompt.stop)
    if prompt.schema or prompt.json_mode:
        schema = prompt.schema or {"type": "object"}
        return request | {"grammar": json.dumps(schema), "grammar_type": "json_schema"}
    if prompt.begins_with:
        request |= {"grammar": re.escape(prompt.begins_with) + r" [^\n](.|\n)+", "grammar_type": "regex"}
    return request | AGAINST_ECHOES


def _event(model: BuiltinModel, message: dict[str, Any]) -> Event:
    match message:
        case {"text": text}:
            return Text(text)
        case {"usage": [input_tokens, output_tokens]}:
            return Usage(input_tokens, output_tokens)
        case {"finish": reason}:
            return Finish("length" if reason == "length" else "stop")
        case {"downloaded": received}:
            size, fraction = filesizeformat(model.download_bytes), min(received / model.download_bytes, 1)
            return Waiting(
                f"Downloading the model, this once: {filesizeformat(received)} of {size}", fraction
            )
        case {"loading": True}:
            return Waiting("Loading the model into memory")
        case {"ready": True}:
            return Waiting("Reading the prompt")
        case {"fatal": kind}:
            raise ProviderError(Failure(kind), rejected=True)
    error = message["error"]
    raise ProviderError(Failure.TOO_LONG if "length" in error else Failure.BUILTIN, error)


async def _start_guard(pid: int) -> asyncio.subprocess.Process:
    guard = Path(__file__).with_name("guard.py")
    return await asyncio.create_subprocess_exec(
        sys.executable, "-I", "-S", guard, str(pid), stdin=asyncio.subprocess.PIPE, env=_environment()
    )


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(SITE_VARIABLES)}
    network = {"HTTPS_PROXY": settings.PROXY, "SSL_CERT_FILE": settings.CA_BUNDLE}
    return inherited | {name: value for name, value in network.items() if value} | QUIET


class ModelProcess:
    def __init__(self, model: BuiltinModel) -> None:
        self.model = model
        self.calls: dict[int, asyncio.Queue[dict[str, Any]]] = {}
        self.requests: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self.state: dict[str, Any] = {"loading": True}
        self.idle_timer: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(self.run())

    def open(self, call: int, request: dict[str, Any]) -> asyncio.Queue[dict[str, Any]]:
        if self.idle_timer:
            self.idle_timer.cancel()
        self.calls[call] = asyncio.Queue()
        self.calls[call].put_nowait(self.state)
        self.requests.put_nowait({"id": call, "request": request})
        return self.calls[call]

    def close(self, call: int) -> None:
        del self.calls[call]
        self.requests.put_nowait({"id": call})
        if not self.calls:
            # Stop also stops a download.
            delay = 0 if "downloaded" in self.state else IDLE_SECONDS
            self.idle_timer = asyncio.get_running_loop().call_later(delay, self.task.cancel)

    async def run(self) -> None:
        children = []
        try:
            child = await asyncio.create_subprocess_exec(
                *[sys.executable, "-m", "providers.builtin.process", self.model.id],
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                cwd=settings.BASE_DIR,
                env=_environment(),
            )
            children.append(child)
            children.append(await _start_guard(child.pid))
            assert child.stdin
            assert child.stdout
            writing = asyncio.create_task(self.write(child.stdin))
            try:
                await self.read(child.stdout)
            finally:
                writing.cancel()
        finally:
            for child in children:
                with suppress(ProcessLookupError):
                    child.kill()
            del _processes[self.model.id]  # The next call starts afresh, which retries a failed download.
            self.tell_all(self.state if "fatal" in self.state else {"fatal": "builtin"})
            for child in children:
                await child.wait()

    async def write(self, stdin: asyncio.StreamWriter) -> None:
        while True:
            stdin.write(json.dumps(await self.requests.get()).encode() + b"\n")

    async def read(self, stdout: asyncio.StreamReader) -> None:
        async for line in stdout:
            message = json.loads(line)
            if "id" not in message:
                self.state = message
                if "fatal" in message:
                    return
                self.tell_all(message)
            elif message["id"] in self.calls:
                self.calls[message["id"]].put_nowait(message)

    def tell_all(self, message: dict[str, Any]) -> None:
        for messages in self.calls.values():
            messages.put_nowait(message)
