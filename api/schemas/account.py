from datetime import datetime

from pydantic import BaseModel, Field

from api.schemas.base import Dollars, Input, Output


class Token(Output):
    name: str
    scope: str
    """`read` or `run`."""
    expires_at: datetime | None
    spent_usd: Dollars
    vault_is_open: bool
    """While it is not, models on your own keys answer `vault_locked`."""
    requests_per_minute: int | None
    """Null if this site sets no limit."""


class CallableModel(Output):
    model: str
    """What other routes take."""
    vendor: str
    input_price: str | None
    """Dollars for a million tokens. Null if it is unknown, and then no budget can be kept."""
    output_price: str | None
    context_length: int | None
    max_output: int | None
    vision: bool | None
    tools: bool | None
    reasoning: bool | None
    needs_vault: bool


class WhichMonth(BaseModel):
    month: str = Field("", pattern=r"^(2[0-9]{3}-(0[1-9]|1[0-2]))?$", description="As `2026-03`.")


class Total(Output):
    cost_usd: Dollars
    calls: int
    unpriced_calls: int
    """Their price is unknown, so the cost leaves them out."""


class NamedTotal(Total):
    name: str


class Spend(Total):
    month: str
    monthly_cap_usd: Dollars
    credit_usd: Dollars
    by_connection: list[NamedTotal]
    by_model: list[NamedTotal]


class Sharing(Input):
    update: bool = False
    """Moves a chat's link forward to what the chat holds now."""


class Link(Output):
    url: str
    kind: str
    """`fight`, `chat` or `prompt set`."""
    id: str
    """Of the fight, chat or prompt set."""
    title: str
    shared_at: datetime
