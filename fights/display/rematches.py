"""A fight and its side-swapped rematch, read together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from fights.display.lineup import Member, lineup_of, referee_of
from fights.models import Fight, Fighter
from fights.public.votes import tally
from fights.record.progress import final_card
from fights.record.self_judging import self_judged_fights
from providers.models import UsesModel
from streams.models import Run
from streams.viewers import OWNER, Viewer


@dataclass(frozen=True)
class Leg:
    fight: Fight
    fighters: list[Fighter]
    lineup: list[Member]
    by_referee: Fighter | None
    by_votes: Fighter | None

    @property
    def changed_referee(self) -> bool:
        return self.fight.rules.has_referee and len(referee_of(self.fight, OWNER).stints) > 1


@dataclass(frozen=True)
class Finding:
    judge: str
    kind: str  # One of model, position and unclear.
    winner: Fighter | None = None


@dataclass(frozen=True)
class Pair:
    legs: tuple[Leg, Leg]

    @property
    def is_over(self) -> bool:
        return all(leg.fight.run.status == Run.Status.FINISHED for leg in self.legs)

    @cached_property
    def self_judged(self) -> set[UUID]:
        return self_judged_fights(leg.fight for leg in self.legs)

    @property
    def is_like_for_like(self) -> bool:
        """False if more than the sides differ: by an edit, a question, more rounds or another model."""
        first, second = self.legs
        models = [_tuned_model(each) for each in first.fighters]
        return (
            _terms(first) == _terms(second)
            and [_tuned_model(each) for each in second.fighters] == models[1:] + models[:1]
            and not any(each.substituted for each in first.fighters + second.fighters)
            and not any(leg.changed_referee for leg in self.legs)
        )

    @property
    def findings(self) -> list[Finding]:
        first, second = self.legs
        by_votes = self._finding("The votes", first.by_votes, second.by_votes)
        if not first.fight.rules.has_referee:
            return [by_votes]
        return [self._finding("The referee", first.by_referee, second.by_referee), by_votes]

    def _finding(self, judge: str, first: Fighter | None, second: Fighter | None) -> Finding:
        if first and second:
            same_position = first.seat == second.seat
            # Where every fighter is one model, its winning twice says nothing.
            models = {_model(each) for each in self.legs[0].fighters}
            same_model = _model(first) == _model(second) and len(models) > 1
            if same_position != same_model:
                return Finding(judge, "position" if same_position else "model", first)
        return Finding(judge, "unclear")


def pair_of(fight: Fight, viewer: Viewer) -> Pair | None:
    return next(pairs_of(fight, viewer), None)


def pairs_of(fight: Fight, viewer: Viewer) -> Iterator[Pair]:
    """With each of its rematches, the newest first, and then with the fight that it is a rematch of."""
    fights = Fight.objects.known_to(viewer).select_related("run")
    for rematch in fights.filter(rematch_of=fight).order_by("-created_at"):
        yield Pair((_leg(fight, viewer), _leg(rematch, viewer)))
    if fight.rematch_of_id and (original := fights.filter(pk=fight.rematch_of_id).first()):
        yield Pair((_leg(original, viewer), _leg(fight, viewer)))


def _leg(fight: Fight, viewer: Viewer) -> Leg:
    most, next_most, *_ = sorted(tally(fight).options, key=lambda option: -option.votes)
    by_votes = most.fighter if most.votes > next_most.votes else None
    card = final_card(fight)  # Not the fight's winner, which a tie-break or a walkover may have made.
    lineup = lineup_of(fight, viewer)
    return Leg(fight, list(fight.fighters.all()), lineup, card.winner if card else None, by_votes)


def _terms(leg: Leg) -> list[object]:
    parts = [
        (each.position if leg.fight.rules.needs_verdicts else member.side, each.persona)
        for each, member in zip(leg.fighters, leg.lineup, strict=True)
    ]
    referee = _model(leg.fight.referee) if leg.fight.rules.has_referee else None
    fight = leg.fight
    exhibits = list(fight.exhibits.values_list("file__content", "excerpt"))
    pressed = fight.questions.exclude(fighter=None).exists() and fight.pk  # It changed the order of speakers.
    heard = list(fight.questions.filter(round__lte=fight.latest_round()).values_list("round", "text"))
    return [
        fight.topic,
        fight.mode,
        fight.max_rounds,
        fight.length,
        fight.criteria,
        parts,
        referee,
        exhibits,
        pressed,
        heard,
    ]


def _tuned_model(fighter: Fighter) -> tuple[object, ...]:
    return *_model(fighter), fighter.temperature, fighter.effort, fighter.max_tokens


def _model(member: UsesModel) -> tuple[str, str]:
    """Not its public name, which two models may share."""
    return member.vendor, member.model_id
