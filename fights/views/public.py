"""Publishing a fight, and what its readers can do."""

from uuid import UUID

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.forms import BooleanField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from common.http import next_url
from common.refusals import RateLimited
from fights.display.ballots import ballot_of
from fights.models import Fight
from fights.public import held_votes, publishing, reveals, votes
from fights.views.access import owned_fight, viewer_of, visible_fight
from streams.http import command_done


@require_POST
@login_required
def publish(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    publishing.publish(fight, blind=BooleanField(required=False).clean(request.POST.get("blind")))
    return command_done(request, fight)


@require_POST
@login_required
def unpublish(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    publishing.unpublish(fight)
    return command_done(request, fight)


@require_safe
@cache_control(private=True, max_age=300)  # A shared cache would go on showing a fight that is hidden.
def card(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    from fights.display import poster  # Only here, so that an idle site does not load Pillow.

    return HttpResponse(poster.card_png(fight), content_type="image/png")


@require_POST
def vote(request: UserRequest, fight_id: UUID) -> HttpResponse:
    page = next_url(request, reverse("fights:detail", args=[fight_id]))
    if not request.user.is_authenticated:
        public = Fight.objects.public().filter(pk=fight_id).first()
        if public and held_votes.hold(public, request.session, request.POST.get("fighter", "")):
            messages.info(request, "Your vote is kept. Sign in or sign up to cast it.")
        return redirect_to_login(page)
    fight = visible_fight(request, fight_id)
    if not ratelimit.consume(request, action="vote"):
        raise RateLimited(
            "too_fast",
            "You are voting very fast, so that vote was not counted. Wait a minute.",
            retry_after=60,
        )
    viewer = viewer_of(request, fight)
    votes.vote(fight, request.user, request.POST.get("fighter", ""))
    if not request.htmx:
        return redirect(page)
    if viewer.is_blind:
        return HttpResponseClientRefresh()
    context = {"fight": fight, "ballot": ballot_of(fight, viewer, request.user), "back": page}
    return render(request, "fights/votes.html#ballot", context)


@require_POST
def reveal(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    reveals.reveal(fight, request.user, request.session)
    return redirect(f"{fight.get_absolute_url()}#ending")
