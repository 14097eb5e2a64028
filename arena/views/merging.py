from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from accounts.http import UserRequest
from arena.chats.forms import MergeForm
from arena.chats.merge_offer import usual_offer
from arena.chats.page import open_board
from arena.comparisons import merging
from arena.models import Chat
from arena.views.lookups import owned_chat
from arena.views.sheets import render_sheet
from common.refusals import Conflict, Refusal
from streams.http import command_done
from streams.viewers import OWNER

USUAL = "default"  # A blind page may name no model, so its button posts this.


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def merge(request: UserRequest, chat_id: UUID) -> HttpResponse:
    """A GET with the form's fields gives the likely price."""
    chat = owned_chat(request, chat_id)
    if request.method == "POST":
        form = MergeForm(_with_usual_model(request, chat), user=request.user)
        if form.is_valid():
            with form.showing_faults():
                merging.merge(chat, form.offer(chat).model, form.cleaned_data["column"])
                return command_done(request, chat)
        return _sheet(request, chat, form, form.data.getlist("column"))  # type: ignore[attr-defined]
    if "model" in request.GET:
        return render(
            request, "arena/merge.html#price", _price(MergeForm(request.GET, user=request.user), chat)
        )
    return _sheet(request, chat, MergeForm(user=request.user), [])


def _with_usual_model(request: UserRequest, chat: Chat) -> Any:
    data = request.POST.copy()
    if data.get("model") == USUAL:
        comparison = merging.open_comparison(chat)
        merging.chosen_threads(comparison)  # Its refusal says better what is wrong.
        offer = usual_offer(chat, comparison)
        if offer is None:
            raise Conflict("cannot_merge", "None of your usual models can merge these. Choose a model.")
        data["model"] = str(offer.model)
    return data


def _price(form: MergeForm, chat: Chat) -> dict[str, Any]:
    try:
        return {"offer": form.offer(chat)} if form.is_valid() else {}
    except Refusal as refusal:
        return {"obstacle": str(refusal)}


def _sheet(request: UserRequest, chat: Chat, form: MergeForm, ticked: list[str]) -> HttpResponse:
    board = open_board(chat, OWNER)
    offer = None
    if (
        board
        and not (form.is_bound or board.viewer.is_blind)
        and (offer := usual_offer(chat, board.comparison))
    ):
        form.initial["model"] = str(offer.model)
    context = {"chat": chat, "form": form, "board": board, "offer": offer, "ticked": ticked}
    return render_sheet(request, "arena/merge.html", context)
