"""A user's spend and credits, under Settings."""

from datetime import date, timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from accounts.http import UserRequest
from accounts.models import User
from common.http import posted, render_form
from providers.catalogue.sources import offered
from streams.figures import dollars
from streams.models import Balance
from streams.money import credits, spend_chart, statement
from streams.money.forms import MonthlyCapForm
from streams.money.spend import Month, this_month


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def spend(request: UserRequest) -> HttpResponse:
    form = MonthlyCapForm(posted(request))
    if form.is_valid():
        cap = form.cleaned_data["monthly_cap_usd"]
        Balance.objects.update_or_create(user=request.user, defaults={"monthly_cap_nanos": cap})
        messages.success(request, f"Your monthly cap is {'removed' if cap is None else dollars(cap)}.")
        return redirect(reverse("settings", fragment="spend"))
    context = spend_context(request.user, _asked_month(request.GET.get("month", "")))
    return render_form(request, "streams/spend.html", context | ({"form": form} if form.is_bound else {}))


@require_safe
@login_required
def credit_statement(request: UserRequest) -> HttpResponse:
    page, entries = statement.page(request.user.pk, request.GET.get("page"))
    context = {"page": page, "entries": entries, "concealed": statement.concealed_nanos(request.user.pk)}
    return render(request, "streams/credits.html", credit_context(request.user) | context)


def spend_context(user: User, first: date) -> dict[str, Any]:
    month, cap = Month(user.pk, first), credits.balance_of(user.pk).monthly_cap_nanos
    is_current = first == this_month()
    has_earlier = first > timezone.localdate(user.date_joined)
    return {
        "month": month,
        "chart": spend_chart.chart(month),
        "cap": cap if is_current else None,
        "form": MonthlyCapForm(initial={"monthly_cap_usd": cap}),
        "earlier": first - timedelta(days=1) if has_earlier else None,
        "later": None if is_current else month.days[-1] + timedelta(days=1),
    }


def credit_context(user: User) -> dict[str, Any]:
    return {
        "credit": credits.balance_of(user.pk).credit_nanos,
        "is_held": credits.held_credits(user.pk) > 0,
        "pool_is_offered": offered().exists(),
    }


def _asked_month(written: str) -> date:
    try:
        return min(max(date.fromisoformat(f"{written}-01"), date(2000, 1, 1)), this_month())
    except ValueError:
        return this_month()
