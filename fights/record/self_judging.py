"""Finds the cards on which a model scored its own words, which models tend to favour."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import F

from fights.models import Card, Fight, Reading
from fights.record.queries import speeches
from providers.catalogue.identity import is_same_model


def self_judged_cards(fights: Iterable[Fight]) -> set[Card]:
    """It goes by the models that were called, since a fighter's or the referee's can be changed."""
    refereed = [fight for fight in fights if fight.rules.has_referee]
    attempts = speeches().filter(turn__fight__in=refereed)
    first_spoke: dict[int, dict[str, int]] = defaultdict(dict)
    for fighter_id, model_id, number in attempts.order_by("-turn__round").values_list(
        "turn__fighter", "reply__model_id", "turn__round"
    ):
        first_spoke[fighter_id][model_id] = number
    readings = Reading.objects.filter(
        card__fight__in=refereed, card__first_score__isnull=False, marks__isnull=False, set_aside=False
    )
    return {
        reading.card
        for reading in readings.select_related("card").annotate(judge=F("reply__model_id"))
        for fighter_id in (reading.card.first_id, reading.card.second_id)
        for model_id, number in first_spoke[fighter_id].items()
        if number <= reading.card.round and is_same_model(model_id, reading.judge)
    }


def self_judged_fights(fights: Iterable[Fight]) -> set[UUID]:
    """Those in which such a card was a deciding one."""
    return {card.fight_id for card in self_judged_cards(fights) if card.deciding}
