"""What the fight's page shows an owner who has a seat in it, or who has just branched it."""

from typing import Any

from django.urls import reverse

from fights.debate.estimate import estimate
from fights.debate.seat import open_turn
from fights.models import Fight, Fighter
from streams.models import Run


def taking_part(fight: Fight, fighters: list[Fighter]) -> dict[str, Any]:
    run = fight.run
    is_new_branch = fight.branched_at_round and run.status == Run.Status.PAUSED and not run.started_at
    context: dict[str, Any] = {
        "own_seat": next((each for each in fighters if each.is_human), None),
        "your_turn": open_turn(fight),
    }
    if is_new_branch:
        context["changeable"] = _changeable(fight)
        context["rest_of_branch"] = estimate(fight, fight.max_rounds, after_round=fight.latest_round())
    return context


def _changeable(fight: Fight) -> list[tuple[object, str]]:
    def url(*seat: int) -> str:
        return reverse("fights:change_model", args=[fight.pk, *seat], query={"stay_paused": "on"})

    return [(each, url(each.seat) if isinstance(each, Fighter) else url()) for each in fight.cast()]
