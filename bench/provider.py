"""A stand-in provider for benchmarks. Every token is stamped with the time at which it was sent.

A model's id says what it streams: `Q-400-50` is 400 tokens at 50 a second, each beginning with Q. They are
laid out as an answer is: reasoning, then headings, paragraphs, lists, code and tables. `Q-400-50-code` is
one block of code, and `Q-1-2-late` waits as long before its first token as between two.
"""

import asyncio
import itertools
import json
import re
import ssl
import sys
import time
from contextlib import suppress

LETTERS = "QWXZ"
STAMP = re.compile(rf"\b[{LETTERS}][0-9a-f]{{5}}\b")
WRAP_MS = 16**5
REASONING_SHARE = 0.1
ROUND_TRIP_SECONDS = 0.04

# Each @ is a token, which also carries the text since the last.
SENTENCE = "@ @ @ @ @, @ @ @ @ @ @ @ @ @. "
CODE = "def @(@, @):\n    @ = @.get(@)\n    if @ > @:\n        return @ + @\n    return [@ for @ in @]\n\n"
ANSWER = "\n\n".join(
    [
        "## @ @ @",
        SENTENCE * 2 + "@ **@ @** @ `@` @ @. " + SENTENCE * 2,
        "- **@ @:** @ @ @ @ @ @ @ @ @ @\n" * 5,
        SENTENCE * 3,
        f"```python\n{CODE * 7}```",
        "| @ | @ | @ |\n|---|---|---|\n" + "| @ | @ @ | @ @ @ |\n" * 6,
        "1. @ @ @ @ @ @ @ @ @ @\n" * 3,
        SENTENCE * 2,
        "",
    ]
)

counts = {"answered": 0}


def now_ms():
    return int(time.monotonic() * 1000)  # One clock for every process of a machine.


def age_ms(stamp, now):
    return (now - int(stamp[1:], 16) + WRAP_MS // 2) % WRAP_MS - WRAP_MS // 2


def layout(count, style):
    """For each token, its field and the text before it."""

    def over_and_over(text, field, opening=""):
        first, *gaps, last = text.split("@")
        return (
            (field, gap) for gap in itertools.chain([opening + first], itertools.cycle([*gaps, last + first]))
        )

    if style == "code":
        return over_and_over(CODE, "content", "```python\n")
    thinking = itertools.islice(over_and_over(SENTENCE, "reasoning_content"), int(count * REASONING_SHARE))
    return itertools.chain(thinking, over_and_over(ANSWER, "content"))


def chunk(content):
    event = f"data: {content if isinstance(content, str) else json.dumps(content)}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


async def answer(reader, writer):
    with suppress(asyncio.IncompleteReadError, OSError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            if head.startswith(b"GET"):
                listed = json.dumps({"data": [], **counts}).encode()
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(listed), listed))
                continue
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            writer.write(
                b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
            )
            await stream(writer, json.loads(body)["model"])
            counts["answered"] += 1
    writer.close()


async def stream(writer, model):
    letter, count, rate, style = [*model.split("-"), ""][:4]
    common = {"id": "chatcmpl-bench", "object": "chat.completion.chunk", "created": 0, "model": model}
    began, stamp = time.monotonic() + (style == "late") / int(rate), 0
    for number, (field, gap) in zip(range(int(count)), layout(int(count), style), strict=False):
        await asyncio.sleep(began + number / int(rate) - time.monotonic())
        if writer.is_closing():
            return
        stamp = max(now_ms(), stamp + 1)  # Distinct, so that each can be counted once.
        delta = {field: f"{gap}{letter}{stamp % WRAP_MS:05x}"}
        writer.write(chunk(common | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}))
    usage = {"prompt_tokens": 20, "completion_tokens": int(count)}
    writer.write(
        chunk(common | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage})
    )
    writer.write(chunk("[DONE]") + b"0\r\n\r\n")


async def far_away(port, reader, writer):
    """Passes bytes to the port and back, half a round trip late."""

    async def relay(source, sink):
        loop = asyncio.get_running_loop()
        with suppress(OSError):
            while data := await source.read(65536):
                loop.call_later(ROUND_TRIP_SECONDS / 2, sink.write, data)
        loop.call_later(ROUND_TRIP_SECONDS, sink.close)

    await asyncio.sleep(ROUND_TRIP_SECONDS)  # TCP's own handshake.
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(relay(reader, far_writer), relay(far_reader, writer))


async def serve(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    plain = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    secure = await asyncio.start_server(answer, "127.0.0.1", 0, ssl=context)
    far = await asyncio.start_server(lambda *ends: far_away(port_of(secure), *ends), "127.0.0.1", 0)
    print(port_of(plain), port_of(far), flush=True)
    await plain.serve_forever()


def port_of(server):
    return server.sockets[0].getsockname()[1]


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
