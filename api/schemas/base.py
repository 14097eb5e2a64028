from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from pydantic import AfterValidator, Base64Bytes, BaseModel, BeforeValidator, ConfigDict, Field

from api.constants import MAX_PAGE
from common.text import typed_text

MAX_LIST = 100  # More than any rule takes, and few enough to look each one up.

T = TypeVar("T")


def _as_typed(value: Any) -> Any:
    return typed_text(value).strip() if isinstance(value, str) else "" if value is None else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _blank_as_none(value: Any) -> Any:
    return None if value == "" else value


Text = Annotated[str, BeforeValidator(_as_typed)]
Exact = Annotated[str, AfterValidator(typed_text)]  # Its spaces count.
Many = Annotated[list[T], Field(max_length=MAX_LIST), BeforeValidator(_as_list)]
Number = Annotated[Decimal | None, BeforeValidator(_blank_as_none)]
Count = Annotated[int | None, BeforeValidator(_blank_as_none)]
Model = Annotated[Text, Field(description="Written as `connection/model`.")]
Dollars = Annotated[str | None, Field(description="A decimal string. Null if it is unknown or withheld.")]


class Input(BaseModel):
    # A misspelt `budget_usd` must not become the default budget.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Output(BaseModel):
    """Only describes. The answers are the apps' own exports, to which a later release may add keys."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class NamedBytes(Input):
    name: Text
    data: Base64Bytes


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=MAX_PAGE)
    offset: int = Field(0, ge=0, le=10**9)


class Search(Paging):
    q: Text = Field("", max_length=200, description="Words to look for.")


class Page(Output, Generic[T]):
    count: int
    next: str | None
    """The address of the next page, or null on the last."""
    items: list[T]


class Fault(Output):
    code: str
    """Never changes, so programs can go by it."""
    field: str | None
    """Its path in the request, such as `fighters.1.model`."""
    message: str


class Error(Fault):
    others: list[Fault]
    """Further faults of the same request."""


class Thing(Output):
    id: UUID
    url: str
    """Its page."""


class Listed(Thing):
    title: str
    created_at: datetime


class Polled(Thing):
    format: int
    busy: bool
    """True while a model is at work on it, or is about to be. Poll until it is false."""


class Reply(Output):
    text: str
    reasoning: str
    status: str
    """`queued`, `streaming`, `done`, `stopped`, `interrupted` or `failed`."""
    error: str | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: Dollars
    estimated: bool | None
