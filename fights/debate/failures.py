"""Whom a paused fight is waiting for."""

from dataclasses import dataclass, replace

from django.urls import reverse

from fights.models import Attempt, Fight, Fighter, Reading, Referee
from fights.record.progress import progress_of
from providers import errors
from providers.catalogue.choices import correction_url, resolve_or_none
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
    """Those still in the fight whose last call failed."""
    number, cast = fight.latest_round(), fight.cast()
    progress = progress_of(fight, list(fight.fighters.all()))
    failures: dict[Fighter | Referee, Failure] = {}
    for member, reply in _last_replies(fight, number):
        if reply.status == Reply.Status.FAILED and member in cast:
            left = progress.left | ({member.seat: number} if isinstance(member, Fighter) else {})
            can_go_on = fight.rules.can_go_on(replace(progress, left=left), number)
            failures[member] = Failure(
                member,
                reply.error,
                ends_fight=not can_go_on,
                is_too_long=reply.error_kind == errors.Failure.TOO_LONG,
            )
    return list(failures.values())


def _last_replies(fight: Fight, number: int) -> list[tuple[Fighter | Referee, Reply]]:
    attempts = Attempt.objects.filter(turn__fight=fight, turn__round=number).order_by("pk")
    by_fighter = {each.turn.fighter: each.reply for each in attempts.select_related("turn__fighter", "reply")}
    readings = Reading.objects.filter(card__fight=fight, card__settled=False).select_related("reply")
    by_reading = {(each.card_id, each.swapped): each.reply for each in readings}
    return [*by_fighter.items(), *((fight.referee, reply) for reply in by_reading.values())]
