"""What makes a fight's set-up valid, and what a blank stands for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from common.specs import Checks
from fights.exhibits import attaching
from fights.lengths import LENGTHS, NORMAL
from fights.limits import MAX_FIGHTERS, MAX_ROUNDS
from fights.models import Exhibit
from fights.modes import MODES, Mode
from fights.modes.base import SILENT_FIGHTER, Progress
from fights.setup import topics
from fights.setup.human import Human, seating_problem
from fights.verdicts import panels
from providers.catalogue.choices import Choice
from providers.catalogue.required_prices import require_price
from providers.facts import to_nanos
from providers.prompts import MAX_REPLY_TOKENS, check_tuning
from streams.limits import MAX_SECONDS, check_budget

DEFAULT_BUDGET_USD = Decimal(5)
MIN_MINUTES, MAX_MINUTES = Decimal("0.01"), MAX_SECONDS // 60
MAX_TEXT, MAX_NAME, MAX_PERSONA = 20_000, 40, 2000
NAMES = [
    "Red", "Blue", "Green", "Gold", "Violet", "Teal", "Amber", "Rose", "Olive", "Indigo", "Umber", "Slate",
]  # fmt: skip
TOO_FEW_FIGHTERS = "A fight needs at least 2 fighters."
TOO_MANY_FIGHTERS = f"The hard limit is {MAX_FIGHTERS} fighters."


@dataclass(frozen=True)
class FighterSpec:
    """It is checked as part of its fight."""

    model: Choice | Human
    name: str = ""
    position: str = ""
    persona: str = ""
    temperature: Decimal | None = None
    effort: str = ""
    max_tokens: int | None = None

    @property
    def tidy_name(self) -> str:
        return " ".join(self.name.replace("\N{ZERO WIDTH SPACE}", " ").split())

    def check(self, checks: Checks, path: str) -> None:
        if isinstance(self.model, Choice):
            with checks.on(f"{path}.model"):
                require_price(self.model)
        checks.text(f"{path}.name", self.name, MAX_NAME)
        checks.text(f"{path}.position", self.position, MAX_TEXT)
        checks.text(f"{path}.persona", self.persona, MAX_PERSONA)
        check_tuning(checks, path, self.temperature, self.effort)
        checks.number(f"{path}.max_tokens", self.max_tokens, 1, MAX_REPLY_TOKENS)


@dataclass(frozen=True)
class FightSpec:
    topic: str
    fighters: Sequence[FighterSpec]
    mode: str = ""
    max_rounds: int | None = None
    budget_usd: Decimal | None = None
    max_minutes: Decimal | None = None
    referee_model: Choice | None = None
    ledger_model: Choice | None = None
    length: str = NORMAL.slug
    judge_model: Sequence[Choice] = ()
    criteria: str = ""
    memo: bool = False  # Judges and a writer that are not named are then chosen: see `memo_cast`.
    memo_model: Choice | None = None
    exhibits: Sequence[Exhibit] = ()  # Made by `fights.exhibits.attaching`.

    def __post_init__(self) -> None:
        with Checks() as checks:
            checks.text("topic", self.topic, MAX_TEXT, required=True)
            checks.number(
                "max_rounds", self.max_rounds, 1, MAX_ROUNDS, f"The hard limit is {MAX_ROUNDS} rounds."
            )
            check_budget(checks, self.budget_usd)
            too_long = f"The hard limit is {MAX_MINUTES} minutes (1 hour)."
            checks.number("max_minutes", self.max_minutes, MIN_MINUTES, MAX_MINUTES, too_long)
            if self.length not in LENGTHS:
                checks.fail("length", "unknown_choice", f"The lengths are {', '.join(LENGTHS)}.")
            attaching.check_count(checks, len(self.exhibits))
            self._check_fighters(checks)
            self._check_mode(checks)
            for field, model in {"ledger_model": self.ledger_model, "memo_model": self.memo_model}.items():
                if model:
                    with checks.on(field):
                        require_price(model)
            panels.check_panel(checks, "judge_model", self.judge_model, self.criteria)
            if self.judge_model and not panels.can_have_panel(self.rules):
                checks.fail("judge_model", "tournament", panels.NO_TOURNAMENTS)

    @property
    def rules(self) -> Mode:
        return MODES.get(self.mode) or default_mode(len(self.fighters))

    @property
    def rounds(self) -> int:
        return self.max_rounds or self.rules.fair_rounds(len(self.fighters))

    @property
    def budget_nanos(self) -> int:
        return to_nanos(DEFAULT_BUDGET_USD if self.budget_usd is None else self.budget_usd)

    @property
    def max_seconds(self) -> int:
        return math.ceil((self.max_minutes or MAX_MINUTES) * 60)

    @property
    def lineup(self) -> list[FighterSpec]:
        """The fighters with their blanks filled in."""
        names = _named([each.tidy_name for each in self.fighters])
        positions = topics.with_sides(self.topic, [each.position.strip() for each in self.fighters])
        return [
            replace(each, name=name, position=position)
            for each, name, position in zip(self.fighters, names, positions, strict=True)
        ]

    def _check_fighters(self, checks: Checks) -> None:
        taken = {"draw"}
        for seat, fighter in enumerate(self.fighters):
            fighter.check(checks, f"fighters.{seat}")
            if (name := fighter.tidy_name.casefold()) in taken:
                message = "Each fighter needs a name of its own, and none may be “draw”."
                checks.fail(f"fighters.{seat}.name", "name_taken", message)
            elif name:
                taken.add(name)

    def _check_mode(self, checks: Checks) -> None:
        count = len(self.fighters)
        if self.mode and self.mode not in MODES:
            checks.fail("mode", "unknown_choice", f"The modes are {', '.join(MODES)}.")
        elif not 2 <= count <= MAX_FIGHTERS:
            checks.fail("fighters", "fighter_count", TOO_FEW_FIGHTERS if count < 2 else TOO_MANY_FIGHTERS)
        elif problem := count_problem(self.rules, count):
            checks.fail("mode", "fighter_count", problem)
        elif 0 < self.rounds <= MAX_ROUNDS and (problem := rounds_problem(self.rules, count, self.rounds)):
            checks.fail("max_rounds", "silent_fighter" if problem == SILENT_FIGHTER else "max_value", problem)
        if problem := seating_problem(self.rules, [each.model for each in self.fighters]):
            checks.fail("mode", "no_seat", problem)
        if self.referee_model and self.rules.has_referee:
            with checks.on("referee_model"):
                require_price(self.referee_model)


def default_mode(fighter_count: int) -> Mode:
    return MODES["duel" if fighter_count <= 2 else "free-for-all"]


def count_problem(mode: Mode, fighter_count: int) -> str:
    counts = mode.fighter_counts
    if fighter_count in counts:
        return ""
    allowed = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else f"exactly {counts[0]}"
    return f"The mode “{mode.name}” takes {allowed} fighters, and this fight has {fighter_count}."


def rounds_problem(mode: Mode, fighter_count: int, max_rounds: int) -> str:
    total = mode.total_rounds(Progress(fighter_count, max_rounds))
    if total <= MAX_ROUNDS:
        return SILENT_FIGHTER if mode.judges_the_silent(fighter_count, max_rounds) else ""
    stages = total // max_rounds
    return (
        f"{stages} stages of {max_rounds} rounds make {total}, and the hard limit is {MAX_ROUNDS} rounds. "
        f"Choose {MAX_ROUNDS // stages} or fewer."
    )


def _named(names: list[str]) -> list[str]:
    for seat, name in enumerate(names):
        taken = {each.casefold() for each in names}
        names[seat] = name or next(each for each in NAMES[seat:] + NAMES if each.casefold() not in taken)
    return names
