"""Whom a paused fight is waiting for."""

from dataclasses import dataclass, replace

from django.urls import reverse

from fights.models import Attempt, Card, Fight, Fighter, Reading, Referee
from fights.record.progress import progress_of
from providers import errors
from providers.catalogue.choices import resolve_or_none
from providers.catalogue.corrections import correction_url
from streams.models import Reply


@dataclass(frozen=True)
class Failure:
    member: Fighter | Referee
    error: str
    ends_fight: bool  # If it goes on without this member.
    is_too_long: bool

    @property
    def context_length_url(self) -> str:
        """A transcript is cut to fit only a context whose length is known, and known rightly."""
        fight = self.member.fight
        model = resolve_or_none(fight.owner, self.member.model) if self.is_too_long else None
        return correction_url(model, fight.get_absolute_url()) if model and model.is_correctable else ""

    @property
    def change_url(self) -> str:
        return reverse("fights:change_model", args=self._url_arguments)

    @property
    def drop_url(self) -> str:
        return reverse("fights:drop", args=self._url_arguments)

    @property
    def _url_arguments(self) -> list[object]:
        return [self.member.fight_id, *([self.member.seat] if isinstance(self.member, Fighter) else [])]


def failures_of(fight: Fight) -> list[Failure]:
    """Those still in the fight whose last call failed, and a referee whose verdict is still needed."""
    number, cast = fight.latest_round(), fight.cast()
    progress = progress_of(fight, list(fight.fighters.all()))
    failures: dict[Fighter | Referee, Failure] = {}
    for member, reply in _last_replies(fight, number):
        if has_failed(reply) and member in cast:
            left = progress.left | ({member.seat: number} if isinstance(member, Fighter) else {})
            is_needed = isinstance(member, Referee) and fight.rules.needs_verdicts
            can_go_on = fight.rules.can_go_on(replace(progress, left=left), number) and not is_needed
            failures[member] = Failure(
                member,
                reply.error,
                ends_fight=not can_go_on,
                is_too_long=reply.error_kind == errors.Failure.TOO_LONG,
            )
    card = fight.cards.filter(settled=False).exclude(unscored_because="").first()
    if card and fight.referee in cast:
        is_too_long = card.unscored_because == Card.Unscored.PROMPT_CUT
        failures[fight.referee] = Failure(
            fight.referee, no_verdict(card), ends_fight=True, is_too_long=is_too_long
        )
    return list(failures.values())


def has_failed(reply: Reply) -> bool:
    """A speech that was cut before its first word counts, or its fighter would be judged without it."""
    is_cut_speech = reply.purpose == Reply.Purpose.SPEECH and reply.status == Reply.Status.STOPPED
    return reply.status == Reply.Status.FAILED or (is_cut_speech and not reply.text.strip())


def no_verdict(card: Card) -> str:
    return (
        f"{card.first} v {card.second} is unscored: {card.get_unscored_because_display()}. "
        "Nobody advances without a verdict, so pick another referee or try again."
    )


def _last_replies(fight: Fight, number: int) -> list[tuple[Fighter | Referee, Reply]]:
    attempts = Attempt.objects.filter(turn__fight=fight, turn__round=number).order_by("pk")
    by_fighter = {each.turn.fighter: each.reply for each in attempts.select_related("turn__fighter", "reply")}
    readings = Reading.objects.filter(card__fight=fight, card__settled=False, set_aside=False)
    by_reading = {(each.card_id, each.swapped): each.reply for each in readings.select_related("reply")}
    return [*by_fighter.items(), *((fight.referee, reply) for reply in by_reading.values())]
