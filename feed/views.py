from uuid import UUID

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts.http import UserRequest
from common.http import posted, render_form
from feed.forms import FeedForm, ReportForm
from feed.listing import PERIODS, TABS, Listing
from feed.models import Report
from fights.models import Fight
from fights.public import reveals
from fights.views.access import visible_fight
from fights.views.opened import opened_fights


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    form = FeedForm(request.GET)
    listing = Listing(**form.understood())
    cards, has_more = listing.cards(request)
    members = [corner.member for card in cards for corner in card.corners]
    context = {
        "form": form,
        "listing": listing,
        "cards": cards,
        "has_more": has_more,
        "tabs": TABS,
        "periods": PERIODS,
        "models": sorted({stint.public_id for each in members for stint in each.stints} - {""}),
    }
    return render(request, "feed/index.html", context, status=400 if form.errors else 200)


@require_safe
def next_fight(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    opened = {*opened_fights(request), *reveals.seen_in(request.session)}
    if fight := Listing().next_unseen(visible_fight(request, fight_id), request.user, opened):
        return redirect(fight)
    messages.info(request, "You have seen every public fight. New ones appear here.")
    return redirect("feed:index")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def report(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = get_object_or_404(Fight.objects.public(), pk=fight_id)
    form = ReportForm(posted(request))
    context = {"fight": fight, "form": form}
    if not form.is_valid():
        return render_form(request, "feed/report.html", context)
    if not ratelimit.consume(request, action="report"):
        form.refuse_as_too_fast()
        response = render(request, "feed/report.html", context, status=429)
        response["Retry-After"] = 3600
        return response
    Report.objects.update_or_create(
        fight=fight, reporter=request.user, closed_at=None, defaults=form.cleaned_data
    )
    messages.success(request, "Thank you. The moderators have your report.")
    return redirect(fight)
