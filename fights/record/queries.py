from django.db.models import Prefetch, QuerySet

from fights.models import Attempt, Card, Fight, Reading


def attempts_of(fight: Fight) -> QuerySet[Attempt]:
    attempts = Attempt.objects.filter(turn__fight=fight).select_related("turn__fighter", "reply")
    return attempts.defer("reply__prompt").order_by("turn__round", "turn__fighter__seat", "pk")


def cards_of(fight: Fight) -> QuerySet[Card]:
    readings = Reading.objects.select_related("reply").defer("reply__prompt")
    return fight.cards.select_related("first", "second", "winner").prefetch_related(
        Prefetch("readings", readings)
    )
