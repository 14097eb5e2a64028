from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from ninja import Query, Router

from accounts.models import User
from api.access import ApiRequest
from api.answers import Export, answer, deleted, identity, in_room, page_of, polled
from api.picking import pick, pick_each, pick_if_named
from api.schemas import fights as schemas
from api.schemas.base import Page, Search
from common.refusals import Refusal
from common.specs import Checks
from fights.branching import branches
from fights.debate import controls, seat
from fights.display.json_export import fight_export
from fights.exhibits import attaching
from fights.lengths import NORMAL
from fights.models import Exhibit, Fight
from fights.public import publishing
from fights.record.search import fights_matching
from fights.setup import drafts
from fights.setup.human import Human, is_me
from fights.setup.specs import FighterSpec, FightSpec
from fights.views.access import owned_fight, viewer_of, visible_fight
from files import store
from streams import commands

router = Router(tags=["Fights"])


@router.post("fights", response={201: schemas.Fight})
def create_fight(request: ApiRequest, body: schemas.FightInput) -> HttpResponse:
    """Sets up a fight, and with `start` starts it."""
    exhibits: list[Exhibit] = []
    try:
        _gather_exhibits(request.user, body, exhibits)
        spec = _spec(request.user, body, exhibits)
        with transaction.atomic():
            fight = drafts.create_draft(request.user, spec)
            if body.start:
                controls.start(fight)
    except Refusal:
        store.release(each.file_id for each in exhibits if each.file_id not in body.files)
        raise
    return fight_answer(request, fight, 201)


@router.get("fights", response=Page[schemas.ListedFight])
def list_fights(request: ApiRequest, query: Query[Search]) -> HttpResponse:
    """Your fights, newest first."""

    def show(fight: Fight) -> Export:
        facts = {"title": fight.topic, "mode": fight.mode, "status": fight.run.status}
        return identity(request, fight) | facts | {"created_at": fight.created_at}

    return page_of(request, fights_matching(request.user, query.q), query, show)


@router.get("fights/{uuid:fight_id}", response={200: schemas.Fight, 304: None})
def get_fight(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """The export of a fight that is yours or public. One that is published blind is blind here too."""
    fight = visible_fight(request, fight_id)
    return polled(request, fight.room_id, lambda: _export(request, fight), viewer_of(request, fight))


@router.delete("fights/{uuid:fight_id}", response={204: None})
def delete_fight(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Deletes a fight. 409 while it is running."""
    publishing.delete(owned_fight(request, fight_id))
    return deleted()


@router.post("fights/{uuid:fight_id}/start", response=schemas.Fight)
def start_fight(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Starts a draft."""
    controls.start(fight := owned_fight(request, fight_id))
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/pause", response=schemas.Fight)
def pause_fight(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Pauses it once the speeches under way have ended."""
    fight = owned_fight(request, fight_id)
    commands.pause(fight.run)
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/resume", response=schemas.Fight)
def resume_fight(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Goes on after a pause, and asks again for a turn that failed."""
    controls.resume(fight := owned_fight(request, fight_id))
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/stop", response=schemas.Fight)
def stop_fight(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Stops all the spending: the fight, and any ledger, panel or memo of it."""
    controls.stop_everything(fight := owned_fight(request, fight_id))
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/ask", response=schemas.Fight)
def ask_fighters(request: ApiRequest, fight_id: UUID, body: schemas.Question) -> HttpResponse:
    """Puts a question to the fighters, for the next round."""
    controls.ask(fight := owned_fight(request, fight_id), body.question)
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/speak", response=schemas.Fight)
def speak(request: ApiRequest, fight_id: UUID, body: schemas.Speech) -> HttpResponse:
    """Your own speech, while `pause_reason` is `your_turn`."""
    seat.speak(fight := owned_fight(request, fight_id), body.text, body.round)
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/more", response=schemas.Fight)
def add_rounds(request: ApiRequest, fight_id: UUID, body: schemas.MoreRounds) -> HttpResponse:
    """Gives more rounds to a fight that ran out of them, under the same budget."""
    controls.add_rounds(fight := owned_fight(request, fight_id), body.rounds, body.question)
    return fight_answer(request, fight)


@router.post("fights/{uuid:fight_id}/branch", response={201: schemas.Fight})
def branch_fight(request: ApiRequest, fight_id: UUID, body: schemas.Branching) -> HttpResponse:
    """Makes a paused copy of the rounds up to and including `round`."""
    fight = owned_fight(request, fight_id)
    branches.require_speeches(fight)
    return fight_answer(request, branches.create_branch(fight, body.round), 201)


@router.post("fights/{uuid:fight_id}/rematch", response={201: schemas.Fight})
def create_rematch(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Makes a draft in which the models have changed sides."""
    return fight_answer(request, drafts.create_rematch(owned_fight(request, fight_id)), 201)


def fight_answer(request: ApiRequest, fight: Fight, status: int = 200) -> HttpResponse:
    return answer(_export(request, fight), status)


def _export(request: ApiRequest, fight: Fight) -> Export:
    head = in_room(request, fight, fight.room_id)
    fight = visible_fight(request, fight.pk)
    viewer = viewer_of(request, fight)
    runs = [
        {"kind": run.kind, "status": run.status, "reason": run.reason or None, "detail": run.detail or None}
        for run in (fight.room.runs.order_by("created_at") if viewer.is_owner else [])
    ]
    return head | fight_export(fight, viewer) | {"runs": runs}


def _gather_exhibits(user: User, body: schemas.FightInput, exhibits: list[Exhibit]) -> None:
    """A note is stored as a file at once, so the caller needs those that were made even if one fails."""
    with Checks() as checks:
        attaching.check_count(checks, len(set(body.files)) + len(set(body.notes)))
    exhibits.extend(map(attaching.from_file, store.owned(user, body.files)))
    for note_id in dict.fromkeys(body.notes):
        exhibits.append(attaching.from_note(user, note_id))


def _spec(user: User, body: schemas.FightInput, exhibits: list[Exhibit]) -> FightSpec:
    fighters = []
    for number, each in enumerate(body.fighters):
        model = Human() if is_me(each.model) else pick(user, f"fighters.{number}.model", each.model)
        fighters.append(FighterSpec(model, **each.model_dump(exclude={"model"})))
    return FightSpec(
        topic=body.topic,
        fighters=fighters,
        mode=body.mode,
        max_rounds=body.max_rounds,
        budget_usd=body.budget_usd,
        max_minutes=body.max_minutes,
        length=body.length or NORMAL.slug,
        referee_model=pick_if_named(user, "referee_model", body.referee_model),
        ledger_model=pick_if_named(user, "ledger_model", body.ledger_model),
        judge_model=pick_each(user, "judge_model", body.judge_model),
        criteria=body.criteria,
        memo=body.memo,
        memo_model=pick_if_named(user, "memo_model", body.memo_model),
        exhibits=attaching.in_order(exhibits),
    )
