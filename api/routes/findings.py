"""What models make of a fight: its verdict, its memo and its ledger."""

from uuid import UUID

from django.http import HttpResponse
from ninja import Router

from api.access import ApiRequest
from api.answers import answer
from api.picking import pick_each, pick_if_named
from api.refusals import Failed
from api.routes.fights import fight_answer
from api.schemas import fights as schemas
from common.http import site_address
from common.refusals import Refusal
from fights.display.history import History
from fights.display.markdown_export import memo_markdown
from fights.display.memo.exports import memo_export
from fights.ledger import actions as ledgers
from fights.ledger.exports import ledger_export
from fights.memos import writing
from fights.verdicts import panels
from fights.verdicts.exports import verdict_export
from fights.views.access import owned_fight, viewer_of, visible_fight

router = Router(tags=["Verdicts, memos and ledgers"])

USUAL_WRITER = schemas.Writer()


@router.post("fights/{uuid:fight_id}/verdict", response={202: schemas.Fight})
def ask_for_verdict(request: ApiRequest, fight_id: UUID, body: schemas.PanelInput) -> HttpResponse:
    """Has a panel judge a finished fight. It costs on top of the fight's budget."""
    fight = owned_fight(request, fight_id)
    panels.begin(fight, panels.PanelSpec(pick_each(request.user, "model", body.model), body.criteria))
    return fight_answer(request, fight, 202)


@router.get("fights/{uuid:fight_id}/verdict", response=schemas.Verdict)
def get_verdict(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """The panel's verdict on who argued better."""
    if not (verdict := _history(request, fight_id).verdict):
        raise _none_yet("verdict")
    return answer(verdict_export(verdict))


@router.post("fights/{uuid:fight_id}/verdict/resume", response={202: schemas.Fight})
def resume_verdict(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Goes on after a pause, or asks again for the readings that are missing."""
    panels.resume(fight := owned_fight(request, fight_id))
    return fight_answer(request, fight, 202)


@router.post("fights/{uuid:fight_id}/memo", response={202: schemas.Fight})
def ask_for_memo(request: ApiRequest, fight_id: UUID, body: schemas.Writer = USUAL_WRITER) -> HttpResponse:
    """Has the memo of a finished fight written. It costs on top of the fight's budget."""
    fight = owned_fight(request, fight_id)
    writing.begin(fight, pick_if_named(request.user, "model", body.model))
    return fight_answer(request, fight, 202)


@router.get("fights/{uuid:fight_id}/memo", response=schemas.WrittenMemo)
def get_memo(request: ApiRequest, fight_id: UUID, links: bool = True) -> HttpResponse:
    """One page of what survived, as data and as Markdown. With `links`, its lines link to their sources."""
    if not (sheet := _history(request, fight_id).memo):
        raise _none_yet("memo")
    site = site_address(request) if links else None
    return answer(memo_export(sheet) | {"markdown": memo_markdown(sheet, site)})


@router.post("fights/{uuid:fight_id}/memo/resume", response={202: schemas.Fight})
def resume_memo(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Goes on after a pause."""
    writing.resume(fight := owned_fight(request, fight_id))
    return fight_answer(request, fight, 202)


@router.post("fights/{uuid:fight_id}/ledger", response={202: schemas.Fight})
def ask_for_ledger(request: ApiRequest, fight_id: UUID, body: schemas.Writer = USUAL_WRITER) -> HttpResponse:
    """Has the ledger of a finished fight drawn up. It costs on top of the fight's budget."""
    fight = owned_fight(request, fight_id)
    ledgers.begin(fight, pick_if_named(request.user, "model", body.model))
    return fight_answer(request, fight, 202)


@router.get("fights/{uuid:fight_id}/ledger", response=schemas.Ledger)
def get_ledger(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """What became of each claim."""
    history = _history(request, fight_id)
    if not history.book:
        raise _none_yet("ledger")
    return answer(ledger_export(history.book, history.viewer))


@router.post("fights/{uuid:fight_id}/ledger/resume", response={202: schemas.Fight})
def resume_ledger(request: ApiRequest, fight_id: UUID) -> HttpResponse:
    """Goes on after a pause."""
    ledgers.resume(fight := owned_fight(request, fight_id))
    return fight_answer(request, fight, 202)


def _history(request: ApiRequest, fight_id: UUID) -> History:
    fight = visible_fight(request, fight_id)
    return History(fight, viewer_of(request, fight))


def _none_yet(noun: str) -> Refusal:
    return Failed(404, f"no_{noun}", f"This fight has no {noun} that you can read.")
