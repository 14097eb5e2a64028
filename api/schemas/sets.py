from typing import Any

from pydantic import Field

from api.schemas.base import (
    Count,
    Dollars,
    Exact,
    Input,
    Listed,
    Many,
    Model,
    NamedBytes,
    Number,
    Output,
    Polled,
    Reply,
    Text,
)


class EntryInput(Input):
    model: Model
    system_prompt: Text = ""
    """In place of the set's."""
    temperature: Number = None
    effort: Text = ""


class Budget(Input):
    budget_usd: Number = None
    """For the set in all, with its judge. 2 by default, and at most 50."""


class GradeInput(Budget):
    judge_model: Model
    rubric: Text = ""
    judge_rows: Count = None
    """How many prompts it reads, drawn at random. 500 by default."""


class SetInput(GradeInput):
    models: Many[EntryInput]
    """From one to eight. The first is the baseline."""
    prompts: Exact = ""
    """Lines, CSV or JSON Lines."""
    file: NamedBytes | None = None
    """In place of `prompts`. It may be Excel too. Compress a large one with gzip."""
    judge_model: Model = ""
    title: Text = ""
    format: Text = ""
    """`lines`, `paragraphs`, `csv`, `headerless`, `jsonl` or `yaml`. By default it is worked out."""
    roles: dict[Text, Text] = Field({}, max_length=1000)
    """The part that a column plays, such as `{"Body": "context"}`. The others are worked out."""
    template: Text = ""
    """Builds each prompt from the columns, as in `Translate {{text}}`."""
    match: Text = ""
    numbering: Text = ""
    """What a number means as the answer to a question with options: `0`, `1` or `text`."""
    check: Text = ""
    check_text: Text = ""
    skip_unreadable: bool = False
    confirmed: bool = False
    """You have read the doubts in `questions` about how the file was read, and it was read rightly."""
    system_prompt: Text = ""
    max_tokens: Count = None
    repeats: Count = None
    margin: Count = None
    start: bool = False
    """Without it, the set is a draft. If it cannot start, nothing is made."""


class ListedSet(Listed):
    prompts: int


class Entry(Output):
    model: str | None
    name: str
    answers: int
    correct: int
    cut_off: int
    failed: int
    accuracy: float | None
    """On the prompts that have a right answer. Rates are from 0 to 1."""
    pass_rate: float | None
    """On those that a judge or you marked as pass or fail."""
    win_rate: float | None
    low: float | None
    high: float | None
    cost_usd: Dollars


class SetJudge(Output):
    model: str | None
    judged: int
    consistent: int
    checked: int
    agreed: int


class Lane(Output):
    name: str
    done: int
    total: int
    failed: int
    waiting: str
    """Why it is waiting, if it is."""


class PromptSet(Polled):
    title: str
    status: str
    """`draft`, `running`, `paused` or `finished`."""
    pause_reason: str | None
    pause_detail: str | None
    questions: list[str]
    """It cannot start until `roles`, `numbering` or `confirmed` answers these."""
    prompts: int
    open_prompts: int
    """Those that have no right answer, and so need a judge or you."""
    winner: str | None
    headline: str | None
    entries: list[Entry]
    judge: SetJudge | None
    progress: list[Lane]
    """While it runs: for each model, or for the judge."""
    budget_usd: Dollars
    cost_usd: Dollars


class SetAnswer(Reply):
    model: str | None
    result: str | None
    """`correct`, `wrong`, `won`, `lost`, `tie` or `all bad`."""


class Line(Output):
    number: int
    key: str
    """The same for the same prompt in any set."""
    prompt: str
    expected: str
    open: bool
    """It has no right answer, and so needs a judge or you."""
    scores: dict[str, Any]
    """From 0 to 1, by entry. Empty while the prompt is blind."""
    answers: list[SetAnswer]
