"""Running a comparison again, checking its answers, and the price of samples."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from accounts.http import UserRequest
from arena.chats import rerunning
from arena.chats.forms import SendForm
from arena.chats.pricing import price_of_rerun, price_of_send
from arena.chats.rerunning import Original
from arena.comparisons import comparing, line_ups
from arena.comparisons.forms import CheckForm, RerunForm, as_posted
from arena.comparisons.specs import RerunSpec
from arena.limits import MAX_IMAGES
from arena.models import Comparison
from arena.views.lookups import owned_chat
from arena.views.sheets import render_sheet
from common.bodies import takes_uploads
from common.http import posted, whole_number
from common.refusals import Invalid
from judging.checks import JSON
from streams.http import command_done
from vault.typed import keeps_typing, typed_before_unlock

CORRECT_FIRST = "Correct the form to see the price."


@takes_uploads
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@keeps_typing
def rerun(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    source = _owned(request, comparison_id)
    original = Original(source)
    typed = request.POST if request.method == "POST" else as_posted(typed_before_unlock(request))
    form = _rerun_form(request, original, typed)
    if request.method == "POST" and form.is_valid():
        with form.showing_faults(), transaction.atomic():
            was_open, spec = source.is_open, _spec(form, original)
            name = "" if original.is_hidden else form.cleaned_data["save_as"]
            comparison = rerunning.run_again(source, spec, form.opened)
            if name:
                line_ups.save(source.chat.owner, name, spec.arena, comparison.question.overrides)
            return command_done(request, source.chat) if was_open else redirect(source.chat)
    context = {"chat": source.chat, "back": source.get_absolute_url(), "original": original, "form": form}
    if request.method == "POST":  # A refused run has been rolled back, but not in memory.
        context["original"] = original = Original(_owned(request, comparison_id))
    return render_sheet(request, "arena/rerun.html", context | _rerun_price(form, original))


@takes_uploads
@require_POST
@login_required
def rerun_price(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    original = Original(_owned(request, comparison_id))
    context = _rerun_price(_rerun_form(request, original, request.POST), original)
    return render(request, "arena/samples.html#price", context)


@takes_uploads
@require_POST
@login_required
def send_price(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    data = request.POST.copy()
    data["prompt"] = data.get("prompt", "").strip() or "…"
    form = SendForm(data)
    context: dict[str, Any] = {"chat": chat, "is_hidden": chat.blind, "obstacle": CORRECT_FIRST}
    try:
        if form.is_valid():
            context["price"] = price_of_send(
                chat, form.message(), whole_number(data.get("image_count"), MAX_IMAGES) or 0
            )
    except Invalid as refusal:
        context["obstacle"] = str(refusal)
    return render(request, "arena/samples.html#price", context)


@require_POST
@login_required
def go_back(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = _owned(request, comparison_id)
    rerunning.go_back_to(comparison)
    return redirect(comparison.chat)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def check(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = _owned(request, comparison_id)
    initial = {"check": comparison.check_kind or JSON, "check_text": comparison.check_text}
    form = CheckForm(posted(request), initial=initial)
    if form.is_valid():
        with form.showing_faults():
            comparing.set_check(comparison, form.check_spec())
            return command_done(request, comparison.chat) if comparison.is_open else redirect(comparison)
    return render_sheet(request, "arena/check.html", {"form": form, "back": comparison.get_absolute_url()})


def _owned(request: UserRequest, comparison_id: UUID) -> Comparison:
    owned = Comparison.objects.filter(chat__owner=request.user)
    return get_object_or_404(owned.select_related("chat", "question"), pk=comparison_id)


def _rerun_form(request: UserRequest, original: Original, typed: QueryDict) -> RerunForm:
    """What is not posted stays as it was. So the form is always bound, and names a model that has gone."""
    comparison = original.comparison
    data = as_posted(
        {
            "prompt": comparison.question.text,
            "chat_system_prompt": original.shared.system_prompt,
            "samples": original.samples,
            "version": original.version if request.method != "POST" else "",
            "check": comparison.check_kind,
            "check_text": "" if "check" in typed else comparison.check_text,
        },
        [] if original.is_hidden or "model" in typed else original.rows,
    )
    for name, values in typed.lists():
        data.setlist(name, values)
    return RerunForm(data, user=request.user, initial={})


def _spec(form: RerunForm, original: Original) -> RerunSpec:
    return form.rerun_spec(
        original.specs() if original.is_hidden else None, blind=original.blind, threads=original.threads
    )


def _rerun_price(form: RerunForm, original: Original) -> dict[str, Any]:
    context: dict[str, Any] = {"is_hidden": original.is_hidden, "obstacle": CORRECT_FIRST}
    try:
        if form.is_valid():
            context["price"] = price_of_rerun(original, _spec(form, original))
    except Invalid as refusal:
        context["obstacle"] = str(refusal)
    return context
