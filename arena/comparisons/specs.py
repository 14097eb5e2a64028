from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from arena.limits import MAX_SYSTEM_CHARACTERS
from arena.models import MAX_COLUMNS, MIN_COLUMNS
from common.specs import Checks
from providers.catalogue.choices import Choice
from providers.prompts import check_tuning


@dataclass(frozen=True)
class ColumnSpec:
    """It is checked as part of its arena."""

    model: Choice
    temperature: Decimal | None = None
    effort: str = ""
    system_prompt: str = ""


@dataclass(frozen=True)
class ArenaSpec:
    """With no columns, a chat leaves the arena."""

    columns: Sequence[ColumnSpec]
    blind: bool = False
    threads: bool = False

    def __post_init__(self) -> None:
        with Checks() as checks:
            if self.columns and not MIN_COLUMNS <= len(self.columns) <= MAX_COLUMNS:
                checks.fail("columns", "column_count", f"Pick {MIN_COLUMNS} to {MAX_COLUMNS} models.")
            for index, column in enumerate(self.columns[:MAX_COLUMNS]):
                check_tuning(checks, f"columns.{index}", column.temperature, column.effort)
                checks.text(f"columns.{index}.system_prompt", column.system_prompt, MAX_SYSTEM_CHARACTERS)
