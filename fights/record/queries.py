from django.db.models import Prefetch, QuerySet

from fights.models import SPOKEN, Attempt, Card, Fight, Reading


def attempts_of(fight: Fight) -> QuerySet[Attempt]:
    attempts = Attempt.objects.filter(turn__fight=fight).select_related("turn__fighter", "reply")
    return attempts.defer("reply__prompt").order_by("turn__round", "turn__fighter__seat", "pk")


def speeches() -> QuerySet[Attempt]:
    """The attempts in which a fighter had its say. A turn that was stopped at once holds no words."""
    return Attempt.objects.filter(reply__status__in=SPOKEN, reply__text__regex=r"\S")


def cards_of(fight: Fight) -> QuerySet[Card]:
    readings = Reading.objects.select_related("reply").defer("reply__prompt")
    return fight.cards.select_related("first", "second", "winner").prefetch_related(
        Prefetch("readings", readings)
    )
