"""Every test here runs on the fake resolver and transport, so no address is ever really called."""

import asyncio

import httpx
import pytest

from providers.calling import outbound
from providers.calling.addresses import AddressRefused, clean_base_url
from providers.endpoints import Request
from providers.errors import Failure, ProviderError
from tests.providers.conftest import PUBLIC

pytestmark = pytest.mark.usefixtures("internet")

PRIVATE = "127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 "
PRIVATE += "::1 fd12::1 ::ffff:10.0.0.1 ::ffff:100.64.0.1"
NEVER = (
    "169.254.169.254 ::ffff:169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fe80::1 "
    "0.0.0.0 :: 224.0.0.1 255.255.255.255 198.18.0.1 240.0.0.1 ff02::1 fec0::1 "
    "64:ff9b::a00:1 2002:a00:1:: 2001:0:a00:1:: ::10.0.0.1 2001:db8::1"
)
PROXY = "http://proxy.example:3128"


@pytest.fixture
def service(settings):
    settings.PERSONAL = False
    return settings


def call(url="https://models.example/v1/models"):
    """The failure's kind, or None."""

    async def send():
        async with outbound.send(Request(url, {"x-api-key": "k"}), silence_seconds=1):
            pass

    try:
        return asyncio.run(send())
    except ProviderError as error:
        assert error.rejected  # noqa: PT017
        return error.kind


@pytest.mark.parametrize("address", [*PRIVATE.split(), *NEVER.split()])
def test_a_service_calls_no_name_that_leads_off_the_public_internet(service, internet, address):
    internet.names["models.example"] = [address]

    assert call() == Failure.REFUSED_ADDRESS
    assert internet.requests == []


@pytest.mark.parametrize("address", NEVER.split())
def test_reserved_addresses_stay_refused_on_a_personal_site_and_when_listed(settings, internet, address):
    settings.PERSONAL, settings.PRIVATE_ENDPOINTS = True, ["https://models.example"]
    internet.names["models.example"] = [address]

    assert call() == Failure.REFUSED_ADDRESS
    assert internet.requests == []


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_personal_site_calls_its_own_network_even_over_http(settings, internet, address):
    settings.PERSONAL, internet.names["models.example"] = True, [address]

    assert call("http://models.example/v1") is None


def test_one_private_address_among_public_ones_refuses_the_name(service, internet):
    internet.names["models.example"] = [PUBLIC, "10.0.0.1"]

    assert call() == Failure.REFUSED_ADDRESS
    assert internet.requests == []


def test_the_operator_allows_an_exact_origin_and_no_other(service, internet):
    service.PRIVATE_ENDPOINTS, internet.names["gpu.lan"] = ["http://gpu.lan:8000"], ["10.0.0.7"]

    assert call("http://gpu.lan:8000/v1") is None
    for url in ["http://gpu.lan:8001/v1", "https://gpu.lan:8000/v1", "http://10.0.0.7:8000/v1"]:
        assert call(url) == Failure.REFUSED_ADDRESS


def test_a_key_never_crosses_the_internet_in_the_clear():
    assert call("http://models.example/v1") == Failure.REFUSED_ADDRESS


def test_the_checked_address_is_the_one_called_and_tls_still_checks_the_name(service, internet):
    assert call() is None

    [request] = internet.requests
    assert internet.lookups == ["models.example"]
    assert request.connected_to == PUBLIC
    assert request.headers["host"] == request.extensions["sni_hostname"] == "models.example"


def test_a_name_that_turns_private_later_is_refused_then(service, internet):
    assert call() is None
    internet.names["models.example"] = ["127.0.0.1"]

    assert call() == Failure.REFUSED_ADDRESS
    assert len(internet.requests) == 1


def test_the_next_address_is_tried_when_one_does_not_connect(internet):
    def only_ipv4(request):
        if ":" in request.connected_to:
            raise httpx.ConnectError("No route")
        return 200, {}

    internet.names["models.example"], internet.answer = ["2606:2800::1", PUBLIC], only_ipv4

    assert call() is None
    assert [request.connected_to for request in internet.requests] == ["2606:2800::1", PUBLIC]


def test_a_redirect_is_not_followed(internet):
    internet.answer = lambda request: (307, b"", {"location": "https://elsewhere.example/"})

    assert call() == Failure.WRONG_ADDRESS
    assert len(internet.requests) == 1


def test_a_missing_name_is_a_wrong_address_unless_it_is_a_vendors(internet):
    internet.names = {"models.example": [], "api.openai.com": []}

    assert call() == Failure.WRONG_ADDRESS
    assert call("https://api.openai.com/v1/models") == Failure.UNREACHABLE


def test_the_proxy_carries_public_calls_by_name_and_private_ones_go_direct(settings, internet):
    settings.PROXY, internet.names["gpu.lan"] = PROXY, ["10.0.0.7"]

    call()
    call("http://gpu.lan/v1")

    assert [(each.proxy, each.connected_to) for each in internet.requests] == [
        (PROXY, "models.example"),
        (None, "10.0.0.7"),
    ]


def test_a_services_proxy_is_no_way_round_the_guard(service, internet):
    service.PROXY = PROXY
    internet.names = {"inside.example": ["10.0.0.1"], "only-the-proxy-knows": [], "api.openai.com": []}

    assert call("https://inside.example/") == Failure.REFUSED_ADDRESS
    assert call("https://only-the-proxy-knows/") == Failure.WRONG_ADDRESS
    assert internet.requests == []
    assert call("https://api.openai.com/v1/models") is None


@pytest.mark.parametrize(
    "url",
    [
        *[
            "",
            "ftp://a.example",
            "file:///etc/passwd",
            "https://",
            "https://a.example:0",
            "https://a b.example",
        ],
        *[
            "https://a.example:99999",
            "https://u:p@a.example",
            "https://a.example/?k=1",
            "https://a.example/#x",
        ],
        *["http://a.example", "https://10.0.0.1", "https://[::1]", "https://[::1", "https://a.example/\0"],
    ],
)
def test_a_services_form_refuses_a_bad_base_url(service, url):
    with pytest.raises(AddressRefused):
        clean_base_url(url)
