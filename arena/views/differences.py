from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from accounts.http import UserRequest
from arena.comparisons.checking import check_and_show
from arena.differences.sides import diff_context, sides_of
from arena.views.lookups import owned_comparisons
from arena.views.sheets import render_sheet
from streams.viewers import OWNER


@require_safe
@login_required
def diff(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison_id)
    context = diff_context(sides_of(check_and_show(comparison, OWNER)), request.GET)
    context |= {"chat": comparison.chat, "comparison": comparison, "back": comparison.get_absolute_url()}
    return render_sheet(request, "arena/diff.html", context)
