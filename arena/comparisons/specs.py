import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from arena.limits import MAX_PROMPT_CHARACTERS, MAX_SAMPLES, MAX_STOP_CHARACTERS, MAX_SYSTEM_CHARACTERS
from arena.models import MAX_COLUMNS, MIN_COLUMNS
from common.specs import Checks
from judging.checks import MAX_CHARACTERS, BadCheck, Check, read_schema
from providers.catalogue.choices import Choice
from providers.prompts import MAX_SEED, MAX_STOPS, check_tuning

UNSENDABLE = "The schema holds a number or a character that cannot be sent."


@dataclass(frozen=True)
class ColumnSpec:
    """It is checked as part of its arena."""

    model: Choice
    temperature: Decimal | None = None
    effort: str = ""
    system_prompt: str = ""
    json_mode: bool = False
    schema: str = ""  # Asks for JSON too.
    seed: int | None = None
    stop: Sequence[str] = ()

    @classmethod
    def of(cls, model: Choice, settings: dict[str, Any]) -> Self:
        """From a row's `own_settings`."""
        if "temperature" in settings:
            settings = settings | {"temperature": Decimal(str(settings["temperature"]))}
        return cls(model, **settings)

    @property
    def settings(self) -> dict[str, Any]:
        """As a row holds them."""
        temperature = None if self.temperature is None else float(self.temperature)
        given = {name: value for name, value in vars(self).items() if name != "model"}
        return given | {"temperature": temperature, "stop": list(self.stop)}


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
                _check_column(checks, f"columns.{index}", column)

    @property
    def line_up(self) -> list[tuple[Choice, dict[str, Any]]]:
        return [(each.model, each.settings) for each in self.columns]


@dataclass(frozen=True)
class CheckSpec:
    """With no kind, there is no check."""

    kind: str = ""
    text: str = ""

    def __post_init__(self) -> None:
        with Checks() as checks:
            checks.text("check_text", self.text, MAX_CHARACTERS)
            if self.text and not self.kind:
                checks.fail("check", "required", "Choose the kind of check, or clear the text below.")
            try:
                if self.kind and not checks.faults:
                    Check(self.kind, self.text).validate()
            except BadCheck as fault:
                checks.fail("check_text", "bad_check", str(fault))


@dataclass(frozen=True)
class RerunSpec:
    prompt: str
    arena: ArenaSpec
    system_prompt: str  # The chat's.
    samples: int
    check: CheckSpec

    def __post_init__(self) -> None:
        with Checks() as checks:
            checks.text("prompt", self.prompt, MAX_PROMPT_CHARACTERS, required=True)
            checks.text("chat_system_prompt", self.system_prompt, MAX_SYSTEM_CHARACTERS)
            check_samples(checks, self.samples)
            if not self.arena.columns:
                checks.fail("columns", "column_count", "Pick at least two models.")


def check_samples(checks: Checks, samples: int) -> None:
    if not 1 <= samples <= MAX_SAMPLES:
        checks.fail("samples", "sample_count", f"Ask for 1 to {MAX_SAMPLES} samples.")


def _check_column(checks: Checks, path: str, column: ColumnSpec) -> None:
    check_tuning(checks, path, column.temperature, column.effort)
    checks.text(f"{path}.system_prompt", column.system_prompt, MAX_SYSTEM_CHARACTERS)
    checks.number(f"{path}.seed", column.seed, 0, MAX_SEED)
    if len(column.stop) > MAX_STOPS:
        checks.fail(f"{path}.stop", "too_many_stops", f"Give at most {MAX_STOPS} stop sequences.")
    for sequence in column.stop[:MAX_STOPS]:
        checks.text(f"{path}.stop", sequence, MAX_STOP_CHARACTERS)
    checks.text(f"{path}.schema", column.schema, MAX_CHARACTERS)
    if 0 < len(column.schema) <= MAX_CHARACTERS and (fault := _fault_in(column.schema)):
        checks.fail(f"{path}.schema", "bad_schema", fault)


def _fault_in(schema: str) -> str:
    try:
        sent = json.dumps(read_schema(schema), ensure_ascii=False, allow_nan=False).encode()
    except BadCheck as fault:
        return str(fault)
    except ValueError:
        return UNSENDABLE
    return UNSENDABLE if b"\\u0000" in sent.replace(b"\\\\", b"") else ""
