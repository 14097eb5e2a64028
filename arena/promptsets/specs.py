from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from arena.limits import MAX_SAMPLES, MAX_SYSTEM_CHARACTERS, MAX_TITLE
from arena.promptsets.reading import uploads
from arena.promptsets.reading.layouts import Layout, placeholders
from arena.promptsets.reading.names import ASSERTIONS
from arena.promptsets.reading.records import MAX_ROWS, Table
from arena.promptsets.reading.rows import Reading, read_rows
from arena.promptsets.reading.uploads import Upload
from common.refusals import Invalid
from common.specs import Checks
from providers.catalogue.choices import Choice
from providers.catalogue.required_prices import require_price
from providers.facts import to_nanos
from providers.prompts import MAX_REPLY_TOKENS, check_tuning
from streams.limits import check_budget

MAX_MODELS = 8
DEFAULT_BUDGET_USD = Decimal(2)
DEFAULT_MARGIN, MAX_MARGIN = 5, 50
JUDGED_ROWS = 500
MAX_RUBRIC = 4000
REPEATED = "Pick each model once, or give its entries different settings."


@dataclass(frozen=True)
class EntrySpec:
    """A model, and how its requests differ from the others'. It is checked as part of its set."""

    model: Choice
    system_prompt: str = ""
    temperature: Decimal | None = None
    effort: str = ""

    def check(self, checks: Checks, path: str) -> None:
        with checks.on(path):
            require_price(self.model)
        checks.text(f"{path}.system_prompt", self.system_prompt, MAX_SYSTEM_CHARACTERS)
        check_tuning(checks, path, self.temperature, self.effort)

    @property
    def identity(self) -> tuple[str, str, float | None, str]:
        temperature = None if self.temperature is None else float(self.temperature)
        return str(self.model), self.system_prompt, temperature, self.effort


@dataclass(frozen=True)
class JudgeSpec:
    model: Choice
    rubric: str = ""
    rows: int = JUDGED_ROWS  # How many it reads, drawn at random.

    def __post_init__(self) -> None:
        with Checks() as checks:
            with checks.on("judge_model"):
                require_price(self.model)
            checks.text("rubric", self.rubric, MAX_RUBRIC)
            checks.number("judge_rows", self.rows, 1, MAX_ROWS)


@dataclass(frozen=True)
class SettingsSpec:
    system_prompt: str = ""
    max_tokens: int | None = None
    repeats: int = 1
    margin: int = DEFAULT_MARGIN

    def __post_init__(self) -> None:
        with Checks() as checks:
            checks.text("system_prompt", self.system_prompt, MAX_SYSTEM_CHARACTERS)
            checks.number("max_tokens", self.max_tokens, 1, MAX_REPLY_TOKENS)
            checks.number("repeats", self.repeats, 1, MAX_SAMPLES)
            checks.number("margin", self.margin, 0, MAX_MARGIN)


@dataclass(frozen=True)
class PromptSetSpec:
    prompts: str | Upload
    models: Sequence[EntrySpec]  # The first is the baseline.
    format: str = ""
    layout: Layout = field(default_factory=Layout)
    settings: SettingsSpec = field(default_factory=SettingsSpec)
    judge: JudgeSpec | None = None
    budget_usd: Decimal | None = None
    title: str = ""

    def __post_init__(self) -> None:
        with Checks() as checks:
            try:
                self._require_judge(self.reading)
            except Invalid as fault:
                fault.field = fault.field or "prompts"
                checks.faults += [fault, *fault.others]
            if not 1 <= len(self.models) <= MAX_MODELS:
                checks.fail("models", "model_count", f"Pick 1 to {MAX_MODELS} models.")
            elif len({entry.identity for entry in self.models}) < len(self.models):
                checks.fail("models", "repeated", REPEATED)
            for index, entry in enumerate(self.models[:MAX_MODELS]):
                entry.check(checks, f"models.{index}")
            check_budget(checks, self.budget_usd)
            checks.text("title", self.title, MAX_TITLE)

    @cached_property
    def table(self) -> Table:
        known = placeholders(self.layout.template)
        if isinstance(self.prompts, Upload):
            return uploads.read_file(self.prompts, self.format, known)
        if not self.prompts.strip():
            raise Invalid("required", "Paste some prompts, or choose a file.")
        if len(self.prompts.encode(errors="replace")) > uploads.MAX_BYTES:
            raise Invalid("max_length", uploads.TOO_LARGE)
        return uploads.read_text(self.prompts, self.format, known)

    @cached_property
    def reading(self) -> Reading:
        return read_rows(self.table, self.layout)

    @property
    def budget_nanos(self) -> int:
        return to_nanos(DEFAULT_BUDGET_USD if self.budget_usd is None else self.budget_usd)

    def _require_judge(self, reading: Reading) -> None:
        is_promptfoos = any(map(ASSERTIONS.fullmatch, self.table.columns))
        if not self.judge and is_promptfoos and any(row.rubric for row in reading.rows):
            message = "This set has “llm-rubric” checks, which need a judge. Pick one."
            raise Invalid("required", message, field="judge_model")
