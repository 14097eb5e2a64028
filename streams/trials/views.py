from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from common.database import call_outside
from common.http import render_form
from providers.catalogue import choices
from providers.connections import actions, key_check
from streams import commands
from streams.engine.prompt_store import load_prompt
from streams.models import FullTest
from streams.trials import findings, full_test, report, tiny_call

EARLIER_TESTS = 10


@require_POST
@login_required
def test_connection(request: UserRequest, connection_id: UUID) -> HttpResponse:
    connection = get_object_or_404(request.user.connections, pk=connection_id)
    if actions.refresh_models(connection, request.user.pk) is None:
        models = choices.choices_on([connection])
        # A call is the surest test, and on the user's own server it costs nothing.
        is_free = connection.is_private and any(
            each.facts.price and each.facts.price.is_free for each in models
        )
        result = None
        if not ("call" in request.POST or (connection.uses_key and is_free)):
            endpoint = actions.open_endpoint(connection, request.user.pk)
            result = call_outside(key_check.check_for_free, endpoint, has_models=bool(models))
        request.session[f"tested:{connection.pk}"] = vars(result or tiny_call.call(connection, models))
    return redirect(connection)


@login_required
def new_full_test(request: UserRequest, connection_id: UUID) -> HttpResponse:
    connection = get_object_or_404(request.user.connections, pk=connection_id)
    models, choice, error = choices.choices_on([connection]), None, ""
    typed = (request.POST if request.method == "POST" else request.GET).get("model", "").strip()
    if typed or request.method == "POST":
        try:
            choice = choices.resolve(request.user, f"{connection.name}/{typed}")
        except choices.ModelUnavailable:
            error = "Pick a model from the list."
    elif models:
        choice = tiny_call.cheapest(models)
    if choice and request.method == "POST":
        return redirect(full_test.start(choice))
    if choice and choice.model_id not in [each.model_id for each in models]:
        models.append(choice)
    earlier = (
        FullTest.objects.filter(connection=connection).select_related("run").order_by("-run__created_at")
    )
    context = {
        "connection": connection,
        "models": models,
        "choice": choice,
        "error": error,
        "estimate": choice and full_test.estimate(choice),
        "earlier": earlier[:EARLIER_TESTS],
    }
    return render_form(request, "providers/new_full_test.html", context)


@require_safe
@login_required
def show_full_test(request: UserRequest, test_id: UUID) -> HttpResponse:
    test = _owned(request, test_id)
    lines = findings.lines(test.replies())
    context = {"test": test, "cost": report.cost_in_words(test)}
    if test.run.is_live:
        context["lines"] = [(line, []) for line in lines]
        return render(request, "providers/full_test.html" + ("#lines" if request.htmx else ""), context)
    if request.htmx:
        return HttpResponseClientRefresh()
    context["lines"] = [(line, [(load_prompt(reply), reply) for reply in line.replies]) for line in lines]
    context["report"] = report.report(test)
    context["choice"] = test.connection and choices.resolve_or_none(request.user, test.model)
    return render(request, "providers/full_test.html", context)


@require_safe
@login_required
def full_test_report(request: UserRequest, test_id: UUID) -> HttpResponse:
    return HttpResponse(report.report(_owned(request, test_id)), content_type="text/plain; charset=utf-8")


@require_POST
@login_required
def stop_full_test(request: UserRequest, test_id: UUID) -> HttpResponse:
    test = _owned(request, test_id)
    commands.stop(test.run)
    return redirect(test)


def _owned(request: UserRequest, test_id: UUID) -> FullTest:
    return get_object_or_404(FullTest.objects.select_related("run"), pk=test_id, run__owner=request.user)
