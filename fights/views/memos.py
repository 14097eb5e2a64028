from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.http import UserRequest
from common.downloads import MARKDOWN, download_response
from common.http import render_form, site_address
from common.refusals import Conflict
from fights.display.markdown_export import memo_markdown
from fights.display.memo.page import line_context, memo_context
from fights.display.memo.sheet import Sheet, sheet_of
from fights.memos import edits, writing
from fights.memos.forms import MemoForm, NoteForm
from fights.models import Fight, MemoPoint
from fights.views.access import owned_fight, viewer_of, visible_fight
from notes.store import create_note
from providers.catalogue.choices import resolve_or_none
from streams.http import command_done
from streams.viewers import OWNER
from vault.typed import keeps_typing, typed_before_unlock

PAGE = "fights/memo/page.html"


@require_http_methods(["GET", "HEAD", "POST"])
def memo(request: UserRequest, fight_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _begin(request, fight_id)
    return render(request, PAGE, _context(request, visible_fight(request, fight_id)))


@login_required
@keeps_typing
def _begin(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    writing.require_writable(fight)
    form = MemoForm(request.POST, user=request.user)
    if form.is_valid():
        with form.showing_faults():
            writing.begin(fight, form.cleaned_data["model"])
            return redirect(_page(fight))
    return render_form(request, PAGE, _context(request, fight) | {"form": form, "price": None})


@require_safe
@login_required
def cost(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight, form = owned_fight(request, fight_id), MemoForm(request.GET, user=request.user)
    model = form.is_valid() and (form.cleaned_data["model"] or writing.usual_writer(fight))
    context = {"price": model and writing.price(fight, model), "problems": form.errors.get("model")}
    return render(request, "fights/memo/parts.html#price", context)


@require_safe
@login_required
def progress(request: UserRequest, fight_id: UUID) -> HttpResponse:
    """When the writing has ended, the sheet takes its place. A note that is being typed stays."""
    fight = owned_fight(request, fight_id)
    context = memo_context(fight, OWNER)
    is_working = "at_work" in context and context["at_work"].is_live
    if is_working and request.GET.get("panel") == str(context["waits_for_panel"]):
        return HttpResponse(status=204)
    return render(request, PAGE, _context(request, fight))


@require_POST
@login_required
def resume(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    writing.resume(fight)
    return command_done(request, _page(fight))


@require_POST
@login_required
def stop(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    writing.stop(fight)
    return command_done(request, _page(fight))


@require_safe
def line(request: HttpRequest, fight_id: UUID, point_id: int) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    sheet = _visible_sheet(request, fight)
    # An earlier writing may quote what its owner had it written again to leave out.
    point = (
        _point(fight, point_id)
        if sheet.viewer.is_owner
        else get_object_or_404(sheet.memo.points, pk=point_id)
    )
    return render(request, "fights/memo/line.html", line_context(sheet, point))


@require_POST
@login_required
def strike(request: UserRequest, fight_id: UUID, point_id: int) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    edits.strike(fight, _point(fight, point_id))
    return redirect(_page(fight))


@require_POST
@login_required
def restore(request: UserRequest, fight_id: UUID, point_id: int) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    edits.restore(fight, _point(fight, point_id))
    return redirect(_page(fight))


@require_POST
@login_required
def add_note(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight, form = owned_fight(request, fight_id), NoteForm(request.POST)
    if form.is_valid():
        with form.showing_faults():
            edits.add_note(fight, form.cleaned_data["text"])
            return redirect(f"{_page(fight)}#memo-notes")
    return render_form(request, PAGE, _context(request, fight) | {"note_form": form})


@require_POST
@login_required
def remove_note(request: UserRequest, fight_id: UUID, memo_note_id: int) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    edits.remove_note(fight, memo_note_id)
    return redirect(_page(fight))


@require_POST
@login_required
def save_as_note(request: UserRequest, fight_id: UUID) -> HttpResponse:
    if not (sheet := sheet_of(owned_fight(request, fight_id), OWNER)):
        raise Conflict("no_memo", "This fight has no memo to save.")
    text = memo_markdown(sheet, site_address(request))
    return redirect(create_note(request.user, f"What survived: {sheet.question}", text, is_result=True))


@require_safe
def export_markdown(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    sheet = _visible_sheet(request, visible_fight(request, fight_id))
    name = slugify(f"memo {sheet.question[:60]}")
    return download_response(f"{name}.md", MARKDOWN, _copy_to_send(request, sheet))


def _context(request: UserRequest, fight: Fight) -> dict[str, Any]:
    context = memo_context(fight, viewer_of(request, fight))
    if sheet := context["sheet"]:
        context["markdown"] = _copy_to_send(request, sheet)
    if context["viewer"].is_owner:
        context["note_form"] = NoteForm()
        latest = context["latest"]
        context["calls"] = latest and latest.run.replies.order_by("created_at").values_list("pk", flat=True)
    if context.get("can_write"):
        typed = typed_before_unlock(request).get("model")
        model = resolve_or_none(fight.owner, typed) if typed else writing.usual_writer(fight)
        context["form"] = MemoForm(initial={"model": str(model or "")}, user=request.user)
        context["price"] = model and model.facts.price and writing.price(fight, model)
    return context


def _copy_to_send(request: HttpRequest, sheet: Sheet) -> str:
    """It has links only if others can open them."""
    can_be_opened = sheet.viewer.by_link or sheet.fight.is_public
    return memo_markdown(sheet, site_address(request) if can_be_opened else None)


def _visible_sheet(request: HttpRequest, fight: Fight) -> Sheet:
    if not (sheet := sheet_of(fight, viewer_of(request, fight))):
        raise Http404
    return sheet


def _point(fight: Fight, point_id: int) -> MemoPoint:
    return get_object_or_404(MemoPoint, memo__fight=fight, pk=point_id)


def _page(fight: Fight) -> str:
    return reverse("fights:memo", args=[fight.pk])
