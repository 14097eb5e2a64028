"""What the fight's page shows an owner who has a seat in it, or who has just branched it."""

from typing import Any

from django.urls import reverse

from fights.debate.estimate import estimate
from fights.debate.seat import open_turn
from fights.models import Fight, Fighter
from fights.orders import roles_and_models


def taking_part(fight: Fight, fighters: list[Fighter]) -> dict[str, Any]:
    context: dict[str, Any] = {
        "own_seat": next((each for each in fighters if each.is_human), None),
        "your_turn": open_turn(fight),
    }
    if fight.is_new_branch:
        context["changeable"] = _changeable(fight)
        context["rest_of_branch"] = estimate(fight, fight.max_rounds, after_round=fight.latest_round())
    return context


def _changeable(fight: Fight) -> list[tuple[str, str, str]]:
    """Each one's name, its model, and where that is changed."""

    def url(*seat: int) -> str:
        return reverse("fights:change_model", args=[fight.pk, *seat], query={"stay_paused": "on"})

    cast = [
        (str(each), each.model, url(each.seat) if isinstance(each, Fighter) else url())
        for each in fight.cast()
    ]
    return cast + [
        (role, row.model, reverse("fights:change_ordered_model", args=[fight.pk, number]))
        for number, (role, row) in enumerate(roles_and_models(fight), 1)
    ]
