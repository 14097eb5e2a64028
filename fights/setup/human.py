"""The owner as a fighter in the set-up. Their turns are in `fights.debate.seat`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fights.modes import MODES, Mode
from providers.catalogue.fields import PricedModelField
from providers.vendors import HUMAN, ME


@dataclass(frozen=True)
class Human:
    """Stands where a fighter's model would."""

    connection_id: None = None
    connection_name: str = ""
    vendor: str = HUMAN
    model_id: str = ""

    def __str__(self) -> str:
        return ME


def is_me(written: object) -> bool:
    return str(written).strip().casefold() == ME


def seating_problem(mode: Mode, models: Sequence[object]) -> str:
    taken = sum(map(is_me, models))
    if taken and not mode.seats_a_human:
        modes = ", ".join(each.name for each in MODES.values() if each.seats_a_human)
        return f"You can take a seat only in these modes: {modes}. Pick one, or give the seat to a model."
    return "You can take only one seat. Give the other to a model." if taken > 1 else ""


class FighterModelField(PricedModelField):
    """Cleans to a Human for `me`."""

    def to_python(self, value: Any) -> Any:
        return Human() if is_me(value) else super().to_python(value)

    def validate(self, value: Any) -> None:
        if not isinstance(value, Human):
            super().validate(value)
