"""Test connection. It may make a tiny call, which goes on the user's account."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from accounts.http import UserRequest
from common.database import call_outside
from providers.catalogue import choices
from providers.connections import actions, key_check
from providers.errors import ProviderError
from streams.money import charges


@require_POST
@login_required
def test_connection(request: UserRequest, connection_id: UUID) -> HttpResponse:
    connection = get_object_or_404(request.user.connections, pk=connection_id)
    if actions.refresh_models(connection, request.user.pk) is None:
        endpoint = actions.open_endpoint(connection, request.user.pk)
        models = [choice.facts for choice in choices.choices_on([connection])]
        # A call is the surest test, and on the user's own server it costs nothing.
        is_free = connection.is_private and any(model.price and model.price.is_free for model in models)
        by_calling = "call" in request.POST or (connection.uses_key and is_free)
        trials: list[key_check.Trial] = []
        try:
            result = call_outside(key_check.check_key, endpoint, models, trials, by_calling=by_calling)
        except ProviderError as error:
            result = key_check.KeyCheck(str(error), passed=False)
        for trial in trials:
            choice = choices.Choice(connection, trial.model)
            charges.record_trial(choice, trial.cost_nanos)
        request.session[f"tested:{connection.pk}"] = vars(result)
    return redirect(connection)
