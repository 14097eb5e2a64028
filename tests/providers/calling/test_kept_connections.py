"""Connections that stay open between calls, to a server that the test starts on loopback."""

import asyncio
import json
import re
import socket
import socketserver
import ssl
import threading
import time
from collections import deque
from contextlib import aclosing
from dataclasses import dataclass
from ipaddress import ip_address
from itertools import pairwise

import pytest

from providers.calling import client, outbound, transport
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.events import Text
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt
from providers.vendors import VENDORS
from streams.engine import worker
from tests.support.certificates import self_signed
from tests.support.waiting import wait_until
from vault.secret import Secret

HEAD = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\nset-cookie: user=first\r\n\r\n"


def chunk(event):
    data = f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(data), data)


WORD = chunk({"choices": [{"delta": {"content": "Hello"}}]})
LAST = chunk({"choices": [{"delta": {}, "finish_reason": "stop"}]}) + chunk("[DONE]")
WHOLE = HEAD + WORD + LAST + b"0\r\n\r\n"


@dataclass
class Then:
    sent: bytes = WHOLE
    closes: bool = False
    later: bytes = b""


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        server = self.server
        server.connections.append(self.connection)
        try:
            while head := b"".join(iter(lambda: self.rfile.readline().removeprefix(b"\r\n"), b"")).decode():
                self.rfile.read(int(re.search(r"(?i)content-length: (\d+)", head)[1]))
                server.heads.append(head.lower())
                step = server.script.popleft() if server.script else Then()
                self.wfile.write(step.sent)
                if step.later:
                    time.sleep(0.1)
                    self.wfile.write(step.later)
                if step.closes:
                    break
        finally:
            server.closed += 1


@pytest.fixture
def server(monkeypatch):
    async def loopback(host):
        return [ip_address("127.0.0.1")]

    monkeypatch.setattr(outbound, "resolve", loopback)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as started:
        started.daemon_threads, started.block_on_close = True, False
        started.handle_error = lambda *_: None
        started.connections, started.heads, started.script, started.closed = [], [], deque(), 0
        started.scheme = "http"
        threading.Thread(target=started.serve_forever, args=[0.02], daemon=True).start()
        yield started
        started.shutdown()
        on_the_workers_loop(outbound.close_connections())


@pytest.fixture(params=["http", "https"])
def either(request, server, settings, tmp_path):
    if request.param == "https":
        settings.CA_BUNDLE = self_signed(tmp_path / "own.pem", "one.test", "two.test")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(settings.CA_BUNDLE)
        server.socket, server.scheme = context.wrap_socket(server.socket, server_side=True), "https"
    outbound.tls_context.cache_clear()
    yield server
    outbound.tls_context.cache_clear()


def on_the_workers_loop(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, worker.event_loop()).result(30)


async def hear(server, host="one.test", key=None, heard=None, *, stops=False):
    url = f"{server.scheme}://{host}:{server.server_address[1]}/v1"
    endpoint, heard = Endpoint(VENDORS["custom"], "openai", url, key and Secret(key)), heard or [""]
    async with aclosing(
        client.stream(endpoint, ModelFacts("m"), Prompt((Message("user", "Hi"),), 9))
    ) as events:
        async for event in events:
            if isinstance(event, Text):
                heard.append(event.text)
                if stops:
                    break
    return "".join(heard)


def ask(*args, **kwargs):
    return on_the_workers_loop(hear(*args, **kwargs))


def test_calls_share_a_connection_and_nothing_else(either):
    assert [ask(either, key="first-key"), ask(either)] == ["Hello", "Hello"]

    assert len(either.connections) == 1
    assert "first-key" in either.heads[0]
    assert not re.search("first|cookie|authorization", either.heads[1])


def test_two_names_of_one_address_share_no_connection(either):
    for host in ["one.test", "two.test", "one.test", "two.test"]:
        ask(either, host)

    assert len(either.connections) == 2


def test_a_kept_connection_is_no_way_past_the_guard(server, settings):
    ask(server)
    settings.PERSONAL = False

    with pytest.raises(ProviderError) as raised:
        ask(server)

    assert (raised.value.kind, len(server.heads)) == (Failure.REFUSED_ADDRESS, 1)


