import json
from ipaddress import ip_address
from types import SimpleNamespace

import httpx
import pytest

from providers.calling import outbound
from tests.streams.conftest import start  # noqa: F401 (a fixture)
from tests.support.forms import API_KEY

PUBLIC = "93.184.216.34"


class Internet:
    """Stands in for DNS and for every socket, so that nothing leaves the test process."""

    def __init__(self):
        self.names = {}  # A host that is not here resolves to PUBLIC.
        self.lookups = []
        self.requests = []
        self.answer = lambda request: (200, {"data": []})

    async def resolve(self, host):
        self.lookups.append(host)
        try:
            return [ip_address(host)]
        except ValueError:
            found = self.names.get(host, [PUBLIC])
        if not found:
            raise OSError("No such name")
        return [ip_address(address) for address in found]

    def transport(self, proxy=None):
        def handle(sent):
            request = SimpleNamespace(**vars(sent), content=sent.content)  # The guard reuses the original.
            request.proxy, request.connected_to = proxy, request.url.host
            request.address = (
                f"{request.url.scheme}://{request.headers['host']}{request.url.raw_path.decode()}"
            )
            self.requests.append(request)
            status, body, *headers = self.answer(request)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            return httpx.Response(status, headers=dict(*headers), stream=httpx.ByteStream(content))

        return httpx.MockTransport(handle)


@pytest.fixture
def internet(monkeypatch):
    fake = Internet()
    monkeypatch.setattr(outbound, "resolve", fake.resolve)
    monkeypatch.setattr(outbound, "transport", fake.transport)
    monkeypatch.setattr(outbound, "_last_reached", {})
    return fake


@pytest.fixture
def connect(user, owner, vault, internet):
    """Add a connection through its form, and return it. It reaches only the fake internet."""

    def connect(vendor="custom", **fields):
        defaults = {"vendor": vendor, "api_key": API_KEY, "base_url": "https://models.example/v1"}
        response = owner.post("/providers/new/", defaults | fields)
        assert response.status_code == 302, response.context["form"].errors
        return user.connections.latest("created_at")

    return connect
