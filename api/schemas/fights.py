from typing import Any
from uuid import UUID

from api.schemas.base import Count, Dollars, Input, Listed, Many, Model, Number, Output, Polled, Reply, Text


class FighterInput(Input):
    model: Text
    """Written as `connection/model`, or `me` to take the seat yourself."""
    name: Text = ""
    position: Text = ""
    """What it argues. Left blank, it takes a side itself."""
    persona: Text = ""
    temperature: Number = None
    effort: Text = ""
    """`low`, `medium` or `high`."""
    max_tokens: Count = None


class FightInput(Input):
    topic: Text
    fighters: Many[FighterInput]
    """From 2 to 12."""
    mode: Text = ""
    """`duel`, `refereed`, `free-for-all`, `hot-seat`, `relay` or `tournament`."""
    max_rounds: Count = None
    budget_usd: Number = None
    """5 by default, and at most 50. It covers the ledger, the judges and the memo too."""
    max_minutes: Number = None
    length: Text = ""
    """Of the speeches: `brief`, `normal` or `long`."""
    referee_model: Model = ""
    ledger_model: Model = ""
    judge_model: Many[Text] = []
    """Up to five judges, for a verdict at the end."""
    criteria: Text = ""
    memo: bool = False
    """End with a verdict and a memo. Judges and a writer that are not named are chosen for you."""
    memo_model: Model = ""
    files: Many[UUID] = []
    """The ids of uploaded files, which become its exhibits."""
    notes: Many[UUID] = []
    start: bool = False
    """Without it, the fight is a draft. If it cannot start, nothing is made."""


class Question(Input):
    question: Text


class Speech(Input):
    text: Text
    round: Count = None
    """The round that it was written for. If your turn is in another, the answer is 409."""


class MoreRounds(Input):
    rounds: int
    question: Text = ""


class Branching(Input):
    round: int
    """The last round to copy."""


class PanelInput(Input):
    model: Many[Text]
    """From one to five judges."""
    criteria: Text = ""


class Writer(Input):
    model: Model = ""


class ListedFight(Listed):
    mode: str
    status: str


class Fighter(Output):
    name: str
    model: str | None
    human: bool
    position: str
    side: str | None
    spoke: bool


class Turn(Reply):
    round: int
    fighter: str
    phase: str
    model: str | None
    quotes: list[dict[str, Any]]
    notes: list[str]


class Judge(Output):
    model: str | None
    winner: str | None
    vote: str
    explanation: str | None


class Verdict(Output):
    status: str
    winner: str | None
    agreement: str | None
    cost_usd: Dollars
    judges: list[Judge]


class MemoLine(Output):
    fighter: str | None
    text: str
    quote: str
    turn: dict[str, Any] | None
    exhibit: int | None
    struck: bool


class Memo(Output):
    question: str
    winner: str | None
    position: str | None
    strength: str
    """`firm`, `leaning` or `none`."""
    reasons: list[MemoLine]
    conceded: list[MemoLine]
    unanswered: list[MemoLine]
    would_change: list[MemoLine]
    check_next: list[MemoLine]
    cost_usd: Dollars


class WrittenMemo(Memo):
    markdown: str


class Claim(Output):
    fighter: str
    gist: str
    standing: str
    moves: list[dict[str, Any]]


class Ledger(Output):
    model: str | None
    rounds_read: int
    partial: bool
    cost_usd: Dollars
    claims: list[Claim]


class Work(Output):
    kind: str
    """`fight`, `ledger`, `panel`, `memo` or `sides`."""
    status: str
    reason: str | None
    detail: str | None
    """Why it paused or ended, in a sentence."""


class Fight(Polled):
    topic: str
    mode: str
    max_rounds: int
    status: str
    """`draft`, `queued`, `running`, `paused` or `finished`. Its judges and its memo come after `finished`."""
    stop_reason: str | None
    pause_reason: str | None
    budget_usd: Dollars
    cost_usd: Dollars
    blind: bool
    winner: str | None
    """The referee's."""
    fighters: list[Fighter]
    exhibits: list[dict[str, Any]]
    turns: list[Turn]
    cards: list[dict[str, Any]]
    verdict: Verdict | None
    memo: Memo | None
    ledger: Ledger | None
    runs: list[Work]
    """The fight and all that was asked for with it or after it, oldest first. Only its owner gets them."""
