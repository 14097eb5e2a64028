"""Real TLS and a real CONNECT tunnel, both to servers that the test starts on loopback."""

import asyncio
import select
import socket
import socketserver
import ssl
import threading
from ipaddress import ip_address

import pytest

from providers.calling import outbound
from providers.catalogue.discovery import list_models
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.vendors import VENDORS
from tests.support.certificates import self_signed

HOST = "models.test"


@pytest.fixture
def certificate(tmp_path):
    outbound.tls_context.cache_clear()
    yield self_signed(tmp_path / "own.pem", HOST)
    outbound.tls_context.cache_clear()


@pytest.fixture
def tls_port(provider, certificate, monkeypatch):
    async def loopback(host):
        return [ip_address("127.0.0.1")]

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server, accept = provider._server, provider._server.get_request

    def accept_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    server.get_request = accept_tls
    monkeypatch.setattr(outbound, "resolve", loopback)
    return server.server_port


def listed(url):
    return [model.id for model in asyncio.run(list_models(Endpoint(VENDORS["custom"], "openai", url)))]


def test_a_private_authority_is_trusted_only_once_the_operator_names_it(settings, tls_port, certificate):
    with pytest.raises(ProviderError, match="certificate is not trusted"):
        listed(f"https://{HOST}:{tls_port}/v1")

    settings.CA_BUNDLE = certificate
    outbound.tls_context.cache_clear()

    assert "alpha" in listed(f"https://{HOST}:{tls_port}/v1")
    with pytest.raises(ProviderError, match="certificate is not trusted"):
        listed(f"https://another.test:{tls_port}/v1")


def test_https_to_a_plain_server_is_a_wrong_address(provider):
    with pytest.raises(ProviderError) as raised:
        listed(provider.url.replace("http", "https"))

    assert raised.value.kind == Failure.WRONG_ADDRESS


def test_the_proxy_tunnels_the_call_and_the_environments_is_ignored(
    settings, tls_port, certificate, monkeypatch
):
    asked = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.request.recv(4096).split(b"\r\n")[0])
            with socket.create_connection(("127.0.0.1", tls_port)) as upstream:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {self.request: upstream, upstream: self.request}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    async def no_dns(host):
        raise OSError

    monkeypatch.setattr(outbound, "resolve", no_dns)
    settings.CA_BUNDLE = certificate
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            monkeypatch.setenv("HTTPS_PROXY", url := f"http://127.0.0.1:{proxy.server_address[1]}")
            with pytest.raises(ProviderError, match="not found"):
                listed(f"https://{HOST}/v1")
            settings.PROXY = url

            assert "alpha" in listed(f"https://{HOST}/v1")
        finally:
            proxy.shutdown()

    assert asked == [f"CONNECT {HOST}:443 HTTP/1.1".encode()]