def test_a_connection_is_kept_though_dns_shuffles_its_answers(server, monkeypatch):
    addresses = deque(map(ip_address, ["127.0.0.2", "127.0.0.1"]))

    async def shuffled(host):
        addresses.rotate()
        return list(addresses)

    monkeypatch.setattr(outbound, "resolve", shuffled)
    tried, send_to = [], outbound.GuardedTransport._send_to
    monkeypatch.setattr(
        outbound.GuardedTransport,
        "_send_to",
        lambda self, to, *rest: tried.append(str(to)) or send_to(self, to, *rest),
    )

    ask(server)
    ask(server)

    assert tried == ["127.0.0.1", "127.0.0.1"]


def test_a_connection_that_its_server_has_just_closed_is_passed_over(either):
    async def close_it_then_ask():  # With no turn of the loop in between.
        either.connections[0].shutdown(socket.SHUT_RDWR)
        return await hear(either)

    ask(either)

    assert on_the_workers_loop(close_it_then_ask()) == "Hello"
    assert (len(either.connections), len(either.heads)) == (2, 2)


def test_a_request_that_was_read_is_never_sent_again(either):
    either.script.extend([Then(), Then(b"", closes=True)])
    ask(either)

    with pytest.raises(ProviderError) as raised:
        ask(either)

    assert (raised.value.kind, raised.value.rejected, len(either.heads)) == (Failure.CUT_OFF, False, 2)


def test_stopping_closes_the_connection(either):
    either.script.append(Then(HEAD + WORD))

    assert ask(either, stops=True) == "Hello"
    assert wait_until(lambda: either.closed) == 1


def test_what_came_with_a_break_is_kept(either):
    either.script.extend([Then(HEAD + WORD, closes=True), Then(HEAD + WORD + LAST, closes=True)])

    with pytest.raises(ProviderError):
        ask(either, heard=(heard := [""]))

    assert ("".join(heard), ask(either)) == ("Hello", "Hello")


def test_an_answer_ends_at_its_last_event_though_its_response_does_not(server):
    server.script.append(Then(HEAD + WORD + LAST))

    assert [ask(server), ask(server)] == ["Hello", "Hello"]
    assert len(server.connections) == 2


def test_a_stream_that_is_read_in_batches_is_whole_and_leaves_its_connection_fit(either, monkeypatch):
    monkeypatch.setattr(transport, "MANY_STREAMS", 0)
    monkeypatch.setattr(transport, "PROMPT_READS", 0)
    either.script.append(Then(HEAD + WORD * 20_000 + LAST + b"0\r\n\r\n"))

    assert [ask(either), ask(either)] == ["Hello" * 20_000, "Hello"]
    assert len(either.connections) == 1


def test_an_answer_is_whole_if_its_server_closes_between_two_batches(either, monkeypatch):
    for name, value in {"MANY_STREAMS": 0, "PROMPT_READS": 0, "READS_A_SECOND": 1}.items():
        monkeypatch.setattr(transport, name, value)
    either.script.append(Then(HEAD + WORD, later=WORD + LAST + b"0\r\n\r\n", closes=True))

    assert ask(either) == "HelloHello"


@pytest.mark.parametrize("kilobytes", [1100, 2600, 4000])
def test_a_large_answer_is_whole_if_its_server_closes_while_the_loop_is_busy(either, kilobytes):
    async def hear_late():
        asyncio.get_running_loop().call_later(0.08, time.sleep, 0.3)
        return await hear(either)

    text = chunk({"choices": [{"delta": {"content": "x" * 1000}}]}) * kilobytes
    either.script.append(Then(HEAD + WORD, later=text + LAST + b"0\r\n\r\n", closes=True))

    assert on_the_workers_loop(hear_late()).count("x") == 1000 * kilobytes


def test_a_flood_of_text_is_taken_a_piece_at_a_time(either):
    async def words_between_turns():
        hearing, counts = asyncio.create_task(hear(either, heard=(heard := [""]))), [0]
        while not hearing.done():
            await asyncio.sleep(0)
            counts.append(len(heard))
        assert hearing.result() == "Hello" * 20_000
        return max(after - before for before, after in pairwise(counts))

    either.script.append(Then(HEAD + WORD * 20_000 + LAST + b"0\r\n\r\n"))

    assert on_the_workers_loop(words_between_turns()) < 2_500


def test_an_answer_without_a_body_is_garbled(server):
    server.script.append(Then(b"HTTP/1.1 204 No Content\r\n\r\n"))

    with pytest.raises(ProviderError) as raised:
        ask(server)

    assert raised.value.kind == Failure.GARBLED
