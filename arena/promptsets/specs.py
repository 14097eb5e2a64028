from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from arena.limits import MAX_SYSTEM_CHARACTERS, MAX_TITLE
from arena.promptsets import parsing
from common.refusals import Invalid
from common.specs import Checks
from providers.catalogue.choices import Choice, require_price
from providers.facts import to_nanos
from providers.prompts import MAX_REPLY_TOKENS
from streams.limits import check_budget

MIN_MODELS, MAX_FIRST_MODELS, MAX_MODELS = 2, 4, 8
DEFAULT_BUDGET_USD = Decimal(2)
MAX_BYTES = 2 * 1024 * 1024
TOO_LARGE = "The prompts may come to 2 MB in all."
FORMATS = {
    "": "Work it out",
    parsing.LINES: "A prompt a line",
    parsing.TABLE: "CSV",
    parsing.JSON: "JSON Lines",
}


@dataclass(frozen=True)
class PromptSetSpec:
    prompts: str
    models: Sequence[Choice]
    format: str = ""
    budget_usd: Decimal | None = None
    title: str = ""
    system_prompt: str = ""
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        with Checks() as checks:
            with checks.on("prompts"):
                self.rows  # noqa: B018 (reading them is the check)
            self._check_models(checks)
            check_budget(checks, self.budget_usd)
            checks.text("title", self.title, MAX_TITLE)
            checks.text("system_prompt", self.system_prompt, MAX_SYSTEM_CHARACTERS)
            checks.number("max_tokens", self.max_tokens, 1, MAX_REPLY_TOKENS)

    @cached_property
    def rows(self) -> list[parsing.Row]:
        if self.format not in FORMATS:
            raise Invalid("unknown_choice", f"The formats are {', '.join(filter(None, FORMATS))}.")
        if not self.prompts.strip():
            raise Invalid("required", "Paste some prompts, or choose a file.")
        if len(self.prompts.encode(errors="replace")) > MAX_BYTES:
            raise Invalid("max_length", TOO_LARGE)
        return parsing.parse(self.prompts, self.format)

    @property
    def budget_nanos(self) -> int:
        return to_nanos(DEFAULT_BUDGET_USD if self.budget_usd is None else self.budget_usd)

    def _check_models(self, checks: Checks) -> None:
        if not MIN_MODELS <= len(self.models) <= MAX_FIRST_MODELS:
            checks.fail("models", "model_count", f"Pick {MIN_MODELS} to {MAX_FIRST_MODELS} models.")
        elif len(set(map(str, self.models))) < len(self.models):
            checks.fail("models", "repeated", "Pick each model once.")
        for index, model in enumerate(self.models):
            with checks.on(f"models.{index}"):
                require_price(model)
