"""Which addresses the server may call on a user's behalf."""

import ipaddress
from ipaddress import IPv4Address, IPv6Address, ip_network

import httpx
from django.conf import settings

Address = IPv4Address | IPv6Address

GLOBAL_IPV6 = ip_network("2000::/3")
# These carry an IPv4 address inside them, which may be a private one.
TUNNELS = [ip_network("2002::/16"), ip_network("2001::/32")]
LOCAL_NETWORKS = [
    ip_network(network)
    for network in [
        "127.0.0.0/8",
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "100.64.0.0/10",
        "::1",
        "fc00::/7",
    ]
]
# Cloud metadata services outside the link-local range, which is never allowed in the first place.
METADATA = [
    ip_network(network)
    for network in [
        "100.100.100.200",
        "168.63.129.16",
        "192.0.0.192",
        "fd00:ec2::/32",
        "fd20:ce::254",
        "fd00:c1::/32",
    ]
]


class AddressRefused(ValueError):
    """Its text says why, in words for the user."""


def clean_base_url(typed: str) -> str:
    """Check a URL's form. Where it leads is checked each time that it is called."""
    try:
        url = httpx.URL(typed.strip())
        well_formed = (
            url.scheme in ("http", "https") and url.host and (url.port is None or 0 < url.port < 65536)
        )
    except (httpx.InvalidURL, ValueError):
        well_formed = False
    if not well_formed or any(character.isspace() for character in typed.strip()):
        raise AddressRefused("Enter a whole address, such as https://api.example.com/v1.")
    if url.userinfo or url.query or url.fragment:
        raise AddressRefused("The address may not hold a user name, a password, a ? or a #.")
    try:
        address = ipaddress.ip_address(url.host)
    except ValueError:
        if url.scheme == "http" and not private_allowed(url):
            raise AddressRefused("The address must begin with https://.") from None
    else:
        check_destination(url, address)
    return str(url).rstrip("/?#")


def check_destination(url: httpx.URL, address: Address) -> None:
    address = _unmapped(address)
    if any(address in network for network in METADATA):
        raise AddressRefused("That is a cloud metadata address.")
    if is_local(address):
        if not private_allowed(url):
            raise AddressRefused("That is a private address, and the operator has not allowed it.")
    elif not is_public(address):
        raise AddressRefused("That is a link-local or reserved address.")
    elif url.scheme != "https":
        raise AddressRefused("An address on the internet must begin with https://.")


def is_local(address: Address) -> bool:
    return any(_unmapped(address) in network for network in LOCAL_NETWORKS)


def _unmapped(address: Address) -> Address:
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and (
        address not in GLOBAL_IPV6 or any(address in tunnel for tunnel in TUNNELS)
    ):
        return False
    return address.is_global and not address.is_multicast


def private_allowed(url: httpx.URL) -> bool:
    listed = {_origin(httpx.URL(origin.strip())) for origin in settings.PRIVATE_ENDPOINTS}
    return settings.PERSONAL or _origin(url) in listed


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
