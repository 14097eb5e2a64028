from dataclasses import dataclass, field
from typing import Any

from providers.vendors import Vendor
from vault.secret import Secret

SILENCE_SECONDS = 120
TOTAL_SECONDS = 900


@dataclass(frozen=True)
class Endpoint:
    """A connection with its key opened. It lives for one attempt at one call."""

    vendor: Vendor
    dialect: str
    base_url: str
    key: Secret | None = None
    silence_seconds: float = SILENCE_SECONDS
    total_seconds: float = TOTAL_SECONDS
    extra_headers: dict[str, Secret] = field(default_factory=dict, repr=False)

    @property
    def secrets(self) -> list[Secret]:
        return [*filter(None, [self.key]), *self.extra_headers.values()]

    def url(self, template: str) -> str:
        """Fill in one of the vendor's addresses. `{root}` is the base URL without its /v1."""
        return template.format(base=self.base_url, root=self.base_url.removesuffix("/v1"))


@dataclass(frozen=True)
class Request:
    url: str
    headers: dict[str, str] = field(repr=False)
    json: dict[str, Any] | None = field(default=None, repr=False)
