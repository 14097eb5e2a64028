"""Takes a card from the first call to the referee until it is settled."""

from fights.models import SPOKEN, Card, Reading, Referee
from fights.verdicts import referee
from streams.commands import queue_reply
from streams.models import Reply, Run


def advance_card(card: Card, judge: Referee, run: Run) -> list[Reply]:
    """Queues the readings that the card still needs, or settles it and returns none."""
    readings = list(card.readings.select_related("reply").defer("reply__prompt"))
    for reading in readings:
        _mark(card, reading)
    marks = {reading.swapped: reading.marks for reading in readings if reading.marks}
    missing = [swapped for swapped in ([False, True] if card.deciding else [False]) if swapped not in marks]
    hopeless = judge.dismissed or any(wasted_tries(readings, swapped) >= referee.TRIES for swapped in missing)
    if missing and not hopeless:
        return [
            Reading.objects.create(card=card, swapped=swapped, reply=queue_reply(run, judge)).reply
            for swapped in missing
        ]
    if not missing:
        card.first_score, card.second_score, leader = referee.combine(list(marks.values()))
        card.winner = (card.first, card.second)[leader] if card.deciding and leader is not None else None
    card.settled = True
    card.save()
    return []


def wasted_tries(readings: list[Reading], swapped: bool) -> int:
    return sum(each.swapped == swapped and has_answered(each.reply) and not each.marks for each in readings)


def has_answered(reply: Reply) -> bool:
    """An empty answer is the referee's own, and so an invalid card rather than a provider's failure."""
    return reply.status in SPOKEN or reply.error_kind == "empty"


def _mark(card: Card, reading: Reading) -> None:
    if reading.marks is None and reading.reply.status in SPOKEN:
        order = -1 if reading.swapped else 1
        if marks := referee.read_marks(reading.reply.text, [card.first.name, card.second.name][::order]):
            reading.marks = marks[::order]
            reading.save(update_fields=["marks"])
