from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from accounts.http import UserRequest
from common.http import next_url


@require_POST
@login_required
def delete(request: UserRequest, line_up_id: UUID) -> HttpResponse:
    get_object_or_404(request.user.line_ups, pk=line_up_id).delete()
    # With scripts, nothing takes its place in the open picker.
    return HttpResponse() if request.htmx else redirect(next_url(request, "arena:new_arena"))
