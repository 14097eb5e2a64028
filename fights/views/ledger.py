from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from common.http import render_form
from common.refusals import Invalid
from fights.ledger import actions
from fights.ledger.book import readable
from fights.ledger.forms import LedgerForm
from fights.ledger.page import ledger_context
from fights.models import Fight
from fights.views.access import owned_fight, viewer_of, visible_fight
from providers.catalogue.choices import PricesNeeded, resolve, resolve_or_none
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
    return render(request, "fights/ledger/page.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def version(request: UserRequest, fight_id: UUID, ledger_id: int) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    opened = get_object_or_404(readable(fight), pk=ledger_id)
    if request.method == "POST":
        actions.choose(opened)
        return redirect(_page(fight))
    return render(request, "fights/ledger/page.html", ledger_context(fight, OWNER, opened))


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
    context = ledger_context(fight, OWNER) | {"form": form}
    return render_form(request, "fights/ledger/page.html", context)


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
    latest = fight.ledgers.select_related("run").last()
    if latest is None or not latest.run.is_live:
        return HttpResponseClientRefresh()
    return render(request, "fights/ledger/parts.html#meter", {"latest": latest})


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


def _page(fight: Fight) -> str:
    return reverse("fights:ledger", args=[fight.pk])
