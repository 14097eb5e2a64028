"""A fight's rows, read into what the modes work from."""

from collections.abc import Iterable

from fights.models import Card, Fight, Fighter, Turn
from fights.modes.base import Progress, Scoring, Verdict


def progress_of(fight: Fight, fighters: list[Fighter]) -> Progress:
    left = {each.seat: each.left_in_round for each in fighters if each.left_in_round}
    pressed = dict(fight.questions.exclude(fighter=None).values_list("round", "fighter__seat"))
    progress = Progress(len(fighters), fight.max_rounds, left, pressed=pressed)
    if fight.rules.has_referee:
        note_verdicts(progress, fighters, fight.cards.filter(deciding=True, settled=True))
    return progress


def note_verdicts(progress: Progress, fighters: list[Fighter], cards: Iterable[Card]) -> None:
    seats: dict[int | None, int] = {each.pk: each.seat for each in fighters}
    for card in cards:
        scoring = Scoring(card.round, seats[card.first_id], seats[card.second_id], card.deciding)
        progress.verdicts[scoring] = Verdict(seats.get(card.winner_id), card.scores)


def turn_for(fight: Fight, progress: Progress, number: int, fighter: Fighter) -> Turn:
    """The slot that a fighter is about to speak in."""
    mode, seat = fight.rules, fighter.seat
    part = {"phase": mode.phase(progress, number, seat), "is_last": mode.is_last_turn(progress, number, seat)}
    return Turn.objects.update_or_create(part, fight=fight, round=number, fighter=fighter)[0]


def final_card(fight: Fight) -> Card | None:
    """The referee's verdict on the fight as far as it went."""
    number = fight.rules.final_round(Progress(fight.fighters.count(), fight.max_rounds), fight.latest_round())
    return fight.cards.filter(round=number, deciding=True, settled=True).first()
