from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from common.http import render_form
from common.refusals import Refusal
from fights.display.verdicts import verdict_context
from fights.models import Fight
from fights.setup.memo_cast import JUDGES, peers_of
from fights.setup.suggestions import neutral_model, resolved
from fights.verdicts import panels
from fights.verdicts.forms import PanelForm
from fights.verdicts.panels import PanelSpec
from fights.views.access import owned_fight, viewer_of, visible_fight
from providers.catalogue.choices import resolve_or_none
from streams.http import command_done
from streams.viewers import OWNER
from vault.typed import keeps_typing, typed_before_unlock

PAGE = "fights/verdicts/page.html"


@require_http_methods(["GET", "HEAD", "POST"])
def verdict(request: UserRequest, fight_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _begin(request, fight_id)
    fight = visible_fight(request, fight_id)
    context = verdict_context(fight, viewer_of(request, fight))
    if context["can_ask_panel"]:
        initial = _proposal(fight) | typed_before_unlock(request)
        context["form"] = PanelForm(initial=initial, user=request.user)
        written = [initial["model"]] if isinstance(initial["model"], str) else initial["model"]
        judges = [model for each in written if (model := resolve_or_none(fight.owner, each))]
        with suppress(Refusal):
            context["price"] = panels.price(fight, PanelSpec(judges, initial["criteria"]))
    return render(request, PAGE, context)


@login_required
@keeps_typing
def _begin(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    panels.require_judgeable(fight)
    form = PanelForm(request.POST, user=request.user)
    if spec := form.spec():
        panels.begin(fight, spec)
        return redirect(_page(fight))
    return render_form(request, PAGE, verdict_context(fight, OWNER) | {"form": form})


@require_safe
@login_required
def cost(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight, form = owned_fight(request, fight_id), PanelForm(request.GET, user=request.user)
    spec = form.spec()
    context = {"price": spec and panels.price(fight, spec), "problems": form.errors.get("model")}
    return render(request, "fights/verdicts/parts.html#price", context)


@require_safe
def progress(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    context = verdict_context(fight, viewer_of(request, fight))
    if not (context["latest"] and context["latest"].run.is_live):
        return HttpResponseClientRefresh()
    return render(request, "fights/verdicts/parts.html#meter", context)


@require_POST
@login_required
def resume(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    panels.resume(fight)
    return command_done(request, _page(fight))


@require_POST
@login_required
def stop(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    panels.stop(fight)
    return command_done(request, _page(fight))


def _proposal(fight: Fight) -> dict[str, Any]:
    """The last panel's judges, or else models that did not fight. One judge alone settles nothing."""
    fighting = [each.model for each in fight.fighters.all()]
    if panel := fight.panels.last():
        judges = [each.model for each in panel.judges.all()]
        if len(judges) == 1 and (second := neutral_model(fight.owner, [*fighting, *judges])):
            judges.append(second)
        return {"model": judges, "criteria": panel.criteria}
    models = resolved(fight.owner, fighting)
    peers = [str(each) for each in peers_of(fight.owner, models, JUDGES)] if models else []
    return {"model": peers or neutral_model(fight.owner, fighting), "criteria": fight.criteria}


def _page(fight: Fight) -> str:
    return reverse("fights:verdict", args=[fight.pk])
