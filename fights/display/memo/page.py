"""What the memo's own page, its place on the fight's page, and a line's page show."""

from typing import Any

from common.refusals import Refusal
from fights.display.memo.sheet import Sheet, sheet_of
from fights.exhibits.attaching import exhibits_of
from fights.exhibits.finding import Finder
from fights.ledger.margin import with_quote_marked
from fights.memos import writing
from fights.models import Fight, MemoPoint
from fights.verdicts.driver import unfinished_panels
from judging.quotes import Quote
from streams.models import Run
from streams.reasons import Reason
from streams.viewers import Viewer

ENDINGS: dict[str, str] = {
    Reason.STOPPED: "It was stopped.",
    Reason.DONE: "None of its points had a quote that passed the check.",
}


def memo_context(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    sheet = sheet_of(fight, viewer)
    context: dict[str, Any] = {"fight": fight, "viewer": viewer, "sheet": sheet}
    if not viewer.is_owner:
        return context
    latest = fight.memos.exclude(run__status=Run.Status.DRAFT).select_related("run").last()
    context["latest"] = latest
    if latest and latest.run.status != Run.Status.FINISHED:
        panel = unfinished_panels(fight).first()
        return context | {"coming": latest, "waits_for_panel": bool(panel), "at_work": panel or latest.run}
    if latest and not (sheet and sheet.memo == latest):
        context["failed"] = latest
        context["failure"] = latest.run.detail or ENDINGS.get(latest.run.reason, "")
    try:
        writing.require_writable(fight)
    except Refusal as refusal:
        return context | {"why_not": str(refusal)}
    return context | {"can_write": True}


def line_context(sheet: Sheet, point: MemoPoint) -> dict[str, Any]:
    """The line, and its quote where it stands."""
    context = {"fight": sheet.fight, "viewer": sheet.viewer, "sheet": sheet, "line": sheet.line(point)}
    if attempt := point.attempt:
        reply = sheet.viewer.see(attempt.reply)
        speech = with_quote_marked(reply.body, Quote(point.start, point.quote))
        return context | {"turn": attempt.turn, "reply": reply, "speech": speech}
    place = (
        point.exhibit
        and sheet.viewer.is_owner
        and Finder(exhibits_of(sheet.fight)).find(point.exhibit, point.quote)
    )
    return context | {"place": place}
