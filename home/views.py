from allauth.account.views import LogoutView
from django.conf import settings as site_settings
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.http import UserRequest
from accounts.models import User
from accounts.storage import shares_of
from arena.models import PromptSet
from fights.models import Fight
from fights.modes import MODES
from fights.setup import topics
from home.links.sharing import links_of
from providers.builtin import offer
from providers.catalogue.sources import offered
from streams.models import Run
from streams.money import credits
from vault import unlock_lease

RECENT = 5


def home(request: HttpRequest) -> HttpResponse:
    context = {"topics": topics.SUGGESTED, "builtin_offered": offer.is_offered()}
    user = request.user
    if not user.is_authenticated:
        return render(request, "home/landing.html", context)
    fights = user.fights.select_related("run").prefetch_related("fighters").order_by("-created_at")
    progress = {
        "has_connection": user.connections.exists(),
        "has_fought": fights.exclude(run__status=Run.Status.DRAFT).exists(),
        "fights": fights[:RECENT],
        "has_credits": credits.balance_of(user.pk).credit_nanos > 0 and offered().exists(),
        "chats": user.chats.order_by("-updated_at")[:RECENT],
    }
    return render(request, "home/dashboard.html", context | progress)


def how_it_works(request: HttpRequest) -> HttpResponse:
    context = {"modes": MODES.values(), "builtin_offered": offer.is_offered()}
    return render(request, "home/how_it_works.html", context)


@login_required
def settings(request: UserRequest) -> HttpResponse:
    quota = site_settings.STORAGE_BYTES
    shares = shares_of(request.user.pk) if quota else []
    storage = {"quota": quota, "shares": shares, "stored": sum(share.size for share in shares)}
    context = {"vault": unlock_lease.vault_of(request.user.pk), "links": links_of(request.user)}
    return render(request, "home/settings.html", context | storage)


def sign_out(request: HttpRequest) -> HttpResponse:
    """Signing out locks the vault, so it asks first if that would pause a fight or a prompt set."""
    user = request.user
    if user.is_authenticated and not request.POST.get("confirmed") and (running := _using_keys(user)):
        status = 409 if request.method == "POST" else 200
        return render(request, "account/logout.html", {"running": running}, status=status)
    return LogoutView.as_view()(request)


def _using_keys(user: User) -> list[Fight | PromptSet]:
    keyed = user.connections.exclude(credential=None, headers_credential=None)
    speaks = Q(fighters__connection__in=keyed) | Q(referee__connection__in=keyed, referee__dismissed=False)
    # Judges, a memo's writer and a ledger may go on after their fight.
    calling = Q(room__in=user.runs.live().filter(replies__connection__in=keyed).values("room"))
    answers = Q(entrants__connection__in=keyed, room__runs__status__in=Run.LIVE)
    return [
        *user.fights.filter((speaks & Q(run__status__in=Run.LIVE)) | calling).distinct(),
        *user.prompt_sets.filter(answers | calling).distinct(),
    ]
