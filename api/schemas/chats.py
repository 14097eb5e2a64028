from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field

from api.schemas.base import (
    Count,
    Dollars,
    Exact,
    Input,
    Many,
    Model,
    NamedBytes,
    Number,
    Output,
    Polled,
    Reply,
    Text,
    Thing,
)


class Message(Input):
    prompt: Text
    files: Many[UUID] = []
    """The ids of uploaded files."""
    notes: Many[UUID] = []
    images: Many[NamedBytes] = []
    samples: int = 1
    """In the arena: how many answers each column gives, up to 20."""
    check: Text = ""
    """In the arena: what each answer is held to. `json`, `schema`, `pattern` or `exact`."""
    check_text: Text = ""
    budget_usd: Number = None
    """For all the answers to this prompt, and at most 50. With it, each model's price must be known."""


class Opening(Message):
    title: Text = ""
    system_prompt: Text | None = None
    """Left out, it is the default in your Settings."""
    temperature: Number = None
    effort: Text = ""
    max_tokens: Count = None
    use_notes: bool = False
    """Send the passages of your notes that match each prompt."""


class ChatInput(Opening):
    model: Model


class ColumnInput(Input):
    model: Model
    system_prompt: Text = ""
    temperature: Number = None
    effort: Text = ""
    json_mode: bool = False
    json_schema: Text = Field("", alias="schema")
    """A JSON Schema, as text, for the answer to fit."""
    seed: Count = None
    stop: Many[Exact] = []


class ComparisonInput(Opening):
    columns: Many[ColumnInput]
    """From two to four."""
    blind: bool = False
    """Shuffles the columns, and withholds their models until you promote one or judge them."""
    threads: bool = False
    """Each column keeps its own thread when more is sent to the chat."""


class OneColumn(Input):
    column: UUID


class Merging(Input):
    model: Model
    column: Many[UUID] = []
    """By default, all that have text."""


class Judging(Input):
    verdict: Text
    """`tie` or `all_bad`. To pick a winner, promote its column."""


class Column(Reply):
    id: UUID
    model: str | None
    notes: list[str]
    """Such as why it failed, or that it was cut at its token limit."""
    merged_from: list[UUID]


class ChatMessage(Output):
    role: str
    text: str


class ListedChat(Thing):
    title: str
    updated_at: datetime


class Chat(Polled):
    title: str
    model: str | None
    messages: list[ChatMessage]
    comparison: dict[str, Any] | None
    """What the open comparison last asked."""
    columns: list[Column]
    cost_usd: Dollars
    """Of the whole chat."""


class ListedComparison(Thing):
    chat_id: UUID
    """Follow-ups, Stop, retries, merges and promotion are commands to its chat."""
    prompt: str
    verdict: str | None
    """`winner`, `tie` or `all_bad`."""
    created_at: datetime


class Comparison(ListedComparison, Polled):
    winner: UUID | None
    """The id of the column that was promoted."""
    columns: list[Column]
