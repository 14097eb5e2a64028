"""Making and changing a fight that has not started."""

from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.utils.crypto import salted_hmac

from accounts.models import User
from accounts.storage import check_quota
from common.refusals import Conflict
from common.versions import require_version, version_of
from fights.models import Fight, Fighter, Referee
from fights.public import keywords, publishing
from fights.record.stances import latest_sides
from fights.setup import proposals
from fights.setup.memo_cast import with_memo_cast
from fights.setup.options import OPTIONS
from fights.setup.specs import NAMES, FightSpec
from fights.setup.suggestions import neutral_referee
from providers.catalogue.choices import Choice
from providers.models import NamesModel
from streams import commands
from streams.models import Room, Run


@transaction.atomic
def create_draft(owner: User, spec: FightSpec, fight_id: UUID | None = None) -> Fight:
    fight = _blank_fight(owner)
    fight.pk = fight_id or fight.pk
    return _fill(fight, spec)


def save_draft(owner: User, spec: FightSpec, name: str) -> Fight:
    """Saving under one name again changes the same draft, until that has started."""
    fight_id = UUID(bytes=salted_hmac("draft", f"{owner.pk} {name}").digest()[:16], version=4)
    try:
        return create_draft(owner, spec, fight_id)
    except IntegrityError:
        if not (earlier := Fight.objects.filter(pk=fight_id).first()):
            raise
    is_draft = earlier.run.status == Run.Status.DRAFT
    return edit_draft(earlier, spec) if is_draft else save_draft(owner, spec, str(fight_id))


def edit_draft(fight: Fight, spec: FightSpec, opened: str = "") -> Fight:
    with commands.locked(fight.run):
        require_draft(fight)
        proposals.stop(fight)
        require_version(opened, draft_version(fight), "This draft", fight.get_absolute_url())
        fight.fighters.all().delete()
        Referee.objects.filter(fight=fight).delete()
        keywords.index(_fill(fight, spec))
        publishing.review_draft(fight)
        return fight


def draft_version(fight: Fight) -> str:
    """Read afresh. Every edit makes the fighters anew, and only proposed sides come without one."""
    return version_of(*Fighter.objects.filter(fight=fight).order_by("pk").values_list("pk", "position"))


def require_draft(fight: Fight) -> None:
    if fight.run.status != Run.Status.DRAFT:
        raise Conflict(
            "already_started",
            "This fight has started, so it cannot be edited. Copy it into a new one instead.",
        )


def create_rematch(fight: Fight) -> Fight:
    """Each name keeps its part and gets the next fighter's model, with the tuning that suits that model."""
    with commands.locked(fight.run):
        if waiting := fight.rematches.filter(run__status=Run.Status.DRAFT).first():
            return waiting
        rematch = copy_terms(fight, rematch_of=fight)
        fighters = list(fight.fighters.all())
        # In a bracket, a position that a fighter took was for one match only.
        sides = {} if fight.rules.needs_verdicts else latest_sides(fighters)
        # "Me" or a person's own name would be wrong on a model.
        names_move = any(each.is_human and each.name not in NAMES for each in fighters)
        for part, player in zip(fighters, fighters[1:] + fighters[:1], strict=True):
            fields = {name: getattr(part, name) for name in ["seat", "persona"]}
            fields["position"] = sides.get(part, part.position)
            fields |= {name: getattr(player, name) for name in ["temperature", "effort", "max_tokens"]}
            fields["name"] = player.name if names_move else part.name
            _cast(Fighter(fight=rematch, **fields), player)
        if fight.rules.has_referee:
            _cast(Referee(fight=rematch), fight.referee)
        return rematch


def copy_terms(fight: Fight, **own: Any) -> Fight:
    """For a rematch or a branch: a draft with every choice of the set-up but the fighters and the referee."""
    copy = _blank_fight(fight.owner)
    copy.topic, copy.mode, copy.max_rounds = fight.topic, fight.mode, fight.max_rounds
    for name, value in own.items():
        setattr(copy, name, value)
    _save(copy, fight.run.budget_nanos, fight.run.max_seconds)
    for option in OPTIONS:
        option.write(copy, option.read(fight))
    return copy


def _blank_fight(owner: User) -> Fight:
    room = Room.objects.create(owner=owner)
    return Fight(owner=owner, room=room, run=Run.objects.create(room=room, owner=owner, kind="fight"))


def _fill(fight: Fight, spec: FightSpec) -> Fight:
    spec = with_memo_cast(fight.owner, spec)
    fight.topic, fight.mode, fight.max_rounds = spec.topic, spec.rules.slug, spec.rounds
    _save(fight, spec.budget_nanos, spec.max_seconds)
    for seat, fighter in enumerate(spec.lineup):
        fields = {name: value for name, value in vars(fighter).items() if name != "model"}
        _cast(Fighter(fight=fight, seat=seat, **fields), fighter.model)
    if spec.rules.has_referee:
        fighting = [fighter.model for fighter in spec.fighters if isinstance(fighter.model, Choice)]
        referee = spec.referee_model or neutral_referee(fight.owner, fighting) or fighting[0]
        _cast(Referee(fight=fight), referee)
    for option in OPTIONS:
        option.write(fight, getattr(spec, option.name))
    return fight


def _save(fight: Fight, budget_nanos: int, max_seconds: int) -> None:
    fight.run.budget_nanos, fight.run.max_seconds = budget_nanos, max_seconds
    fight.run.save(update_fields=["budget_nanos", "max_seconds"])
    fight.save(update_fields=None if fight._state.adding else ["topic", "mode", "max_rounds"])


def _cast(row: Fighter | Referee, model: NamesModel) -> None:
    row.use_model(model)
    row.save()
    check_quota(row.fight.owner_id, row.fight, row)
