from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.http import UserRequest
from common.http import whole_number
from common.refusals import Invalid
from rankings.exports import csv_response
from rankings.reliability import charts
from rankings.reliability.exports import COLUMNS
from rankings.reliability.records import ENOUGH_CALLS, Period
from rankings.reliability.verdict import verdict_on

PERIODS = {1: "Day", 7: "Week", 30: "Month"}
USUAL_DAYS, MAX_DAYS = 7, 366


@require_safe
@login_required
def page(request: UserRequest) -> HttpResponse:
    period = _asked_period(request)
    chosen = [each for each in period.records if each.model == request.GET.get("model")]
    drawn = charts.with_hues(chosen or period.records)
    context = {
        "period": period,
        "periods": PERIODS.items(),
        "verdict": verdict_on(period.records),
        "enough": ENOUGH_CALLS,
        "all_need_a_fix": all(each.needs_a_fix for each in period.records),
        "rows": [(record, charts.bars(period, record)) for record in period.records],
        "is_chosen": bool(chosen),
        "drawn": drawn,
        "charts": charts.charts(period, drawn),
    }
    return render(request, "rankings/reliability.html", context)


@require_safe
@login_required
def export(request: UserRequest) -> HttpResponse:
    return csv_response(_asked_period(request).records, COLUMNS, "reliability.csv")


def _asked_period(request: UserRequest) -> Period:
    days = whole_number(request.GET.get("days") or USUAL_DAYS, MAX_DAYS + 1)
    if not days or days > MAX_DAYS:
        raise Invalid("invalid", f"Give “days” as a whole number from 1 to {MAX_DAYS}.", field="days")
    return Period(request.user, days)
