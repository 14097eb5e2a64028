from contextlib import suppress
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from accounts.http import UserRequest
from common.http import render_form, whole_number
from common.refusals import Conflict, Invalid
from fights.display.exhibits import ShownExhibits
from fights.ledger import actions, pace, pressing
from fights.ledger.book import Book, book_of, current_ledger, readable
from fights.ledger.fates import Fate
from fights.ledger.forms import LedgerForm
from fights.ledger.margin import Margin
from fights.ledger.page import ledger_context, turn_prompts
from fights.limits import MAX_ROUNDS
from fights.models import SPOKEN, Claim, Fight
from fights.record.queries import attempts_of
from fights.views.access import owned_fight, viewer_of, visible_fight
from providers.catalogue.choices import resolve, resolve_or_none
from providers.catalogue.required_prices import PricesNeeded
from streams.http import command_done
from streams.viewers import OWNER
from vault.typed import keeps_typing, typed_before_unlock


@require_http_methods(["GET", "HEAD", "POST"])
def ledger(request: UserRequest, fight_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _begin(request, fight_id)
    fight = visible_fight(request, fight_id)
    context = ledger_context(fight, viewer_of(request, fight))
    if context["can_begin"]:
        typed = resolve_or_none(fight.owner, typed_before_unlock(request).get("model", ""))
        model = typed if typed and typed.facts.price else actions.suggested_model(fight)
        context["form"] = LedgerForm(initial={"model": model}, user=request.user)
        context["offer"] = model and actions.offer(fight, model)
    return _render_page(request, context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def version(request: UserRequest, fight_id: UUID, ledger_id: int) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    opened = get_object_or_404(readable(fight), pk=ledger_id)
    if request.method == "POST":
        actions.choose(opened)
        return redirect(_page(fight))
    return _render_page(request, ledger_context(fight, OWNER, opened))


@login_required
@keeps_typing
def _begin(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    actions.require_finished(fight)
    written = request.POST.get("model", str(actions.suggested_model(fight) or ""))
    form = LedgerForm({"model": written}, user=request.user)
    if form.is_valid():
        actions.begin(fight, form.cleaned_data["model"])
        return command_done(request, _page(fight))
    if request.htmx:
        if form.has_error("model", "unpriced"):
            raise PricesNeeded([resolve(request.user, written)], "a budget")
        raise Invalid("model_unavailable", str(form.errors["model"][0]))
    return _render_page(request, ledger_context(fight, OWNER) | {"form": form})


@require_safe
@login_required
def cost(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    form = LedgerForm(request.GET, user=request.user)
    offer = actions.offer(fight, form.cleaned_data["model"]) if form.is_valid() else None
    return render(
        request, "fights/ledger/parts.html#offer", {"offer": offer, "problems": form.errors.get("model")}
    )


@require_safe
def progress(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    latest = current_ledger(fight)
    if latest is None or not latest.run.is_live:
        return HttpResponseClientRefresh()
    context = {
        "latest": latest,
        "last_round": pace.last_whole_round(fight),
        "viewer": viewer_of(request, fight),
    }
    return render(request, "fights/ledger/parts.html#meter", context)


@require_safe
def marks(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    """Of the rounds that an open page shows, the speeches whose marks may have changed since it got them."""
    fight = visible_fight(request, fight_id)
    if (book := book_of(fight)) is None:
        return HttpResponse()
    rounds = {whole_number(each, MAX_ROUNDS) or 0 for each in request.GET.getlist("round")}
    if (changed := book.rounds_changed_since(request.GET.get("since", ""))) is not None:
        rounds &= changed
    viewer = viewer_of(request, fight)
    margin = Margin(book, viewer, rounds)
    turns = attempts_of(fight).filter(turn__round__in=rounds, reply__status__in=SPOKEN)
    exhibits = ShownExhibits(fight, viewer)
    speeches = [
        (each.reply.dom_id, margin.speech(each, exhibits.marked(each, viewer.see(each.reply).body)))
        for each in turns
    ]
    return render(request, "fights/ledger/margin.html#speeches", {"speeches": speeches})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@keeps_typing
def press(request: UserRequest, fight_id: UUID, claim_id: int) -> HttpResponse:
    """One press does it, unless the owner must first choose a fighter or see a cost."""
    fight = owned_fight(request, fight_id)
    claim = get_object_or_404(Claim.objects.exclude(fate=""), pk=claim_id, ledger__fight=fight)
    name = (request.POST or request.GET).get("fighter", "")
    lane = Book(fight, claim.ledger).lanes_of(Claim.objects.filter(pk=claim.pk))[0]
    if request.method == "POST":
        with suppress(pressing.CostNotSeen):
            if name or len(lane.claim.dodgers) < 2:
                agreed = whole_number(request.POST.get("rounds"), MAX_ROUNDS) or 0
                done = pressing.make_answer(fight, claim, name, agreed)
                place = f"?round={done.round}#round-{done.round}" if done.more_rounds else lane.place
                return command_done(request, fight.get_absolute_url() + place)
        address = f"{request.path}?{urlencode({'fighter': name})}" if name else request.path
        return HttpResponseClientRedirect(address) if request.htmx else redirect(address)
    name = name or next((each.name for each in lane.yet_to_be_pressed), "")
    context: dict[str, Any] = {"fight": fight, "lane": lane, "name": name}
    try:
        context["press"] = planned = pressing.plan(fight, claim, name)
        context["estimate"] = planned.more_rounds and pressing.cost_of(fight, planned)
    except Conflict as refusal:
        context["refusal"] = refusal
    return render(request, "fights/ledger/press.html", context)


@require_POST
@login_required
def resume(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    actions.resume(fight)
    return command_done(request, _page(fight))


@require_POST
@login_required
def stop(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    actions.stop(fight)
    return command_done(request, _page(fight))


def _render_page(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    if book := context["book"]:
        fate = context["only"] = next((each for each in Fate if each == request.GET.get("fate")), "")
        context["page"], context["charts"] = book.page(request.GET.get("page"), fate)
        context["turns"] = turn_prompts(book, context["charts"]) if context["viewer"].is_owner else []
    return render_form(request, "fights/ledger/page.html", context)


def _page(fight: Fight) -> str:
    return reverse("fights:ledger", args=[fight.pk])
