"""Shows what the Notes switch would send, before it is sent."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.http import UserRequest
from accounts.models import User
from arena.chats.attachments import passages_on_offer
from arena.chats.forms import PromptForm, SendForm


@require_POST  # A prompt does not belong in an address, which proxies log.
@login_required
def preview(request: UserRequest) -> HttpResponse:
    form = SendForm(request.POST)
    form.full_clean()
    return render(request, "arena/passages.html#list", offer_context(request.user, form))


def offer_context(user: User, form: PromptForm, attached: Collection[UUID] = ()) -> dict[str, Any]:
    """The passages for the prompt in this form, each with whether it is ticked."""
    prompt = form["prompt"].value()
    if not (prompt and prompt.strip()):
        return {}
    review = form.review
    if form.is_bound:
        attached = form.cleaned_data.get("notes", attached)
    found = passages_on_offer(user, prompt, attached)
    return {
        "searched": True,
        "offer": [(each, not (review and each.id in review.declined)) for each in found],
    }
